"""Draw points, warp grid and label on a picture."""

from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..expression import ThinPlateSpline
from ..expression.spline import grid_lines
from ..landmarks import IBUG68

_POINT, _GRID, _TEXT = (240, 228, 66, 255), (86, 180, 233, 170), (255, 255, 255)
_FINER = 2  # Pillow's lines are jagged, so they are drawn this much larger and scaled down


def draw(image: np.ndarray, points: np.ndarray, label: str, spline: ThinPlateSpline | None) -> np.ndarray:
    """A copy of an RGB `image` with a face's `points` (68, 2; pixels, y down, NaN if unknown) and `label` on it.

    The grid is the warp from the `spline`'s neutral face to this one.
    """
    picture, scale, corner = Image.fromarray(image), max(image.shape[0] / 540, 0.75), np.zeros(2)
    ten, lines = IBUG68.take(points, "tps10"), np.empty((0, 0, 2))
    points = points[np.isfinite(points).all(axis=1)]
    if spline and np.isfinite(ten).all():
        lines = spline.warp(ten[None], grid_lines(spline.neutral))[0]
        corner = lines.min(axis=(0, 1)) - [0, 26 * scale]
    if len(points):
        _draw_face(picture, points, lines, scale)
    pen, font = ImageDraw.Draw(picture), _font(round(20 * scale))
    position = tuple(np.maximum(corner, 4).tolist())
    left, top, right, bottom = pen.textbbox(position, label, font)
    pen.rectangle((left - 3, top - 3, right + 3, bottom + 3), fill="black")
    pen.text(position, label, _TEXT, font)
    return np.asarray(picture)


def _draw_face(picture: Image.Image, points: np.ndarray, lines: np.ndarray, scale: float) -> None:
    everything, radius = np.vstack([points, *lines]), 1.8 * scale
    low = (everything.min(axis=0) - 2 * radius).clip(0, picture.size).astype(int)
    size = (everything.max(axis=0) + 2 * radius + 1).clip(0, picture.size).astype(int) - low
    if not size.all():
        return
    layer = Image.new("RGBA", tuple((_FINER * size).tolist()))
    pen = ImageDraw.Draw(layer)
    for line in _FINER * (lines + 0.5 - low):
        pen.line(line.ravel().tolist(), _GRID, round(_FINER * (scale + 0.1)))
    for centre in _FINER * (points + 0.5 - low):
        pen.circle(centre.tolist(), _FINER * radius, _POINT)
    layer = layer.reduce(_FINER)
    picture.paste(layer, tuple(low.tolist()), layer)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    from matplotlib import get_data_path  # slow to import, and most runs draw nothing

    return ImageFont.truetype(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf"), size)
