"""Files that hold bare points: .pts, .npy, and a cohort in .npz."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ..landmarks import Faces
from .common import CHUNK, MESH_SIZES, Options, make_faces, to_pixels, wanted_points
from .text import decimal_mark, open_text, parse_numbers

_MAX_PTS = 2**20


def read_pts(path: Path, options: Options) -> Iterator[Faces]:
    """One face. By custom the coordinates count from 1."""
    with open_text(path) as text:
        content = text.read(_MAX_PTS)
    body = re.search(r"\{(.*)\}", content, re.DOTALL)
    rows = [line.split() for line in body[1].splitlines() if line.strip()] if body else []
    if not rows or any(len(row) != 2 for row in rows):
        raise ValueError("it is cut off, or not a .pts file; it needs one 'x y' pair a line, between { and }.")
    declared = re.search(r"n_points\s*:\s*(\d+)", content, re.IGNORECASE)
    if declared and int(declared[1]) != len(rows):
        raise ValueError(f"it declares {declared[1]} points but lists {len(rows)}; export it again.")
    points, unreadable = parse_numbers(rows, decimal_mark([cell for row in rows for cell in row]))
    if unreadable.any():
        raise ValueError(f"point {unreadable.argmax()} is {' '.join(rows[unreadable.argmax()])!r}; write two numbers.")
    yield make_faces(points[None, wanted_points(len(points))] - 1, options.y_up, source=path)


def read_npy(path: Path, options: Options) -> Iterator[Faces]:
    """(n, L, 2) or (L, 2). A third coordinate, as MediaPipe gives, is ignored."""

    def mapped() -> np.ndarray:
        try:
            points = np.lib.format.open_memmap(path, mode="r")
        except ValueError as error:
            raise ValueError("it is cut off, or not a plain array; save the points with numpy.save.") from error
        if points.ndim not in (2, 3) or points.shape[-1] not in (2, 3) or points.dtype.kind not in "iuf":
            raise ValueError(
                f"it holds {points.dtype} of shape {points.shape}; save numbers shaped (n, L, 2) or (L, 2)."
            )
        return points if points.ndim == 3 else points[None]

    n, n_points = mapped().shape[:2]
    kept, size = wanted_points(n_points), None if options.image_size is None else np.array(options.image_size)
    for start in range(0, n, CHUNK):
        points = np.array(mapped()[start : start + CHUNK, kept, :2], dtype=np.float64)  # a fresh map frees old pages
        pixels = to_pixels(points, size, n_points in MESH_SIZES)
        yield make_faces(pixels, options.y_up, source=path, frame=start + np.arange(len(points)))


def read_cohort(path: Path) -> Faces:
    """`points` (n, 68, 2 or 3) already in the project's axes, and any other arrays of length n as labels."""
    with np.load(path, allow_pickle=False) as file:
        if "points" not in file:
            raise ValueError("it has no array called points; save the faces with numpy.savez(path, points=...).")
        points = file["points"]
        return Faces(
            points,
            pd.DataFrame(
                {name: file[name] for name in file if file[name].shape == points.shape[:1]}, range(len(points))
            ),
        )
