"""Contact sheets: some frames of each photo or video with their points drawn, to check the tracking by eye."""

from base64 import b64encode
from collections import defaultdict
from html import escape
from io import BytesIO

import numpy as np
from PIL import Image

from ...video.drawing import draw_points
from ..replay import Mark, replay
from ..run import Analysis

_PER_RECORDING, _SIDE = 12, 144


def contact_sheets(analysis: Analysis) -> dict[int, str]:
    """HTML for each recording that has pictures, by its number."""
    chosen = {}
    for number, rows in analysis.by_recording():
        frames = rows["frame"].dropna().unique().to_numpy(dtype=int)
        chosen[number] = (
            set(frames[np.linspace(0, len(frames) - 1, _PER_RECORDING).round().astype(int)]) if len(frames) else set()
        )
    sheets = defaultdict[int, str](str)
    for number, frame, marks in replay(analysis, lambda number, frame: frame in chosen[number]):
        sheets[number] += "".join(_thumbnail(frame.image, mark) for mark in marks)
    return sheets


def _thumbnail(image: np.ndarray, mark: Mark) -> str:
    """The face, or the whole frame where there is none."""
    picture, points = Image.fromarray(image), mark.points[np.isfinite(mark.points).all(axis=1)]
    low, high = (points.min(axis=0), points.max(axis=0)) if len(points) else (np.zeros(2), np.array(picture.size))
    side = int(max((high - low).max() * (1.5 if len(points) else 1), 8))
    corner = np.round((low + high - side) / 2)
    small = picture.crop((*corner, *corner + side)).resize((2 * _SIDE,) * 2)
    draw_points(small, (points + 0.5 - corner) * 2 * _SIDE / side - 0.5, np.empty((0, 0, 2)), 1.1)
    small.save(jpeg := BytesIO(), "JPEG", quality=75)
    caption = escape(f"frame {mark.frame}, {mark.caption}")
    source = f"data:image/jpeg;base64,{b64encode(jpeg.getvalue()).decode()}"
    return f'<figure><img alt="{caption}" src="{source}"><figcaption>{caption}</figcaption></figure>'
