"""Tell what kind of input a file is."""

import re
from enum import Enum
from pathlib import Path

import filetype
from numpy.lib.format import MAGIC_PREFIX

OVERLAY_TAG = "Drawn on by poseinv"  # in the metadata of the videos that we write

_HEAD = 8192  # bytes that a kind is told from
_RESULT_HEADER = re.compile(rb"\W*source\W+(frame\W+face_id\W+time\W+status\W+(face_x_px|pan_deg)|face_id\W+event\W)")
_TAG_REACH = 2**24  # bytes; the tag follows the video's index, which takes under 2 MB an hour


class Kind(Enum):
    """What a file can be, with the suffixes that it goes by."""

    TABLE = ("csv", "tsv", "txt")
    WORKBOOK = ("xlsx", "xlsm")
    PTS = ("pts",)
    NPY = ("npy",)
    PHOTO = ("jpg", "jpeg", "jpe", "jfif", "png", "apng", "bmp", "tif", "tiff", "webp", "ppm", "pgm", "heic", "heif",
             "hif", "avif")  # fmt: skip
    VIDEO = ("mp4", "m4v", "mov", "3gp", "3g2", "avi", "mkv", "webm", "ogv", "gif", "mpg", "mpeg", "mts", "m2ts",
             "wmv", "flv")  # fmt: skip


FOOTAGE = frozenset({Kind.PHOTO, Kind.VIDEO})
LANDMARKS = frozenset(Kind) - FOOTAGE
_BY_SUFFIX = {suffix: kind for kind in Kind for suffix in kind.value}


def kind_by_name(path: Path) -> Kind | None:
    """The kind that a file's suffix claims."""
    return _BY_SUFFIX.get(path.suffix[1:].lower())


def kind_of(path: Path) -> Kind:
    """The kind that a file's content shows. Its suffix counts only where the content has no signature."""
    if path.exists() and not path.is_file():
        raise ValueError("it is a folder, a pipe or a device; name a file.")
    head, claimed = _first_bytes(path, _HEAD), kind_by_name(path)
    if head.startswith(MAGIC_PREFIX):
        return Kind.NPY
    # Some signatures are two letters long, and a table's first column may well be called BMI.
    signed = filetype.guess(head) if b"\0" in head or head.startswith(b"%PDF") else None
    if signed is None:
        is_pts = re.search(rb"^\s*n_points\s*:", head, re.IGNORECASE | re.MULTILINE)
        return Kind.PTS if is_pts else claimed or Kind.TABLE
    if signed.extension in _BY_SUFFIX:
        return _BY_SUFFIX[signed.extension]
    if (signed.extension, claimed) in (("zip", Kind.WORKBOOK), ("ogg", Kind.VIDEO), ("m4a", Kind.VIDEO)):
        return _BY_SUFFIX[path.suffix[1:].lower()]  # a wrapper that several kinds share
    if signed.extension in ("xls", "ods"):
        raise ValueError(f"it is an .{signed.extension} workbook, which poseinv does not read; save it as .xlsx.")
    raise unknown_kind(f"a {signed.extension.upper()} file, which is ")


def unknown_kind(what: str = "") -> ValueError:
    return ValueError(
        f"it is {what}no kind that poseinv reads; give a table of landmarks, a .pts or .npy file, a photo or a video."
    )


def is_own_output(path: Path) -> bool:
    """Whether `poseinv analyze` wrote this table or video."""
    if kind_by_name(path) is Kind.VIDEO:
        head = _first_bytes(path, _HEAD)
        return b"moov" in head and OVERLAY_TAG.encode() in _first_bytes(path, _index_end(head))
    return kind_by_name(path) is Kind.TABLE and bool(_RESULT_HEADER.match(_first_bytes(path, _HEAD)))


def _index_end(head: bytes) -> int:
    """Where an MP4 file's moov box ends. It holds the index and the tags, and its size stands before its name."""
    start = head.index(b"moov") - 4
    return min(start + int.from_bytes(head[start : start + 4]), _TAG_REACH)


def _first_bytes(path: Path, count: int) -> bytes:
    with path.open("rb") as file:
        return file.read(count)
