"""Each person's own neutral face, as a reference for their expressions."""

from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from ..errors import blame
from ..files import PathLike, as_path
from ..landmarks import Faces
from ..readers import Options
from .columns import is_ok, text_in, varying_columns
from .frontalise import frontalise
from .inputs import faces_in
from .model import Model
from .people import may_be_several, people, person_columns

FIRST = "first"


class NeutralFaces:
    """Who each row is of, and the mean of that person's neutral frontal faces.

    `neutral` is "first" (each person's first good row), "COLUMN=VALUE" (the rows that match), or a file of
    neutral faces. A person is a value of the `person` column; without one, see `people`.
    """

    def __init__(self, neutral: PathLike, person: str | None, model: Model, options: Options) -> None:
        self._rule, self._person = str(neutral), person
        self._sums: dict[Hashable, tuple[np.ndarray, int]] = {}
        is_file = self._rule != FIRST and ("=" not in self._rule or as_path(neutral).exists())
        self.file = as_path(neutral) if is_file else None
        self._column, _, self._value = self._rule.partition("=")
        if self.file:
            with blame(self.file):
                faces = Faces.concat([frontalise(chunk, model) for chunk in faces_in(self.file, options)])
                if not is_ok(faces).any():
                    raise ValueError("it has no usable face; give a clear, near-frontal neutral one.")
                if person is None and len({who for who, ok in zip(people(faces, None), is_ok(faces)) if ok}) > 1:
                    raise ValueError(
                        "it shows several people; give a reference with one, or say who is who with --person."
                    )
            self._add(faces, is_ok(faces))

    def check(self, faces: Faces, is_stills: bool) -> None:
        """Refuse rows that may be of several people, when nothing says which."""
        if self._person is not None:
            return
        if self.file:
            if several := set(person_columns(faces)) & set(varying_columns(faces)):
                raise ValueError(f"it has several people, and one neutral face; give --person {min(several)}.")
            return
        if may_be_several(faces, is_stills, ignoring=self._column):
            raise ValueError(
                "its rows may be of several people, whom --neutral would mix; name the column that says who is who "
                "with --person, or give --person source if they are all of one person."
            )

    def learn(self, chunks: Iterable[Faces]) -> None:
        """Find the neutral rows among the inputs themselves, unless a file gave them."""
        if self._rule == FIRST:
            self._learn_first(chunks)
        elif not self.file:
            self._learn_matching(chunks)

    def _learn_first(self, chunks: Iterable[Faces]) -> None:
        rows = Counter[Hashable]()
        for faces in chunks:
            self._add(faces, is_ok(faces))
            rows.update(who for who, ok in zip(self._people(faces), is_ok(faces)) if ok)
        # A person's only picture would be measured against itself, and always be neutral.
        self._sums = {who: total for who, total in self._sums.items() if rows[who] > 1}
        if rows and not self._sums:
            raise ValueError(
                "--neutral first finds nobody with more than one face, so each would be its own reference; give a "
                "neutral photo with --neutral FILE, name the people with --person, or leave --neutral out."
            )

    def _learn_matching(self, chunks: Iterable[Faces]) -> None:
        values: set[str] = set()
        for faces in chunks:
            names, wanted = text_in(faces, self._column), self._value.strip().casefold()
            values |= set(names.unique()[:8])
            as_number = pd.to_numeric(names, errors="coerce") == pd.to_numeric(wanted, errors="coerce")  # 0 and 0.0
            self._add(
                faces, is_ok(faces) & ((names.str.casefold() == wanted) | as_number.fillna(False)).to_numpy(dtype=bool)
            )
        if values and not self._sums:
            raise ValueError(
                f"--neutral {self._rule} matches no usable row; give a value such as {sorted(values)[:8]}."
            )

    def summary(self) -> str:
        """Says how many references there are, so that people who were taken for one can be noticed."""
        n_people, n_rows = len(self._sums), sum(count for _, count in self._sums.values())
        return f"{n_rows} row(s), taken to be of {n_people} {'person' if n_people == 1 else 'people'}"

    def _people(self, faces: Faces) -> list[Hashable]:
        return [None] * len(faces) if self.file and self._person is None else people(faces, self._person)

    def _add(self, faces: Faces, rows: np.ndarray) -> None:
        who = self._people(faces)
        for row in np.flatnonzero(rows):
            total, count = self._sums.get(who[row], (np.zeros(1), 0))
            if who[row] != "" and not (count and self._rule == FIRST):
                self._sums[who[row]] = total + faces.normalised()[row], count + 1

    def of(self, faces: Faces) -> np.ndarray:
        """For each row, its person's neutral face (n, L, 2), or NaN if they have none."""
        who, unknown = self._people(faces), (np.full(faces.normalised().shape[1:], np.nan), 1)
        means = {person: np.divide(*self._sums.get(person, unknown)) for person in set(who)}
        return np.array([means[person] for person in who])
