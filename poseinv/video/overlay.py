"""Draw points, warp grid and label over a video."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..expression import ThinPlateSpline
from ..expression.spline import grid_lines
from .frames import Footage
from .opencv import cv2

_POINT, _GRID, _TEXT = (240, 228, 66), (86, 180, 233), (255, 255, 255)
_SUBPIXEL = 4  # bits


class Mark(NamedTuple):
    """One face in one frame: all its `points`, the `ten` of the spline (pixels, y down; NaN if none), and a `label`."""

    frame: int
    points: np.ndarray
    ten: np.ndarray
    label: str


def draw(image: np.ndarray, mark: Mark, spline: ThinPlateSpline) -> None:
    """Draw on an RGB `image`, in place. The grid is the warp from the spline's neutral face to this one."""
    scale, corner = max(image.shape[0] / 540, 0.5), (8, 24)
    if np.isfinite(mark.ten).all():
        lines = spline.warp(mark.ten[None], grid_lines(spline.neutral))[0]
        gridded = image.copy()
        cv2.polylines(gridded, list(_fixed(lines)), False, _GRID, round(scale + 0.2), cv2.LINE_AA, _SUBPIXEL)
        cv2.addWeighted(image, 0.5, gridded, 0.5, 0, dst=image)
        corner = max(int(lines[..., 0].min()), 0), max(int(lines[..., 1].min()) - 6, 24)
    for x, y in _fixed(mark.points[np.isfinite(mark.points).all(axis=1)]).tolist():
        cv2.circle(image, (x, y), round(1.8 * scale * 2**_SUBPIXEL), _POINT, -1, cv2.LINE_AA, _SUBPIXEL)
    (width, height), below = cv2.getTextSize(mark.label, cv2.FONT_HERSHEY_SIMPLEX, 0.8 * scale, 1)
    cv2.rectangle(
        image, (corner[0] - 2, corner[1] - height - 2), (corner[0] + width + 2, corner[1] + below), (0, 0, 0), -1
    )
    cv2.putText(image, mark.label, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.8 * scale, _TEXT, 1, cv2.LINE_AA)


def write_video(frames: Iterable[np.ndarray], path: Path, fps: float) -> None:
    """Encode RGB `frames` as MPEG-4."""
    writer = None
    try:
        for image in frames:
            writer = writer or cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), fps, image.shape[1::-1])
            if not writer.isOpened():
                raise ValueError(f"{path.name}: a video cannot be written under this name; end it with .mp4.")
            writer.write(cv2.cvtColor(image, cv2.COLOR_RGB2BGR))
    finally:
        if writer:
            writer.release()


def write_overlay(video: Path, marks: Iterable[Mark], spline: ThinPlateSpline, path: Path) -> None:
    """Copy `video` to `path`, without its sound, with `marks` drawn on it. They cover every frame, in order."""
    footage = Footage(video)
    next(iter(footage))  # reads the frame rate

    def drawn(image: np.ndarray, in_frame: Iterable[Mark]) -> np.ndarray:
        for mark in in_frame:
            draw(image, mark, spline)
        return image

    by_frame = zip(groupby(marks, key=lambda mark: mark.frame), footage)
    write_video((drawn(frame.image, group) for (_, group), frame in by_frame), path, footage.fps)


def _fixed(points: np.ndarray) -> np.ndarray:
    return np.round(points * 2**_SUBPIXEL).astype(np.int32)
