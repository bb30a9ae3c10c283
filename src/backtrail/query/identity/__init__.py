"""Which file a name means, across renames, worktrees and clones. docs/identity.md gives the rules."""
