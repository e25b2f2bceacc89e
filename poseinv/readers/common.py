"""What every reader shares: options in, and faces with y up and the same leading columns out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..landmarks import IBUG68, MESH_TO_IBUG, SCHEMES, Faces

CHUNK = 4096  # faces held at once
ROW_COLUMNS = ("source", "frame", "face_id", "time", "status")
OK, NO_FACE = "ok", "no_face"
MESH_SIZES = (468, 478)
_BY_SIZE = {scheme.size: scheme for scheme in SCHEMES.values()}


@dataclass(frozen=True)
class Options:
    """`y_up` if the file's y axis points up; `image_size` (width, height) if its coordinates are fractions."""

    y_up: bool = False
    image_size: tuple[float, float] | None = None


def wanted_points(n_points: int) -> list[int]:
    """Which of a file's points to keep: of a MediaPipe mesh, the 68 that stand for iBUG's."""
    if n_points in MESH_SIZES:
        return MESH_TO_IBUG
    if n_points not in _BY_SIZE:
        known = ", ".join(map(str, sorted([*_BY_SIZE, *MESH_SIZES])))
        raise ValueError(f"it has {n_points} points per face, which is no known scheme; give {known} points.")
    return list(range(n_points))


def to_pixels(points: np.ndarray, size: np.ndarray | None, is_mesh: bool) -> np.ndarray:
    """Scale those faces that are fractions of the image by its `size`, (2,) or (n, 2)."""
    fractions = ~(np.abs(points) > 3).any(axis=(1, 2)) & (points > 0).any(axis=(1, 2))
    sizes = np.broadcast_to(np.nan if size is None else size, (len(points), 2))
    known = (sizes > 0).all(axis=1)
    if is_mesh and (fractions & ~known).any():
        raise ValueError(
            "its MediaPipe points are fractions of an image of unknown size; add width and height columns, "
            "or give --image-size WIDTHxHEIGHT (image_size= in Python)."
        )
    return points * np.where((fractions & known)[:, None], sizes, 1)[:, None]


def make_faces(points: np.ndarray, y_up: bool, own: Mapping[str, Any] | None = None, **row: Any) -> Faces:
    """Faces with `ROW_COLUMNS` (given in `row`, or by default), then the user's `own` columns.

    A face that is not "ok" gets NaN points, so that what a failed tracker left behind is never used.
    """
    n = len(points)
    status = np.array(np.broadcast_to(row.get("status", OK), n), dtype=object)
    status[(status == OK) & ~(np.abs(points) > 0).any(axis=(1, 2))] = NO_FACE
    points = np.where((status == OK)[:, None, None], points, np.nan)
    points[..., 1] *= 1 if y_up else -1
    columns = {
        "source": str(row["source"]),
        "frame": pd.array(np.broadcast_to(row.get("frame", 0), n), dtype="Int64"),
        "face_id": pd.array(np.where(status == NO_FACE, np.nan, row.get("face_id", 0)), dtype="Int64"),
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
