"""Choose a reader for a file or a folder."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile

from ..files import IMAGE_SUFFIXES, VIDEO_SUFFIXES, PathLike
from ..landmarks import Faces
from .arrays import read_cohort, read_npy, read_pts
from .bu3dfe import read_bu3dfe
from .ckplus import read_ckplus
from .common import Options
from .multipie import read_multipie
from .tables import read_table

_READERS = {".csv": read_table, ".tsv": read_table, ".txt": read_table, ".pts": read_pts, ".npy": read_npy}
LANDMARK_SUFFIXES = set(_READERS)
_DATA_SETS: dict[str, Callable[[list[Path]], Faces]] = {
    r".*\.bnd": read_bu3dfe,
    r".*_lm\.mat": read_multipie,
    r"S\d+_\d+_\d+_landmarks\.txt": read_ckplus,
}


@contextmanager
def blame(source: object) -> Iterator[None]:
    """Put the name of `source` before the cause of any failure to read it."""
    try:
        yield
    except OSError as error:
        remedy = f"{error.strerror}; check the path and its permissions." if error.strerror else error
        raise type(error)(f"{source}: {remedy}") from error
    except BadZipFile as error:
        raise ValueError(f"{source}: it is damaged; copy it again.") from error
    except (ValueError, ImportError) as error:
        raise (ImportError if isinstance(error, ImportError) else ValueError)(f"{source}: {error}") from error


def _files(folder: Path) -> list[Path]:
    """Every visible file, at any depth, with frame2 before frame10."""
    found = [path for path in folder.rglob("*") if path.is_file()]
    found = [path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts)]
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.as_posix()))


def list_sources(path: Path, suffixes: Collection[str]) -> list[Path]:
    """`path` itself, or the files with `suffixes` in that folder. A .txt file there is taken for a note."""
    if not path.is_dir():
        return [path]
    found = [file for file in _files(path) if file.suffix.lower() in set(suffixes) - {".txt"}]
    if not found:
        raise ValueError(f"the folder holds no {', '.join(sorted(set(suffixes) - {'.txt'}))} file; check the path.")
    return found


def read_chunks(path: Path, options: Options) -> Iterator[Faces]:
    """The faces of one landmark file, a few thousand at a time."""
    suffix = path.suffix.lower()
    if suffix in IMAGE_SUFFIXES | VIDEO_SUFFIXES:
        raise ValueError("it is a photo or video, not landmarks; pass it to poseinv.analyze.")
    if suffix in (".xlsx", ".xls", ".ods", ".npz"):
        raise ValueError(f"{suffix} files are not read here; save the landmarks as CSV UTF-8, or as .npy.")
    empty = True
    for faces in _READERS.get(suffix, read_table)(path, options):
        empty = False
        yield faces
    if empty:
        raise ValueError("it has no rows of landmarks; check that the export finished.")


def read(path: PathLike, y_up: bool = False, image_size: tuple[float, float] | None = None) -> Faces:
    """Read landmarks from a file, a folder of files, or a copy of BU-3DFE, Multi-PIE or CK+.

    The points come back with y up. Every row is kept: one that failed has NaN points, and its reason
    in the `status` label. The file's own columns become labels, as text.

    Parameters
    ----------
    y_up : whether the file's y axis points up, unlike an image's.
    image_size : (width, height) in pixels, for MediaPipe points saved as fractions.
    """
    root = Path(path)
    with blame(root):
        if root.suffix.lower() == ".npz":
            return read_cohort(root)
        files = _files(root) if root.is_dir() else [root]
        for pattern, reader in _DATA_SETS.items():
            if members := [file for file in files if re.fullmatch(pattern, file.name, re.IGNORECASE)]:
                return reader(members)
        sources = list_sources(root, LANDMARK_SUFFIXES)
    parts: list[Faces] = []
    for source in sources:
        with blame(source):
            parts += read_chunks(source, Options(y_up, image_size))
    return Faces.concat(parts)
