"""Blinks and smiles, from the movements in a table of `analyze`. docs/formats.md has the rules in words."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from ..readers import rename_clashes
from .columns import RECORDING, shared_cells
from .timeline import Track, position, takes, tracks

BLINK_DEPTH = 0.35  # the share of its opening that an eye loses in a blink,
BLINK_SECONDS = 0.5  # for at most this long
SMILE_RISE, SMILE_SECONDS = 0.15, 0.3  # how far p_happy is above its resting level, and for at least how long
SMILE_RISE_FROM_BASELINE = 0.35  # against a person's own neutral face, the classifier is bolder
_EDGE = 0.15  # an event starts and ends at this share of its size
_EACH_EYE = 0.4  # of the blink's size; in a wink, one eye closes by less
_SYLLABLE = 0.3  # seconds; what the mouth does for less than half of this is speech
_RESTING_SHARE = 0.2  # a face rests for at least this share of a recording,
_MAX_RESTING = 0.45  # unless p_happy is above this even then
_MIN_RATE = 9.5  # rows a second; with fewer, blinks fall between them
COLUMNS = ["source", "face_id", "event", "start", "peak", "end", "size_mm", "start_frame", "peak_frame", "end_frame"]


class Event(NamedTuple):
    """Its kind, its first, fullest and last row in a track, and its size in mm."""

    kind: str
    start: int
    peak: int
    end: int
    size: float


def find_events(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each blink and smile in a `table` from `analyze`, with the columns that its recording shares.

    `start`, `peak` and `end` are seconds, where the recording has them. No event spans a gap.
    """
    if missing := {RECORDING, "mouth_width_mm", "poseinv_version", "poseinv_options"} - set(table):
        raise ValueError(f"The table lacks {sorted(missing)}; give the whole table that analyze returned.")
    if table["poseinv_options"].astype(str).str.contains(r"\bsmooth: (?!1\b)").any():
        raise ValueError("Smoothing wipes out blinks; find events in a run without --smooth.")
    own, parts = table.columns[table.columns.get_loc("poseinv_version") :], [no_events()]
    for number, rows in table.groupby(RECORDING, sort=False):
        if number not in table.attrs.get("stills", ()):
            parts.append(with_columns(events_of(rows), shared_cells(rows[own])))
    return pd.concat(parts, ignore_index=True)


def no_events() -> pd.DataFrame:
    kinds = ["string", "Int64", "string", *[float] * 4, *["Int64"] * 4]
    return pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in zip([*COLUMNS, RECORDING], kinds)})


def with_columns(events: pd.DataFrame, columns: dict[str, str]) -> pd.DataFrame:
    shared = pd.DataFrame(dict(zip(rename_clashes(columns, events), columns.values())), events.index, dtype="string")
    return pd.concat([events, shared], axis=1)


def events_of(rows: pd.DataFrame) -> pd.DataFrame:
    """The events of one recording's rows, in order of face and time."""
    found = []
    for track in (track for take in takes(rows) for track in tracks(take)):
        times = track.x if track.is_timed else np.full(len(track.x), np.nan)
        frames, (source, number) = position(track.rows, False), track.rows[["source", RECORDING]].iloc[0]
        for kind, *places, size in events_in(track):
            found.append((source, track.face_id, kind, *times[places], size, *frames[places], number))
    kinds = no_events().dtypes.to_dict() | {"face_id": rows["face_id"].dtype}
    return pd.DataFrame(found, columns=list(kinds)).astype(kinds)


def events_in(track: Track) -> list[Event]:
    return sorted([*_blinks(track), *_smiles(track)], key=lambda event: event.start) if len(track.x) > 2 else []


def _blinks(track: Track) -> Iterator[Event]:
    eyes = track.rows[["eye_opening_left_mm", "eye_opening_right_mm"]]
    left_eye, right_eye = eyes.to_numpy(dtype=float).T
    eyes = np.column_stack([np.where(np.isnan(a), b, a) for a, b in ((left_eye, right_eye), (right_eye, left_eye))])
    longest = BLINK_SECONDS * track.rate
    for run in track.runs(np.isfinite(eyes[:, 0])) if track.rate >= _MIN_RATE else ():
        opening, last_end = eyes[run].mean(axis=1), -1
        with warnings.catch_warnings(action="ignore"):  # of eyes that stay shut, which are no blink
            peaks, shape = scipy.signal.find_peaks(
                -opening, prominence=1, wlen=2 * longest, width=(0, longest), rel_height=1 - _EDGE
            )
        for peak, size, left, right in zip(peaks, shape["prominences"], shape["left_ips"], shape["right_ips"]):
            closing = eyes[run][[int(left), int(np.ceil(right))]].mean(axis=0) - eyes[run][peak]
            if size > BLINK_DEPTH * (opening[peak] + size) and closing.min() > _EACH_EYE * size and peak > last_end:
                start, last_end = min(int(np.ceil(left)), peak), max(int(right), peak)
                yield Event("blink", run.start + start, run.start + peak, run.start + last_end, size)


def _smiles(track: Track) -> Iterator[Event]:
    """The classifier has learnt to tell a smile from speech, which no one distance does."""
    if "p_happy" not in track.rows or track.rows["p_happy"].isna().all():
        return
    chance, width = track.rows[["p_happy", "mouth_width_mm"]].to_numpy(dtype=float).T
    steady, odd_window = np.full(len(chance), np.nan), round(_SYLLABLE * track.rate) // 2 * 2 + 1
    for run in track.runs(np.isfinite(chance)):
        steady[run] = scipy.ndimage.median_filter(chance[run], odd_window, mode="nearest")
    resting = np.nanquantile(steady, _RESTING_SHARE)
    lift = steady - min(resting, _MAX_RESTING)
    resting_width = pd.Series(width[steady <= resting]).median()
    rise = SMILE_RISE_FROM_BASELINE if "mouth_width_change_mm" in track.rows else SMILE_RISE
    for run in track.runs(lift > rise / 2):
        if (lift[run] > rise).sum() >= max(SMILE_SECONDS * track.rate, 2):
            inside = run.start + np.flatnonzero(lift[run] > _EDGE * lift[run].max())
            peak = inside[np.nan_to_num(width[inside]).argmax()]
            yield Event("smile", inside[0], peak, inside[-1], width[peak] - resting_width)
