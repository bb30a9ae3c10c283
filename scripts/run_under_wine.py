"""Run the suite on Windows Python under Wine. All that this sets up is in `.wine`.

Arguments go to pytest, except `--retry`, which runs failed tests once more: a busy Wine can miss a deadline.
"""

import os
import platform
import shutil
import signal
import subprocess
import sys
import threading

from platforms import PROJECT, ROOT, WINDOWS

FOLDER = ROOT / ".wine"
PYTHON = FOLDER / "python"
LINKER = "x86_64-w64-mingw32-ld"
SETUP_SECONDS, SUITE_SECONDS, TEST_SECONDS = 900, 3600, 300
ENVIRONMENT = {
    "HOME": str(FOLDER / "home"),  # Wine links the Windows user's folders to those in this one
    "LANG": "C.UTF-8",
    "PATH": os.environ["PATH"],
    # The tests' own files are UTF-8. That would hide a file that backtrail opens in Windows's code page, so it is an
    # error for backtrail to name no encoding. pytest's workers inherit these; the commands that tests start do not.
    "PYTHONUTF8": "1",
    "PYTHONWARNDEFAULTENCODING": "1",
    "TZ": "UTC",
    "WINEDEBUG": "-all",
    # No downloads, menus or crash dialogs, and no drive manager, which every `stat` would wait for.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe,mountmgr.sys=",
    "WINEPREFIX": str(FOLDER / "prefix"),
}
PYTEST = [
    *("-X", "pycache_prefix=C:/pycache"),
    *("-m", "pytest", "-q", "-n", "auto", "-o", "cache_dir=C:/pytest_cache"),
    *("-o", "filterwarnings=ignore::EncodingWarning\nerror::EncodingWarning:backtrail"),
    *("-o", f"faulthandler_timeout={TEST_SECONDS}", "-o", "faulthandler_exit_on_timeout=true"),
]


def stop_wine() -> None:
    """End every process of our prefix, and no other."""
    for option in ("--kill", "--wait"):
        subprocess.run(["wineserver", option], env=ENVIRONMENT, timeout=60, check=False)


def windows_python(*arguments: str, seconds: int) -> int:
    # Python does not start under Wine unless its streams are pipes.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    process = subprocess.Popen(["wine", PYTHON / "python.exe", *arguments], cwd=ROOT, env=ENVIRONMENT, **pipes)
    process.stdin.close()

    def relay() -> None:
        while output := os.read(process.stdout.fileno(), 65536):
            sys.stdout.buffer.write(output)
            sys.stdout.buffer.flush()

    (relaying := threading.Thread(target=relay, daemon=True)).start()
    try:
        return process.wait(seconds)
    finally:
        stop_wine()
        process.kill()
        relaying.join(10)


def install_python() -> None:
    shutil.rmtree(PYTHON, ignore_errors=True)
    create = ["micromamba", "create", "-qy", "-p", PYTHON, "--platform", "win-64", "-c", "conda-forge"]
    subprocess.run([*create, f"python={WINDOWS.python}", "pip"], timeout=SETUP_SECONDS, check=True)
    # micromamba puts pip where Linux would have it, in a folder that Wine could mistake for `Lib`.
    shutil.copytree(PYTHON / f"lib/python{WINDOWS.python}", PYTHON / "Lib", dirs_exist_ok=True)
    shutil.rmtree(PYTHON / "lib")
    # Extensions written in Rust need this one function, from a library that Wine 8 lacks.
    exports = FOLDER / "bcryptprimitives.def"
    exports.write_text("LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    subprocess.run([LINKER, "--shared", "-e", "0", "-o", PYTHON / "bcryptprimitives.dll", exports], check=True)


def install_backtrail() -> None:
    """Wheels are fetched here, where pip knows its index, and are installed by Windows's own pip."""
    wheels = FOLDER / "wheels"
    shutil.rmtree(wheels, ignore_errors=True)
    building = ["hatchling", "editables", "packaging", "pathspec", "pluggy", "trove-classifiers"]
    needed = WINDOWS.pinned([*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["test"], *building])
    if not WINDOWS.download((f"{name}{versions}" for name, versions in needed.items()), wheels):
        sys.exit("pip could not fetch the wheels for Windows; its message is above")
    install = ["-m", "pip", "install", "-q", "--no-index", "--no-compile", "--no-warn-script-location"]
    if windows_python(*install, "--find-links", ".wine/wheels", "-e", ".[test]", seconds=SETUP_SECONDS):
        sys.exit("pip could not install backtrail under Wine; its message is above")


def set_up() -> None:
    receipt = FOLDER / "installed"
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    if receipt.exists() and receipt.read_bytes() == wanted:
        return
    print("Setting up .wine ...", file=sys.stderr)
    (FOLDER / "home").mkdir(parents=True, exist_ok=True)
    if not (PYTHON / "bcryptprimitives.dll").exists():
        install_python()
    install_backtrail()
    receipt.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        print("Skipped the tests under Wine: they need Linux on x86-64.")
        return 0
    if missing := [name for name in ("wine", "wineserver", LINKER, "micromamba") if not shutil.which(name)]:
        sys.exit(f"not on the PATH: {', '.join(missing)}. CONTRIBUTING.md says what to install")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that Wine is stopped on the way out
    try:
        set_up()
        call = [*PYTEST, *(each for each in arguments if each != "--retry")]
        code = windows_python(*call, seconds=SUITE_SECONDS)
        if code == 1 and "--retry" in arguments:
            print("The tests that failed get one more try, alone.", flush=True)
            code = windows_python(*call, "--last-failed", "-n", "1", seconds=SUITE_SECONDS)
    except subprocess.SubprocessError as error:
        sys.exit(str(error))
    return code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
