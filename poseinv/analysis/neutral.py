"""Each person's own neutral face, as a reference for their expressions."""

from collections.abc import Hashable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from ..files import PathLike
from ..normalize import ContinuousNormalizer
from ..readers import Options, blame
from .frontalise import Part, frontalise
from .inputs import faces_in

FIRST = "first"


class NeutralFaces:
    """Who each row is of, and the mean of that person's neutral frontal faces.

    `neutral` is "first" (each person's first good row), "COLUMN=VALUE" (the rows that match), or a file of
    neutral faces. A person is a value of the `person` column; without one, a face id in a source.
    """

    def __init__(
        self, neutral: PathLike, person: str | None, normalizer: ContinuousNormalizer, options: Options
    ) -> None:
        self._rule, self._person = str(neutral), person
        self._sums: dict[Hashable, tuple[np.ndarray, int]] = {}
        self.file = Path(neutral) if self._rule != FIRST and (Path(neutral).exists() or "=" not in self._rule) else None
        if self.file:
            with blame(self.file):
                parts = [frontalise(faces, normalizer) for faces in faces_in(self.file, options)]
                if person is None and any((part.table["face_id"] > 0).any() for part in parts):
                    raise ValueError("it shows several faces; give a neutral reference with one.")
                if not any(part.ok.any() for part in parts):
                    raise ValueError("it has no usable face; give a clear, near-frontal neutral one.")
            for part in parts:
                self._add(part, part.ok)

    def learn(self, parts: Iterable[Part]) -> None:
        """Find the neutral rows among the inputs themselves, unless a file gave them."""
        column, _, value = self._rule.partition("=")
        for part in [] if self.file else parts:
            chosen = True if self._rule == FIRST else _text(part, column).str.lower() == value.lower()
            self._add(part, part.ok & np.asarray(chosen, dtype=bool))

    def _people(self, part: Part) -> list[Hashable]:
        if self._person is not None:
            return _text(part, self._person).tolist()
        return (
            [None] * len(part.table) if self.file else list(zip(part.table["source"], part.table["face_id"].fillna(-1)))
        )

    def _add(self, part: Part, rows: np.ndarray) -> None:
        people = self._people(part)
        for row in np.flatnonzero(rows):
            total, count = self._sums.get(people[row], (np.zeros(1), 0))
            if people[row] != "" and not (count and self._rule == FIRST):
                self._sums[people[row]] = total + part.frontal[row], count + 1

    def of(self, part: Part) -> np.ndarray:
        """For each row, its person's neutral face (n, L, 2), or NaN if they have none."""
        people, unknown = self._people(part), (np.full(part.frontal.shape[1:], np.nan), 1)
        means = {person: np.divide(*self._sums.get(person, unknown)) for person in set(people)}
        return np.array([means[person] for person in people])


def _text(part: Part, column: str) -> pd.Series:
    return part.column(column).astype("string").fillna("")
