"""Draw points, warp grid and label over a video."""

from collections.abc import Iterable
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..expression import ThinPlateSpline
from ..expression.spline import grid_lines
from ..readers import OVERLAY_TAG
from .decode import Frame
from .encode import write_frames
from .frames import Footage

_POINT, _GRID, _TEXT = (240, 228, 66, 255), (86, 180, 233, 140), (255, 255, 255)
_FINER = 2  # Pillow's lines are jagged, so they are drawn this much larger and scaled down


class Mark(NamedTuple):
    """One face in one frame: all its `points`, the `ten` of the spline (pixels, y down; NaN if none), and a `label`."""

    frame: int
    points: np.ndarray
    ten: np.ndarray
    label: str


def draw(image: np.ndarray, mark: Mark, spline: ThinPlateSpline) -> np.ndarray:
    """A copy of an RGB `image`, marked. The grid is the warp from the spline's neutral face to this one."""
    picture, scale, corner = Image.fromarray(image), max(image.shape[0] / 540, 0.5), np.zeros(2)
    points, lines = mark.points[np.isfinite(mark.points).all(axis=1)], np.empty((0, 0, 2))
    if np.isfinite(mark.ten).all():
        lines = spline.warp(mark.ten[None], grid_lines(spline.neutral))[0]
        corner = lines.min(axis=(0, 1)) - [0, 26 * scale]
    if len(points):
        _draw_face(picture, points, lines, scale)
    pen, font = ImageDraw.Draw(picture), _font(round(20 * scale))
    position = tuple(np.maximum(corner, 4).tolist())
    left, top, right, bottom = pen.textbbox(position, mark.label, font)
    pen.rectangle((left - 3, top - 3, right + 3, bottom + 3), fill="black")
    pen.text(position, mark.label, _TEXT, font)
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
        pen.line(line.ravel().tolist(), _GRID, round(_FINER * (scale + 0.2)))
    for centre in _FINER * (points + 0.5 - low):
        pen.circle(centre.tolist(), _FINER * radius, _POINT)
    layer = layer.reduce(_FINER)
    picture.paste(layer, tuple(low.tolist()), layer)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    from matplotlib import get_data_path  # slow to import, and most runs draw nothing

    return ImageFont.truetype(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf"), size)


def write_overlay(video: Path, marks: Iterable[Mark], spline: ThinPlateSpline, path: Path) -> None:
    """Copy `video` to `path`, without its sound, with `marks` drawn on it. They cover every frame, in order."""

    def drawn(frame: Frame, in_frame: Iterable[Mark]) -> Frame:
        for mark in in_frame:
            frame = frame._replace(image=draw(frame.image, mark, spline))
        return frame

    by_frame = zip(groupby(marks, key=lambda mark: mark.frame), Footage(video))
    write_frames(
        (drawn(frame, group) for (_, group), frame in by_frame if min(frame.image.shape) > 2), path, OVERLAY_TAG
    )
