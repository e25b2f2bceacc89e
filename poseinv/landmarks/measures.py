"""Numbers read off faces: the error measure, and the distances that analysts track."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .geometry import align_similarity, level
from .schemes import SchemeLike, get_scheme

_X, _Y = 0, 1


class Measure(NamedTuple):
    """The mean distance along one `axis`, from the iBUG points `start` to their partners in `end`."""

    name: str
    start: tuple[int, ...]
    end: tuple[int, ...]
    axis: int

    @property
    def column(self) -> str:
        """Its column in the output of `analyze`."""
        return f"{self.name}_mm"

    @property
    def title(self) -> str:
        return f"{self.name.replace('_', ' ')} (mm)"


# The output's columns, the leakage tables and figures, and the report all follow this table.
MEASURES = {
    entry.name: entry
    for entry in (
        Measure("brow_height", start=(36, 39, 42, 45), end=(19, 21, 22, 24), axis=_Y),
        Measure("eye_opening", start=(41, 40, 47, 46), end=(37, 38, 43, 44), axis=_Y),
        Measure("mouth_width", start=(48,), end=(54,), axis=_X),
    )
}


def rmse(predicted: ArrayLike, truth: ArrayLike) -> np.ndarray:
    """For each face, the root mean square point distance after similarity alignment to `truth`."""
    squared = (align_similarity(predicted, truth) - np.asarray(truth)) ** 2
    return np.sqrt(2 * squared.mean(axis=(-2, -1)))


def measure(points: np.ndarray, scheme: SchemeLike) -> pd.DataFrame:
    """The `MEASURES` of each face, in mm with the eye corners 90 mm apart. NaN where the scheme lacks their points."""
    scheme = get_scheme(scheme)
    with np.errstate(invalid="ignore", divide="ignore"):  # a missing face gives NaN
        faces = scheme.widen(level(points, scheme))
    return pd.DataFrame(
        {
            name: (faces[:, each.end, each.axis] - faces[:, each.start, each.axis]).mean(axis=1)
            for name, each in MEASURES.items()
        }
    )
