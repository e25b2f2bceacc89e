"""Cut a turned square out of a picture, as a network wants it."""

from math import floor

import numpy as np
from PIL import Image

from .protocol import Square

_LIT, _DARK = 0.7, 0.1  # of white; what is darker than the second is mostly noise


def crop(image: np.ndarray, square: Square, side: int) -> np.ndarray:
    """The `square` of the picture, upright and `side` pixels across, as float32 from 0 to 1.

    Outside the picture it repeats the border, as the landmark networks were trained.
    """
    centre, edge = complex(square.centre), complex(square.edge)
    reach = (abs(edge.real) + abs(edge.imag)) / 2 + 2  # of the corners, with room to interpolate
    # Pillow copies what it is given, so it is given only the part that it will read.
    top, rows, above_and_below = _span(centre.imag, reach, image.shape[0])
    left, columns, beside = _span(centre.real, reach, image.shape[1])
    part = image[rows, columns]
    if any(above_and_below + beside):
        part = np.pad(part, [above_and_below, beside, (0, 0)], "edge")
    corner, step = centre - edge * (0.5 + 0.5j) - complex(left, top), edge / side
    to_part = step.real, -step.imag, corner.real, step.imag, step.real, corner.imag
    cut = Image.fromarray(part).transform((side, side), Image.Transform.AFFINE, to_part, Image.Resampling.BILINEAR)
    return np.asarray(cut) * np.float32(1 / 255)


def _span(middle: float, reach: float, size: int) -> tuple[int, slice, tuple[int, int]]:
    """Pixels around `middle`, along one side of a picture: the first, those inside it, and how many are outside."""
    low, high = floor(middle - reach), floor(middle + reach) + 1
    start = min(max(low, 0), size - 1)
    end = max(min(high, size), start + 1)
    return min(low, start), slice(start, end), (max(start - low, 0), max(high - end, 0))


def shrink(image: np.ndarray, square: Square, side: int) -> np.ndarray:
    """As `crop`, but quicker, for a square that is upright or upside down. Outside the picture it is black."""
    extent, size = abs(square.edge), np.array(image.shape[1::-1])
    corner = np.array([square.centre.real, square.centre.imag]) - extent / 2
    (left, top), (right, bottom) = np.round([corner, corner + extent]).clip(0, size).astype(int)
    (x0, y0), (x1, y1) = np.round(([[left, top], [right, bottom]] - corner) * side / extent).clip(0, side).astype(int)
    small = np.zeros((side, side, 3), np.uint8)
    if x1 > x0 and y1 > y0:
        step = max(int(extent / side / 2), 1)  # two samples across a pixel are enough
        part = Image.fromarray(image[top:bottom:step, left:right:step])
        method = Image.Resampling.BOX if extent > side else Image.Resampling.BILINEAR
        small[y0:y1, x0:x1] = np.asarray(part.resize((x1 - x0, y1 - y0), method))
    return (small if square.edge.real > 0 else small[::-1, ::-1]) * np.float32(1 / 255)


def brightened(picture: np.ndarray) -> np.ndarray:
    """A `crop` whose middle is dim, as it would be in better light."""
    quarter = len(picture) // 4
    brightest = picture[quarter:-quarter:2, quarter:-quarter:2].max()
    return picture if brightest >= _LIT else np.minimum(picture * (_LIT / max(brightest, _DARK)), 1)
