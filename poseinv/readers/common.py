"""What every reader shares: options in, and faces with y up and the same leading columns out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..files import printable
from ..landmarks import IBUG68, MESH_TO_IBUG, SCHEMES, Faces, to_complex
from ..landmarks.status import NO_FACE, OK

CHUNK = 4096  # faces held at once
ROW_COLUMNS = ("source", "frame", "face_id", "time", "status")
NO_CLOCK = "no_clock"  # marks, in `labels.attrs`, a table that has neither a frame nor a time column

_BY_SIZE = {scheme.size: scheme for scheme in SCHEMES.values()}
_MESH_SIZES, _BODY, _HAND = (468, 478), 33, 21
_MAX_FRACTION = 3  # of the image's side: a face may reach outside the picture
MAX_COORDINATE = 1e12  # beyond this, a number is damage and not a position


@dataclass(frozen=True)
class Options:
    """`y_up` if the file's y axis points up; `image_size` (width, height) if its coordinates are fractions."""

    y_up: bool = False
    image_size: tuple[float, float] | None = None


def holistic_offsets(n_points: int) -> list[int]:
    """Where the face can start in a list from MediaPipe Holistic, which adds the body, the hands or both."""
    starts = {
        _BODY: [0, _BODY],
        2 * _HAND: [0, _HAND, 2 * _HAND],
        _BODY + 2 * _HAND: [0, _HAND, _BODY, 2 * _HAND, _BODY + _HAND, _BODY + 2 * _HAND],
    }
    return [start for mesh in _MESH_SIZES for start in starts.get(n_points - mesh, [])]


def is_numbered_from_one(lowest: int, highest: int) -> bool:
    """Whether points count from 1, rather than from 0 with the first one missing."""
    return lowest == 1 and highest + 1 not in (68, *_MESH_SIZES)


def wanted_points(n_points: int) -> list[int]:
    """Which of a file's points to keep: of a MediaPipe mesh, the 68 that stand for iBUG's."""
    if n_points in _MESH_SIZES:
        return MESH_TO_IBUG
    if n_points not in _BY_SIZE:
        known = ", ".join(map(str, sorted([*_BY_SIZE, *_MESH_SIZES])))
        raise ValueError(f"it has {n_points} points per face, which is no known scheme; give {known} points.")
    return list(range(n_points))


def face_points(points: np.ndarray) -> np.ndarray:
    """The points to keep, from all that a file gives (n, L, 2).

    A Holistic list does not say where its face is. At a wrong start the features are scrambled, so the
    right one is that which draws them with the shortest lines.
    """
    starts = holistic_offsets(points.shape[1])
    if not starts:
        return points[:, wanted_points(points.shape[1])]
    candidates = np.stack([points[:, np.add(MESH_TO_IBUG, start)] for start in starts])
    lengths = np.abs(np.diff(to_complex(candidates)[..., IBUG68.edges])).sum(axis=(2, 3))
    best = np.where(lengths > 0, lengths, np.inf).argmin(axis=0)
    votes = np.bincount(best[(lengths > 0).any(axis=0)], minlength=len(starts))
    return candidates[votes.argmax()]


def to_pixels(points: np.ndarray, size: np.ndarray | None) -> np.ndarray:
    """Scale those faces that are fractions of the image by its `size`, (2,) or (n, 2).

    Small numbers that are centred on zero are a shape that was normalised, and are left alone.
    """
    small = np.flatnonzero(~(np.abs(points) > _MAX_FRACTION).any(axis=(1, 2)))
    if not small.size:
        return points
    z = np.ma.masked_invalid(to_complex(points[small]))
    spread, offset = z.std(axis=1), np.abs(z.mean(axis=1))
    fractions = small[((spread > 1e-9) & (offset > 0.25 * spread)).filled(False)]
    sizes = np.broadcast_to(np.nan if size is None else size, (len(points), 2))[fractions]
    if not (sizes > 0).all():
        raise ValueError(
            "its points are fractions of an image of unknown size; add width and height columns, or give "
            "--image-size WIDTHxHEIGHT (image_size= in Python), which is 1x1 if x and y have the same unit."
        )
    pixels = points.copy()
    pixels[fractions] *= sizes[:, None]
    return pixels


def make_faces(points: np.ndarray, y_up: bool, own: Mapping[str, Any] | None = None, **row: Any) -> Faces:
    """Faces with `ROW_COLUMNS` (given in `row`, or by default), then the user's `own` columns.

    A face that is not "ok" gets NaN points, so that what a failed tracker left behind is never used.
    """
    n = len(points)
    status = np.array(np.broadcast_to(row.get("status", OK), n), dtype=object)
    status[(status == OK) & ~(np.abs(points) > 0).any(axis=(1, 2))] = NO_FACE
    points = np.where((status == OK)[:, None, None] & (np.abs(points) < MAX_COORDINATE), points, np.nan)
    points[..., 1] *= 1 if y_up else -1
    face_id = np.broadcast_to(row.get("face_id", 0), n)
    columns = {
        "source": printable(row["source"]),
        "frame": pd.array(np.broadcast_to(row.get("frame", 0), n), dtype="Int64"),
        "face_id": (
            pd.array(face_id, dtype="string")
            if face_id.dtype == object
            else pd.array(np.where(status == NO_FACE, np.nan, face_id), dtype="Int64")
        ),
        "time": np.broadcast_to(row.get("time", np.nan), n),
        "status": status,
    }
    columns |= zip(rename_clashes(own or {}, ROW_COLUMNS), (own or {}).values())
    return Faces(points, pd.DataFrame(columns), _BY_SIZE.get(points.shape[1], IBUG68))


def rename_clashes(names: Iterable[str], reserved: Iterable[str]) -> list[str]:
    """`names`, with input_ before any that is `reserved` or already used."""
    names, taken, renamed = list(names), set(reserved), []
    for name in names:
        if name in taken:
            while name in taken or name in names:
                name = f"input_{name}"
        taken.add(name)
        renamed.append(name)
    return renamed
