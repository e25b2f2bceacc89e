"""The first pass over many photos or .pts files at once. One by one, most of their time goes on tiny tables."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..landmarks import Faces
from ..landmarks.status import UPSIDE_DOWN
from ..readers import Kind, Recording
from .columns import RECORDING
from .first_pass import Outcome, Settings, first_pass
from .frontalise import frontalise
from .inputs import faces_in, kind


def is_plain_still(recording: Recording, its_kind: Kind | None, settings: Settings) -> bool:
    """Whether nothing is to be done with this file but to read it and take the pose out."""
    is_plain = recording == Recording(recording.source) and settings.window == 1 and not settings.neutral
    return is_plain and its_kind in (Kind.PHOTO, Kind.PTS)


def first_pass_of_stills(
    recordings: Mapping[int, Recording], settings: Settings, spool: Path | None
) -> dict[int, Outcome]:
    """As `first_pass` on each of some plain stills of one kind. The first outcome holds the rows of all."""
    is_photo = kind(next(iter(recordings.values())).source) is Kind.PHOTO
    with suppress(ValueError, OSError, ImportError):
        seen = [list(faces_in([recording], settings.options)) for recording in recordings.values()]
        faces = frontalise(Faces.concat(chunk for chunks in seen for chunk in chunks), settings.model)
        if is_photo or UPSIDE_DOWN not in faces.label("status"):
            counts = [sum(map(len, chunks)) for chunks in seen]
            faces = replace(faces, labels=faces.labels.assign(**{RECORDING: np.repeat(list(recordings), counts)}))
            return _outcomes(recordings, faces, is_photo, spool)
    # Something is amiss, and `first_pass` knows how to say what.
    return {at: first_pass({at: each}, settings, spool, progress=False)[at] for at, each in recordings.items()}


def _outcomes(
    recordings: Mapping[int, Recording], faces: Faces, is_photo: bool, spool: Path | None
) -> dict[int, Outcome]:
    outcomes = {number: Outcome(recording, has_clock=not is_photo) for number, recording in recordings.items()}
    first = min(outcomes)
    outcomes[first].keep(faces, spool and spool / f"{first}.0")
    for number, n_rows in faces.labels[RECORDING].value_counts().items():
        outcomes[number].n_rows = n_rows
    return outcomes
