"""Where files go, and how they get there whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

PathLike = str | os.PathLike[str]

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"}
VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".gif", ".mpg", ".mpeg", ".mts", ".wmv", ".flv"}


def cache_folder() -> Path:
    """The user's cache for fits and detector weights; POSEINV_CACHE moves it. Only the user can read it."""
    folder = Path(os.environ.get("POSEINV_CACHE") or user_cache_path("poseinv"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


@contextmanager
def written_whole(path: PathLike) -> Iterator[Path]:
    """Give a draft to write to. It replaces `path` only if the block ends without an error."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise ValueError(f"{path}: this is a folder or a device; name a file to write.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".poseinv-", dir=target.parent) as folder:
        draft = Path(folder, target.name)
        yield draft
        if target.exists():
            draft.chmod(target.stat().st_mode)  # a private file stays private
        draft.replace(target)
