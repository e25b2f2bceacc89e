"""Files that hold bare points: .pts, .npy, and a cohort in .npz."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import damaged
from ..landmarks import Faces
from .cells import open_text
from .common import CHUNK, Options, face_points, make_faces, to_pixels
from .numbers import NumberParser

_MAX_PTS = 2**20


def read_pts(path: Path, options: Options) -> Iterator[Faces]:
    """One face. By custom its pixels count from 1."""
    with open_text(path) as text:
        heading, _, rest = text.read(_MAX_PTS).partition("{")
    body, closed, after = rest.partition("}")
    rows = [line.split() for line in body.splitlines() if line.strip()]
    if not closed or not rows or any(len(row) != 2 for row in rows):
        raise ValueError("it is cut off, or not a .pts file; it needs one 'x y' pair a line, between { and }.")
    if "{" in after:
        raise ValueError("it holds several faces; save each in a file of its own.")
    declared = re.search(r"n_points\s*:\s*(\d{1,9})", heading, re.IGNORECASE)
    if declared and int(declared[1]) != len(rows):
        raise ValueError(f"it declares {declared[1]} points but lists {len(rows)}; export it again.")
    numbers, is_text = NumberParser().coordinates([pa.array(column) for column in zip(*rows)])
    if is_text.any():
        point = is_text.any(axis=1).argmax()
        raise ValueError(f"point {point} is {' '.join(rows[point])!r}; write two numbers.")
    yield make_faces(_in_pixels(numbers[None], options) - 1, options.y_up, source=path)


def read_npy(path: Path, options: Options) -> Iterator[Faces]:
    """(n, L, 2) or (L, 2). MediaPipe's further coordinates, depth and visibility, are ignored."""

    def mapped() -> np.ndarray:
        with damaged("it is damaged, or not a plain array; save the points again with numpy.save."):
            points = np.lib.format.open_memmap(path, mode="r")
            if points.offset + points.nbytes != path.stat().st_size:
                raise ValueError("its header and its length disagree")
        if points.ndim not in (2, 3) or points.shape[-1] not in (2, 3, 4) or points.dtype.kind not in "iuf":
            raise ValueError(
                f"it holds {points.dtype} of shape {points.shape}; save numbers shaped (n, L, 2) or (L, 2)."
            )
        return points if points.ndim == 3 else points[None]

    for start in range(0, len(mapped()), CHUNK):
        points = _in_pixels(mapped()[start : start + CHUNK, :, :2], options)  # a fresh map frees old pages
        yield make_faces(points, options.y_up, source=path, frame=start + np.arange(len(points)))


def _in_pixels(points: np.ndarray, options: Options) -> np.ndarray:
    size = None if options.image_size is None else np.array(options.image_size)
    return to_pixels(np.array(face_points(points), dtype=np.float64), size)


def read_cohort(path: Path) -> Faces:
    """`points` (n, 68, 2 or 3) already in the project's axes, and any other arrays of length n as labels."""
    message = "it is damaged, or holds more than plain arrays; save it again with numpy.savez."
    with damaged(message), np.load(path, allow_pickle=False) as file:
        if file.zip.testzip():
            raise ValueError("a checksum is wrong")
        arrays = dict(file)
    points = arrays.pop("points", None)
    if np.ndim(points) != 3:
        raise ValueError("it has no (n, 68, 3) array called points; save the faces with numpy.savez(path, points=...).")
    labels = {name: values for name, values in arrays.items() if np.shape(values) == points.shape[:1]}
    return Faces(points, pd.DataFrame(labels, range(len(points))))
