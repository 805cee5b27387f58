"""Where Skiff keeps its disposable files."""

import contextlib
import hashlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_cache_path

from skiff import _json


def cache() -> Path:
    return user_cache_path("skiff", appauthor=False)


def private(folder: Path) -> Path:
    """Makes a folder that only this user can enter, and refuses one that others can."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.geteuid() or status.st_mode & 0o077:
        raise PermissionError(f"{folder} must be a folder of your own, with permissions 700")
    return folder


def digest(*facts: object) -> str:
    return hashlib.sha256(_json.dumps(facts).encode()).hexdigest()[:20]


def version(path: str | Path) -> object:
    """What changes whenever a file does, or the files directly in a folder."""
    try:
        if os.path.isdir(path):
            return sorted((entry.name, _stamp(entry.stat())) for entry in os.scandir(path))
        return _stamp(os.stat(path))
    except OSError:
        return None


def _stamp(status: os.stat_result) -> tuple[int, int]:
    return (0, 0) if stat.S_ISDIR(status.st_mode) else (status.st_size, status.st_mtime_ns)


def write_whole(path: Path, text: str) -> None:
    """Another process sees the old contents or the new."""
    partial = path.with_name(f"{path.name}.{os.getpid()}")
    partial.write_text(text)
    partial.replace(path)


def keep_newest(folder: Path, pattern: str, count: int) -> None:
    with contextlib.suppress(OSError):
        for old in sorted(folder.glob(pattern), key=os.path.getatime, reverse=True)[count:]:
            old.unlink()


@contextlib.contextmanager
def locked(path: Path, wait: bool, shared: bool = False) -> Iterator[int]:
    """Raises BlockingIOError if another process has the lock. A process that dies gives it up."""
    import fcntl  # Windows has none, and never gets here.

    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        fcntl.flock(descriptor, kind | (0 if wait else fcntl.LOCK_NB))
        yield descriptor
    finally:
        os.close(descriptor)
