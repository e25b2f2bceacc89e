"""Average each face over time."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

import numpy as np

from .frontalise import Part
from .people import tracks

MAX_SMOOTHING = 301  # frames
_MAX_TURN = 25  # degrees from one frame to the next; more is a cut to another picture


def smooth(parts: Iterable[Part], window: int, person: str | None) -> Iterator[Part]:
    """Average each frontal face with the same face's in the `window` frames centred on it."""
    before: list[Part] = []
    for part, after in pairwise(chain(parts, [None])):
        assert part is not None
        around = Part.concat([*before, part, *([after] if after else [])])
        start = sum(len(other.table) for other in before)
        yield part._replace(
            frontal=_moving_average(around, window // 2, person)[start : start + len(part.table)].copy()
        )
        before = [part]


def _moving_average(part: Part, reach: int, person: str | None) -> np.ndarray:
    keys, frontal = tracks(part), part.frontal
    if person is not None:
        keys[person] = part.names(person)
    if "input" in part.own:  # py-feat's name for the file that a row came from
        keys["input"] = part.names("input")
    usable = keys[part.ok & part.table["frame"].notna().to_numpy()]
    for rows in usable.groupby(list(keys)).groups.values():
        frame = part.table["frame"][rows].to_numpy(dtype=np.int64)
        clock = np.cumsum(np.r_[0, np.where(_cuts(part, rows, frame), reach + 1, np.diff(frame))])
        low, high = np.searchsorted(clock, clock - reach), np.searchsorted(clock, clock + reach, "right")
        total = np.cumulative_sum(frontal[rows], axis=0, include_initial=True)
        frontal[rows] = (total[high] - total[low]) / (high - low)[:, None, None]
    return frontal


def _cuts(part: Part, rows: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """Where a row does not follow on from the last: an id can pass to another person, and frames can start again."""
    seen, pose = part.seen[rows], part.table.loc[rows, ["pan_deg", "tilt_deg"]].to_numpy()
    centre, size = np.nanmean(seen, axis=1), np.linalg.norm(np.nanstd(seen, axis=1), axis=1)
    jumped = np.linalg.norm(np.diff(centre, axis=0), axis=1) > size[1:]
    turned = np.linalg.norm(np.diff(pose, axis=0), axis=1) > _MAX_TURN
    return jumped | turned | (np.diff(frame) <= 0)
