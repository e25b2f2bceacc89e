"""What files are called, where they go, and how they get there whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

PathLike = str | os.PathLike[str]

_SCRATCH_PREFIX, _SCRATCH_DIGITS = ".poseinv-", 16


def as_path(path: PathLike) -> Path:
    """`path`, with ~ for the home folder. Only a shell would do that for us, and not on Windows."""
    return Path(os.path.expanduser(path))  # noqa: PTH111, as Path.expanduser fails on a file called ~draft.csv


def printable(text: object) -> str:
    """Text that can be shown and saved, also where it holds a file name that is not UTF-8."""
    return str(text).encode(errors="surrogateescape").decode(errors="backslashreplace")


def cache_folder() -> Path:
    """The user's cache for fits and detector weights; POSEINV_CACHE moves it. Only the user can read it."""
    folder = as_path(os.environ.get("POSEINV_CACHE") or user_cache_path("poseinv"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


@contextmanager
def written_whole(path: PathLike) -> Iterator[Path]:
    """Give a draft to write to. It replaces `path` only if the block ends without an error.

    The draft is made beside `path`, and not in a private folder, whose rights it would keep on Windows.
    """
    target = as_path(path).resolve()
    if target.exists() and not target.is_file():
        raise ValueError(f"{printable(path)}: this is a folder or a device; name a file to write.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with _scratch_name(target.parent) as name:
        draft = name.with_suffix(f".draft{target.suffix}")
        draft.touch()
        if target.exists():
            shutil.copymode(target, draft)  # a private file stays private
        yield draft
        draft.replace(target)


@contextmanager
def private_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder in `parent` that only the user can read, for as long as the block runs."""
    with _scratch_name(parent) as folder:
        folder.mkdir(mode=0o700)
        yield folder


@contextmanager
def _scratch_name(parent: Path) -> Iterator[Path]:
    """A new hidden name in `parent`. Whatever starts with it is removed afterwards.

    A process that is killed cannot tidy up, but the system does free its lock. So a name whose lock can
    be taken has no owner, and is cleared here by whoever next writes to that folder.
    """
    from filelock import FileLock  # it brings in asyncio, which `poseinv --help` should not wait for

    for lock in parent.glob(f"{_SCRATCH_PREFIX}{'[0-9a-f]' * _SCRATCH_DIGITS}.lock"):
        with suppress(OSError), FileLock(lock, timeout=0):  # it is in use, or another user's
            _remove_all(lock.with_suffix(""))
    name = parent / (_SCRATCH_PREFIX + secrets.token_hex(_SCRATCH_DIGITS // 2))
    try:
        with FileLock(name.with_suffix(".lock")):
            yield name
    finally:
        _remove_all(name)


def _remove_all(name: Path) -> None:
    shutil.rmtree(name, ignore_errors=True)
    for file in sorted(name.parent.glob(f"{name.name}.*")):  # .draft, then .lock
        with suppress(OSError):  # Windows keeps a lock that is held, and removes it on release
            file.unlink()
