"""Average each face over time."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from ..landmarks import Faces
from .columns import is_measured, names_in, own_columns
from .people import tracks

MAX_SMOOTHING = 301  # frames
_MAX_FACES = 100  # in a frame
_MAX_TURN = 25  # degrees from one frame to the next; more is a cut to another picture


def smooth(chunks: Iterable[Faces], window: int, person: str | None) -> Iterator[Faces]:
    """Average each frontal face with the same face's in the `window` frames centred on it."""
    before: list[Faces] = []
    chunks = Faces.in_chunks(chunks, window // 2 * _MAX_FACES)  # so that no window reaches past the next chunk
    for faces, after in pairwise(chain(chunks, [None])):
        assert faces is not None
        around = Faces.concat([*before, faces, *([after] if after else [])])
        start = sum(len(other) for other in before)
        yield replace(faces, frontal=_moving_average(around, window // 2, person)[start : start + len(faces)].copy())
        before = [faces]


def _moving_average(faces: Faces, reach: int, person: str | None) -> np.ndarray:
    keys, frontal = tracks(faces), faces.normalised().copy()
    was_seen = ~faces.hidden[..., None]
    if person is not None:
        keys[person] = names_in(faces, person)
    if "input" in own_columns(faces):  # py-feat's name for the file that a row came from
        keys["input"] = names_in(faces, "input")
    usable = keys[is_measured(faces) & faces.labels["frame"].notna().to_numpy()]
    for rows in usable.groupby(list(keys)).groups.values():
        frame = faces.labels["frame"][rows].to_numpy(dtype=np.int64)
        clock = np.cumsum(np.r_[0, np.where(_cuts(faces, rows, frame), reach + 1, np.diff(frame))])
        low, high = np.searchsorted(clock, clock - reach), np.searchsorted(clock, clock + reach, "right")
        seen = was_seen[rows]  # a point that was only filled in takes no part
        total, count = (np.cumulative_sum(each, axis=0, include_initial=True) for each in (frontal[rows] * seen, seen))
        frontal[rows] = np.where(seen, (total[high] - total[low]) / (count[high] - count[low]).clip(1), frontal[rows])
    return frontal


def _cuts(faces: Faces, rows: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """Where a row does not follow on from the last: an id can pass to another person, and the clock can restart."""
    seen, pose = faces.points[rows], faces.labels.loc[rows, ["pan_deg", "tilt_deg"]].to_numpy()
    centre, size = np.nanmean(seen, axis=1), np.linalg.norm(np.nanstd(seen, axis=1), axis=1)
    jumped = np.linalg.norm(np.diff(centre, axis=0), axis=1) > size[1:]
    turned = np.linalg.norm(np.diff(pose, axis=0), axis=1) > _MAX_TURN
    return jumped | turned | (np.diff(frame) <= 0) | (np.diff(faces.label("time")[rows]) < 0)
