"""Run one command and write what it cost: launcher.py REPORT COMMAND [ARGUMENT ...].

A process's recorded peak memory is never below that of the one that started it, so the starter has to be small.
"""

import contextlib
import ctypes
import os
import signal
import sys
import time

PR_SET_CHILD_SUBREAPER = 36


def main(report: str, *command: str) -> int:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # an interrupt is meant for the command
    if sys.platform == "linux":
        # Adopt work that the command leaves in the background: its memory counts, and it must not slow the next case.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    started = time.clock_gettime(time.CLOCK_MONOTONIC)
    pid = os.posix_spawn(command[0], command, os.environ, setsigdef=[signal.SIGINT, signal.SIGPIPE])
    _, status, usage = os.wait4(pid, 0)
    ended = time.clock_gettime(time.CLOCK_MONOTONIC)
    peak = usage.ru_maxrss
    with contextlib.suppress(ChildProcessError):
        while True:
            peak = max(peak, os.wait4(-1, 0)[2].ru_maxrss)
    with open(report, "w") as file:
        print(started, ended, peak * (1 if sys.platform == "darwin" else 1024), file=file)
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
