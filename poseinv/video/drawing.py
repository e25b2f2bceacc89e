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
    """A copy of an RGB `image`, after `draw_face`."""
    draw_face(picture := Image.fromarray(image), points, label, spline)
    return np.asarray(picture)


def draw_face(picture: Image.Image, points: np.ndarray, label: str, spline: ThinPlateSpline | None) -> None:
    """Draw a face's `points` (68, 2; pixels, y down, NaN if unknown) on a `picture`, with its `label` above them.

    The grid is the warp from the `spline`'s neutral face to this one.
    """
    ten, lines = IBUG68.take(points, "tps10"), np.empty((0, 0, 2))
    points = points[np.isfinite(points).all(axis=1)]
    if spline and np.isfinite(ten).all():
        lines = spline.warp(ten[None], grid_lines(spline.neutral))[0]
    draw_points(picture, points, lines, _scale(picture))
    left, top = np.vstack([points, *lines]).min(axis=0) if len(points) else (0, 0)
    write(picture, label, (left, top - 4))


def write(picture: Image.Image, text: str, corner: tuple[float, float]) -> None:
    """Write `text` on black, with its lower left `corner` there, or as near as keeps it in the picture."""
    pen, font = ImageDraw.Draw(picture), _font(round(15 * _scale(picture)))
    size = np.add(pen.textbbox((0, 0), text, font)[2:], 6)
    left, top = np.minimum([corner[0], corner[1] - size[1]], picture.size - size).clip(0).tolist()
    pen.rectangle((left, top, left + size[0], top + size[1]), fill="black")
    pen.text((left + 3, top + 2), text, _TEXT, font)


def _scale(picture: Image.Image) -> float:
    return max(picture.height / 540, 0.75)


def draw_points(picture: Image.Image, points: np.ndarray, lines: np.ndarray, scale: float) -> None:
    """Draw `points` (n, 2) over `lines` (m, k, 2), with strokes of `scale` times the usual width."""
    if not len(points):
        return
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
