"""One module a command, found by its name.

Each has a docstring (its help), `GROUP` (a key of usage.GROUPS, and its rank there), `EXAMPLES`, `OPTIONS`, and
`run(args, app)`, which may return an exit code. Help imports them all, so each imports its work inside `run`.
"""
