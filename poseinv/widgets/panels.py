"""The panels and marks that several explorers share."""

import numpy as np

from ..expression import ThinPlateSpline
from ..expression.spline import grid_lines
from ..landmarks import SchemeLike
from ..plots.shapes import outline, polyline
from ..plots.style import BLUE, GREY
from .svg import Axis, Dots, Line, Mark, Panel

_MIDDLE = np.array([0, -12, 0])  # mm: most landmarks are near the eyes, so a face reaches further down than up


def face_panel(title: str, *marks: Mark, side: int = 290) -> Panel:
    """A square of `side` pixels with room for any face."""
    x, y = (Axis(f"{name} (mm)", middle - 100, middle + 100) for name, middle in zip("xy", _MIDDLE.tolist()))
    return Panel(title, x, y, (side, side), marks)


def pose_panel(title: str, *marks: Mark) -> Panel:
    pan, tilt = (
        Axis(f"{name} (degrees)", -end - 7.5, end + 7.5, {angle: str(angle) for angle in range(-end, end + 1, 15)})
        for name, end in (("pan", 45), ("tilt", 30))
    )
    return Panel(title, pan, tilt, (315, 225), marks)


def face(points: np.ndarray, scheme: SchemeLike, colour: str, name: str = "") -> Line:
    return Line(outline(points, scheme), colour, name)


def faint_face(points: np.ndarray, scheme: SchemeLike, name: str = "truth") -> Line:
    """A face for another to be drawn over."""
    return Line(outline(points, scheme), GREY, name, width=4, opacity=0.5)


def centred(points: np.ndarray) -> np.ndarray:
    """A face (L, D) with the middle of its bounding box in the middle of a `face_panel`."""
    return points - (np.nanmin(points, axis=0) + np.nanmax(points, axis=0)) / 2 + _MIDDLE[: points.shape[1]]


def warp_panel(title: str, spline: ThinPlateSpline, points: np.ndarray, affine: bool, handles: bool = False) -> Panel:
    """The grid under the warp to `points` (10, 2), with or without its `affine` part."""
    lines, pins = (
        spline.warp(points[None], query, affine)[0] for query in (grid_lines(spline.neutral), spline.neutral)
    )
    marks = Line(polyline(lines), GREY, width=1), Dots(pins.T, BLUE, radius=6 if handles else 3.5, handles=handles)
    return face_panel(title, *marks)
