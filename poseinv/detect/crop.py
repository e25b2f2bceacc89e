"""Cut a turned square out of a picture, as a network wants it."""

import numpy as np
from PIL import Image

from ..landmarks import to_points
from .protocol import Square

_CORNERS = np.array([-1 - 1j, 1 - 1j, -1 + 1j, 1 + 1j]) / 2
_LIT, _DARK = 0.7, 0.1  # of white; what is darker than the second is mostly noise


def crop(image: np.ndarray, square: Square, side: int) -> np.ndarray:
    """The `square` of the picture, upright and `side` pixels across, as float32 from 0 to 1.

    Outside the picture it repeats the border, as the landmark networks were trained.
    """
    corners = to_points(square.centre + square.edge * _CORNERS)
    low, high = np.floor(corners.min(axis=0)).astype(int) - 2, corners.max(axis=0).astype(int) + 3
    # Pillow copies what it is given, so it is given only the part that it will read.
    size = np.array(image.shape[1::-1])
    start = np.minimum(np.maximum(low, 0), size - 1)
    end = np.maximum(np.minimum(high, size), start + 1)
    part = image[start[1] : end[1], start[0] : end[0]]
    if (low < start).any() or (end < high).any():
        before, after = np.maximum(start - low, 0), np.maximum(high - end, 0)
        part, start = np.pad(part, [(before[1], after[1]), (before[0], after[0]), (0, 0)], "edge"), start - before
    step, (x, y) = square.edge / side, corners[0] - start
    to_part = step.real, -step.imag, x, step.imag, step.real, y
    cut = Image.fromarray(part).transform((side, side), Image.Transform.AFFINE, to_part, Image.Resampling.BILINEAR)
    return np.asarray(cut) * np.float32(1 / 255)


def shrink(image: np.ndarray, square: Square, side: int) -> np.ndarray:
    """As `crop`, but quicker, for a square that is upright or upside down. Outside the picture it is black."""
    extent, size = abs(square.edge), np.array(image.shape[1::-1])
    corner = np.array([square.centre.real, square.centre.imag]) - extent / 2
    (left, top), (right, bottom) = np.round([corner, corner + extent]).clip(0, size).astype(int)
    (x0, y0), (x1, y1) = np.round(([[left, top], [right, bottom]] - corner) * side / extent).clip(0, side).astype(int)
    small = np.zeros((side, side, 3), np.float32)
    if x1 > x0 and y1 > y0:
        step = max(int(extent / side / 2), 1)  # two samples across a pixel are enough
        part = Image.fromarray(image[top:bottom:step, left:right:step])
        small[y0:y1, x0:x1] = np.asarray(
            part.resize((x1 - x0, y1 - y0), Image.Resampling.BOX if extent > side else Image.Resampling.BILINEAR)
        )
    return (small if square.edge.real > 0 else small[::-1, ::-1]) * np.float32(1 / 255)


def brightened(picture: np.ndarray) -> np.ndarray:
    """A `crop` whose middle is dim, as it would be in better light."""
    quarter = len(picture) // 4
    brightest = picture[quarter:-quarter:2, quarter:-quarter:2].max()
    return picture if brightest >= _LIT else np.minimum(picture * (_LIT / max(brightest, _DARK)), 1)
