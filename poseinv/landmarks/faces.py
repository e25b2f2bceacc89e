"""Landmarks together with their labels."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .schemes import IBUG68, Scheme, SchemeLike, get_scheme

EXPRESSIONS = ("neutral", "angry", "disgust", "fear", "happy", "sad", "surprise")


@dataclass(frozen=True, eq=False, repr=False)
class Faces:
    """`points` (n, L, 2 or 3) with y up, a table with one row of `labels` per face, and their `scheme`."""

    points: np.ndarray
    labels: pd.DataFrame
    scheme: Scheme = IBUG68

    def __post_init__(self) -> None:
        points = np.asarray(self.points, dtype=np.float64).view()
        points.flags.writeable = False
        object.__setattr__(self, "points", points)
        object.__setattr__(self, "labels", self.labels.reset_index(drop=True))
        object.__setattr__(self, "scheme", get_scheme(self.scheme))
        if points.shape[:-1] != (len(self.labels), self.scheme.size) or points.shape[-1] not in (2, 3):
            raise ValueError(
                f"points has shape {points.shape}; {len(self.labels)} rows of labels in scheme "
                f"{self.scheme.name!r} need ({len(self.labels)}, {self.scheme.size}, 2 or 3)."
            )

    def __len__(self) -> int:
        return len(self.points)

    def __repr__(self) -> str:
        return f"Faces({self.points.shape}, {self.scheme.name!r}, labels={list(self.labels)})"

    def __getitem__(self, rows: np.ndarray | slice | list[int]) -> "Faces":
        """The faces at `rows`: a mask, a list of positions or a slice."""
        positions = np.arange(len(self))[rows]
        return Faces(self.points[positions], self.labels.iloc[positions], self.scheme)

    def label(self, name: str) -> np.ndarray:
        """One column of the labels."""
        if name not in self.labels:
            raise ValueError(f"The faces have no {name!r} column; add one, or name one of {list(self.labels)}.")
        return self.labels[name].to_numpy()

    def query(self, expression: str) -> "Faces":
        """The faces whose labels satisfy a pandas query, such as "subject < 40"."""
        return self[self.labels.eval(expression, level=1).to_numpy()]

    def peak(self, expression: str) -> "Faces":
        """The first subject's most intense face with `expression`."""
        found = self[(self.label("subject") == self.label("subject")[0]) & (self.label("expression") == expression)]
        if not len(found):
            raise ValueError(f"The first subject has no {expression!r} face; choose an expression that they show.")
        return found[[int(found.label("intensity").argmax())]]

    def select(self, scheme: SchemeLike) -> "Faces":
        """The same faces with only the points of a smaller `scheme`."""
        return Faces(self.scheme.take(self.points, scheme), self.labels, get_scheme(scheme))

    def widen(self) -> "Faces":
        """The same faces as 68 points, with NaN for those that the scheme lacks."""
        if self.scheme == IBUG68:
            return self
        points = np.full((len(self), 68, self.points.shape[-1]), np.nan)
        points[:, list(self.scheme.ibug)] = self.points
        return Faces(points, self.labels)

    @staticmethod
    def concat(parts: Iterable["Faces"]) -> "Faces":
        """Join sets of faces. Sets in different schemes are widened to 68 points first."""
        sets = list(parts)
        if len({part.scheme for part in sets}) > 1:
            sets = [part.widen() for part in sets]
        labels = pd.concat([part.labels for part in sets])
        return Faces(np.concatenate([part.points for part in sets]), labels, sets[0].scheme)
