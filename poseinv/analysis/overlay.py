"""A copy of a video, with the results drawn on it."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import pandas as pd

from ..readers import OVERLAY_TAG
from ..video.decode import Frame
from ..video.drawing import draw
from ..video.encode import write_frames
from ..video.frames import Footage
from .run import Analysis


def write_overlay(analysis: Analysis, video: Path, path: Path) -> None:
    """Copy `video`, the one input of `analysis`, to `path`: without its sound, and with each face marked."""
    spline = analysis.model.spline()
    rows = (
        (row, points)
        for faces, table in analysis.tables()
        for row, points in zip(table[["frame", "face_id", "status", "expression"]].itertuples(), faces.widen().pixels)
    )

    def marked_frames() -> Iterator[Frame]:
        for (_, in_frame), frame in zip(groupby(rows, key=lambda pair: pair[0].frame), Footage(video)):
            image = frame.image
            for row, points in in_frame:
                image = draw(
                    image, points, row.status if pd.isna(row.expression) else f"{row.face_id}: {row.expression}", spline
                )
            if frame.has_picture:
                yield frame._replace(image=image)

    write_frames(marked_frames(), path, OVERLAY_TAG)
