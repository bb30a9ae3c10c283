"""One spelling for a path from any system, without looking at the disk."""

import posixpath
from functools import lru_cache

DRIVE_MOUNTS = ("/mnt/", "/cygdrive/", "/")
TEMPORARY = ("/tmp/", "/var/tmp/", "/var/folders/", "/private/tmp/", "/private/var/folders/")  # noqa: S108
AGENTS_OWN = ("/.claude/plans/", "/.claude/projects/", "/.cursor/plans/", "/.gemini/tmp/", "/.copilot/session-state/")
URL_SAFE = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/:-._~!'()*"


def is_link(name: str) -> bool:
    """Whether this names a web page, a paper or an attachment, and not a file."""
    return name.startswith(("http://", "https://", "arxiv:", "attachment:"))


def has_drive(path: str) -> bool:
    return path[1:2] == ":" and path[0].isalpha() and path[2:3] in ("/", "\\", "")


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "\\\\")) or has_drive(path)


@lru_cache(maxsize=4096)  # a session names the same few files again and again
def resolve(path: str, cwd: str = "", home: str = "") -> str:
    """The path with forward slashes, absolute if `cwd` allows. A paper's URL becomes `arxiv:ID`."""
    if is_link(path):
        return _link(path)
    if path.startswith("file://"):
        path = _from_url(path)
    if path == "~" or path.startswith(("~/", "~\\")):
        path = (home_of(cwd) or home or "~") + path[1:]
    elif cwd and not is_absolute(path):
        path = f"{cwd}/{path}"
    path = path.removeprefix("\\\\?\\")
    if path[1:2] != "/" and has_drive(path.removeprefix("/")):
        path = path.removeprefix("/")
    if has_drive(path):
        path = path[0].upper() + path[1:].replace("\\", "/")
    elif not path.startswith("/"):
        path = path.replace("\\", "/")
    if not path.isascii():
        import unicodedata

        path = unicodedata.normalize("NFC", path)
    return posixpath.normpath(path) if path else ""


def as_url(name: str) -> str:
    """An absolute path as a `file:` URL, and any other name as it is. `urllib` is too slow to import."""
    if not is_absolute(name):
        return name
    data = name.encode(errors="surrogateescape")
    plain = not data.translate(None, URL_SAFE)
    escaped = name if plain else "".join([chr(b) if b in URL_SAFE else f"%{b:02X}" for b in data])
    return f"file:{escaped}" if name.startswith("//") else f"file:///{escaped.removeprefix('/')}"


def home_of(folder: str) -> str:
    """The home folder that `folder` lies in: a log may come from another machine, whose `~` is not ours."""
    parts = folder.split("/", 3)
    return "/".join(parts[:3]) if len(parts) > 2 and parts[1] in ("home", "Users") else ""


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def is_temporary(path: str) -> bool:
    return path.startswith(TEMPORARY) or "/AppData/Local/Temp/" in path


def is_scratch(path: str, cwd: str | None) -> bool:
    """Whether a file is outside the working folder, among temporary files or an agent's plans and notes to itself."""
    kept_by_agent = any(map(path.__contains__, AGENTS_OWN))
    return kept_by_agent or (is_temporary(path) and not (cwd and is_under(path, cwd)))


def relative_to(path: str, folder: str | None) -> str | None:
    """The path as seen from the folder, or None if it lies outside."""
    return path[len(folder) :].lstrip("/") if folder and is_under(path, folder) else None


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def upwards(path: str) -> list[str]:
    """The path and each folder above it, nearest first."""
    found = []
    while path:
        found.append(path)
        path = parent_of(path)
    return found


@lru_cache(maxsize=4096)
def unified(path: str) -> str:
    """One spelling for what Windows, WSL, Git Bash and Cygwin each name in their own way."""
    if path[:5].lower() == "//wsl" and path.split("/")[2].lower() in ("wsl$", "wsl.localhost"):
        path = "/" + "/".join(path.split("/")[4:])
    for mount in DRIVE_MOUNTS:
        drive = path[len(mount) : len(mount) + 2]
        if drive[1:] == "/" and drive[0].isalpha() and path.startswith(mount):
            return f"{drive[0].upper()}:{path[len(mount) + 1 :]}"
    return path


@lru_cache(maxsize=4096)
def folded(path: str) -> str:
    """Equal for all spellings of a path. On a Windows drive, case tells nothing apart."""
    path = unified(path)
    return path.lower() if has_drive(path) else path


def spellings(path: str) -> list[str]:
    """The ways in which logs may spell a path on a Windows drive."""
    path = unified(path)
    return [path, *(f"{mount}{path[0].lower()}{path[2:]}" for mount in DRIVE_MOUNTS if has_drive(path))]


def accented(path: str) -> list[str]:
    """Our paths have their accents composed, while Linux and git keep them as they were typed."""
    if path.isascii():
        return [path]
    from unicodedata import normalize

    return list(dict.fromkeys([path, normalize("NFD", path)]))


def _from_url(url: str) -> str:
    from urllib.parse import unquote

    rest = unquote(url.removeprefix("file://").removeprefix("localhost"))
    return rest if is_absolute(rest) else f"//{rest}"


def _link(link: str) -> str:
    import re

    if site := re.match(r"(https?://(?:[^/?#]*@)?)([^/?#]*)", link):
        link = site[1] + site[2].lower() + link[site.end() :]
    paper = r"(?:arxiv:|https?://(?:\w+\.)?arxiv\.org/(?:abs|pdf|html)/)(\d{4}\.\d{4,5}|[a-zA-Z.-]+/\d{7})"
    if found := re.match(paper, link):
        return f"arxiv:{found[1]}"
    return link.partition("#")[0].removesuffix("/") if link.startswith("http") else link
