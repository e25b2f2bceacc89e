"""The first, heavy pass: read one source, and take the pose out of every face."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..landmarks import IBUG68, Faces
from ..normalize import OK, ContinuousNormalizer
from ..readers import NOT_AVAILABLE, ROW_COLUMNS

POSE_COLUMNS = ("pan_deg", "tilt_deg", "roll_deg")
QUALITY_COLUMNS = ("uncertainty_mm", "noise_mm", "points_ignored")


class Part(NamedTuple):
    """A chunk of rows. `frontal` (n, L, 2) is NaN wherever the status is not "ok"."""

    table: pd.DataFrame  # ROW_COLUMNS, POSE_COLUMNS and QUALITY_COLUMNS
    own: pd.DataFrame  # the user's columns
    frontal: np.ndarray
    seen: np.ndarray  # (n, L, 2): the input, in pixels with y up

    @property
    def ok(self) -> np.ndarray:
        return (self.table["status"] == OK).to_numpy()

    @staticmethod
    def concat(parts: list["Part"]) -> "Part":
        tables, own, frontal, seen = zip(*parts)
        return Part(
            pd.concat(tables, ignore_index=True),
            pd.concat(own, ignore_index=True),
            np.concatenate(frontal),
            np.concatenate(seen),
        )

    def refusing(self, rows: np.ndarray, status: str) -> "Part":
        """The same chunk, with `status` and no numbers in the masked `rows`."""
        table = self.table.copy()
        table.loc[rows, "status"], table.loc[rows, [*POSE_COLUMNS, *QUALITY_COLUMNS]] = status, np.nan
        return self._replace(table=table, frontal=np.where(rows[:, None, None], np.nan, self.frontal))

    def column(self, name: str) -> pd.Series:
        """One of the user's columns in any letter case, or else one of ours."""
        for table in self.own, self.table:
            for candidate in name, f"input_{name}":
                for column in sorted(table, key=lambda column: column != candidate):
                    if column.lower() == candidate.lower():
                        return table[column]
        source = self.table["source"].iloc[0]
        raise ValueError(f"{source}: it has no column {name!r}; add one, or name one of {[*self.own, 'source']}.")

    def names(self, column: str) -> pd.Series:
        """A column of names or labels in lower case, as people mix the cases, with "" where there is none."""
        folded = self.column(column).astype("string").fillna("").str.strip().str.casefold()
        return folded.mask(folded.isin(NOT_AVAILABLE), "")


def frontalise(faces: Faces, normalizer: ContinuousNormalizer) -> Part:
    """Normalise one chunk. Points that the file's scheme lacks count as hidden."""
    seen = IBUG68.take(faces.widen().points, normalizer.scheme_)
    found = normalizer.infer(seen)
    status = np.where(faces.labels["status"] == OK, found.status, faces.labels["status"])
    numbers = np.column_stack([found.pose, found.roll, found.uncertainty, found.noise, found.ignored.sum(axis=1)])
    numbers[status != OK] = found.frontal[status != OK] = np.nan
    table = (
        faces.labels[list(ROW_COLUMNS)]
        .assign(status=status)
        .join(pd.DataFrame(numbers, columns=[*POSE_COLUMNS, *QUALITY_COLUMNS]))
    )
    return Part(table, faces.labels.drop(columns=list(ROW_COLUMNS)), found.frontal, seen.astype(np.float32))
