"""One video of all the photos and videos that were analysed, with the results drawn on it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from ..readers import OVERLAY_TAG
from ..video.decode import Frame
from ..video.drawing import draw_face, write
from ..video.encode import write_frames
from .replay import replay
from .run import Analysis

_PHOTO_SECONDS, _BETWEEN = 1.0, 1 / 30
_SMALLEST, _LARGEST = 640, 1920  # pixels along the longer side, where recordings of any size share one video


def write_overlay(analysis: Analysis, path: Path) -> None:
    """Write the recordings one after another, without sound. A single video keeps its size and its times."""
    write_frames(_marked_frames(analysis), path, OVERLAY_TAG)


def _marked_frames(analysis: Analysis) -> Iterator[Frame]:
    spline, is_alone = analysis.model.spline(), len(analysis.outcomes) == 1 and analysis.n_rows > 1
    size, playing, offset, free_from = None, None, 0.0, 0.0
    for number, frame, marks in replay(analysis, lambda *_: True):
        picture, recording = Image.fromarray(frame.image), analysis.outcomes[number].recording
        if size is None:
            zoom = 1 if is_alone else np.clip(max(picture.size), _SMALLEST, _LARGEST) / max(picture.size)
            size = round(picture.width * zoom), round(picture.height * zoom)
        zoom = min(np.divide(size, picture.size))
        picture = ImageOps.pad(picture, size, centering=(0, 0))
        for mark in marks:
            draw_face(picture, (mark.points + 0.5) * zoom - 0.5, f"{mark.caption}\n{mark.pose}".strip(), spline)
        name = "" if is_alone else f"{number}: {Path(str(recording.source)).name}, "
        write(picture, f"{name}frame {marks[0].frame}", (0, picture.height))
        if number != playing and (recording.is_excerpt or not is_alone):
            playing, offset = number, free_from - np.nan_to_num(frame.time)
        is_photo = not analysis.outcomes[number].has_clock
        time = free_from if np.isnan(frame.time) else offset + frame.time
        free_from = time + (_PHOTO_SECONDS if is_photo else _BETWEEN)
        yield Frame(np.asarray(picture), time)
        if is_photo:  # so that a player holds it, also at the end
            yield Frame(np.asarray(picture), free_from - _BETWEEN)
