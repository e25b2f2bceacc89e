"""Read photos and videos again, beside what was found in them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..video.decode import Frame
from ..video.frames import Footage
from .columns import POSE_COLUMNS, RECORDING
from .run import Analysis


class Mark(NamedTuple):
    """One row of the results, to be drawn."""

    recording: int
    frame: int
    points: np.ndarray  # (68, 2) pixels, with y down
    caption: str
    pose: str


def replay(analysis: Analysis, is_wanted: Callable[[int, int], bool]) -> Iterator[tuple[int, Frame, list[Mark]]]:
    """Each recording's number with each of its frames that `is_wanted(number, frame)`, and that frame's marks."""
    playing, at = None, 0
    frames: Iterator[tuple[int, Frame]] = iter(())
    for (number, wanted), group in groupby(_marks(analysis), key=lambda mark: mark[:2]):
        marks, source = list(group), analysis.outcomes[number].recording.source
        if not (isinstance(source, Path) and source in analysis.footage and is_wanted(number, wanted)):
            continue
        if source != playing or wanted <= at:  # the trials of one video go on from each other
            playing, frames = source, enumerate(Footage(source))
        with suppress(ValueError):  # damage has been reported already
            for at, frame in frames:
                if at == wanted:
                    if frame.has_picture:
                        yield number, frame, marks
                    break


def _marks(analysis: Analysis) -> Iterator[Mark]:
    for faces, table in analysis.tables():
        rows = table[[RECORDING, "frame", "face_id", "status", "expression", *POSE_COLUMNS]].dropna(subset="frame")
        for points, (number, frame, face_id, status, label, *angles) in zip(
            faces.pixels[rows.index], rows.itertuples(False)
        ):
            caption = ("" if pd.isna(face_id) else f"id {face_id}: ") + (status if pd.isna(label) else label)
            pose = "" if np.isnan(angles[0]) else "pan {:z.0f}° tilt {:z.0f}° roll {:z.0f}°".format(*angles)
            yield Mark(number, frame, points, caption, pose)
