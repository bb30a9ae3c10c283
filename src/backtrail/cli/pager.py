import signal
import subprocess
from collections.abc import Iterable

from backtrail.machine import Machine
from backtrail.programs import find_program, split_command
from backtrail.render.terminal import Line, show


def page(lines: Iterable[Line], machine: Machine) -> bool:
    """Show lines in the person's pager; false if there is none."""
    environ = machine.environ
    command = split_command(environ.get("PAGER", "less"), "PAGER")
    if not command or environ.get("TERM") == "dumb" or not (pager := find_program(command[0], environ)):
        return False
    colour = command[0].removesuffix(".exe").endswith("less") and not environ.get("NO_COLOR")
    text = "".join(f"{line}\n" for line in show(lines, colour=colour))
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the pager's to handle
    settings = {"LESS": f"{environ.get('LESS', '-FX')} -R", "LESSCHARSET": "utf-8"}
    subprocess.run([pager, *command[1:]], input=text.encode(), env=environ | settings, check=False)
    return True
