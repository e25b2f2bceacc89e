"""Cut a turned square out of a picture, as a network wants it."""

import numpy as np
from PIL import Image

from ..landmarks import to_points
from .protocol import Square

_CORNERS = np.array([-1 - 1j, 1 - 1j, -1 + 1j, 1 + 1j]) / 2
_LIT, _DARK = 0.7, 0.1  # of white; what is darker than the second is mostly noise


def crop(image: np.ndarray, square: Square, side: int, repeat_border: bool = True) -> np.ndarray:
    """The `square` of the picture, upright and `side` pixels across, as float32 from 0 to 1.

    Outside the picture it repeats the border, as the landmark networks were trained; or else it is black.
    """
    corners = to_points(square.centre + square.edge * _CORNERS)
    low, high = np.floor(corners.min(axis=0)).astype(int) - 2, corners.max(axis=0).astype(int) + 3
    # Pillow copies what it is given, so it is given only the part that it will read.
    size = np.array(image.shape[1::-1])
    start = np.minimum(np.maximum(low, 0), size - 1)
    end = np.maximum(np.minimum(high, size), start + 1)
    part = image[start[1] : end[1], start[0] : end[0]]
    if repeat_border and ((low < start).any() or (end < high).any()):
        before, after = np.maximum(start - low, 0), np.maximum(high - end, 0)
        part, start = np.pad(part, [(before[1], after[1]), (before[0], after[0]), (0, 0)], "edge"), start - before
    step, (x, y) = square.edge / side, corners[0] - start
    to_part = step.real, -step.imag, x, step.imag, step.real, y
    cut = Image.fromarray(part).transform((side, side), Image.Transform.AFFINE, to_part, Image.Resampling.BILINEAR)
    return np.asarray(cut) * np.float32(1 / 255)


def brightened(picture: np.ndarray) -> np.ndarray:
    """A `crop` whose middle is dim, as it would be in better light."""
    quarter = len(picture) // 4
    brightest = picture[quarter:-quarter:2, quarter:-quarter:2].max()
    return picture if brightest >= _LIT else np.minimum(picture * (_LIT / max(brightest, _DARK)), 1)
