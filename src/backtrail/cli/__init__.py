"""The command line. Exit codes are set here and nowhere else."""

import os
import sqlite3
import sys

from backtrail.cli.app import App
from backtrail.cli.options import parse
from backtrail.errors import BacktrailError
from backtrail.machine import Machine


def main(argv: list[str] | None = None, machine: Machine | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if argv[:1] == ["--demo"]:
        from backtrail.demo import FIRST_QUESTION, demo_machine

        with demo_machine() as elsewhere:
            return main(argv[1:] or FIRST_QUESTION, elsewhere)
    if argv[:1] == ["hook"] and argv[-1] not in ("-h", "--help"):
        from backtrail.cli.commands.hook import answer

        return answer(argv[1:], machine)
    app = None
    try:
        command, args = parse(argv)
        app = App(args, machine)
        code = command.run(args, app) or 0
        sys.stdout.flush()
    except SystemExit as ended:  # argparse, after help or a wrong call
        return int(ended.code or 0)
    except BrokenPipeError:
        return 0
    except KeyboardInterrupt:
        return 130
    except (BacktrailError, OSError, sqlite3.Error, UnicodeError) as error:
        App.notice(f"backtrail: {_explain(error)}")
        if app and getattr(app.args, "json", False):
            app.answer({"error": _explain(error)}, lambda *_: ())
        return error.exit_code if isinstance(error, BacktrailError) else 2
    else:
        return code
    finally:
        if app:
            app.close()


def script() -> None:
    """The installed command. It skips the interpreter's teardown, which takes longer than most queries."""
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    code = main()
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(code)


def _explain(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or 'a file'}: {error.strerror or error}"
    if isinstance(error, UnicodeError):
        return "an argument is not valid text; type it again"
    if isinstance(error, sqlite3.Error):
        return f"the archive could not be used: {error}; check the space and permissions of BACKTRAIL_HOME"
    return str(error)
