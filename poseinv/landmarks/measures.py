"""Numbers read off faces: the error measure, and the distances that analysts track."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .geometry import EYE_DISTANCE, align_similarity, to_complex, to_points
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
    def change_column(self) -> str:
        """The column of its difference from the person's own neutral face."""
        return f"{self.name}_change_mm"

    @property
    def title(self) -> str:
        return f"{self.name.replace('_', ' ')} (mm)"


# The output's columns and the report follow this table. Left and right are the person's own.
# Heights are from the inner corners of the eyes, as a blink pulls the outer ones down.
MEASURES = {
    entry.name: entry
    for entry in (
        Measure("brow_height", start=(39, 39, 42, 42), end=(19, 21, 22, 24), axis=_Y),
        Measure("eye_opening", start=(41, 40, 47, 46), end=(37, 38, 43, 44), axis=_Y),
        Measure("mouth_width", start=(48,), end=(54,), axis=_X),
        Measure("inner_brow_height_left", start=(42,), end=(22,), axis=_Y),
        Measure("inner_brow_height_right", start=(39,), end=(21,), axis=_Y),
        Measure("outer_brow_height_left", start=(42,), end=(25,), axis=_Y),
        Measure("outer_brow_height_right", start=(39,), end=(18,), axis=_Y),
        Measure("brow_gap", start=(21,), end=(22,), axis=_X),
        Measure("eye_opening_left", start=(47, 46), end=(43, 44), axis=_Y),
        Measure("eye_opening_right", start=(41, 40), end=(37, 38), axis=_Y),
        Measure("upper_lip_raise_left", start=(33,), end=(52,), axis=_Y),
        Measure("upper_lip_raise_right", start=(33,), end=(50,), axis=_Y),
        Measure("lip_corner_height_left", start=(42,), end=(54,), axis=_Y),
        Measure("lip_corner_height_right", start=(39,), end=(48,), axis=_Y),
        Measure("lip_parting", start=(66,), end=(62,), axis=_Y),
        Measure("lip_thickness", start=(62, 57), end=(51, 66), axis=_Y),
    )
}
MAIN_MEASURES = ["brow_height", "eye_opening", "mouth_width"]  # for tables and figures with room for few


def rmse(predicted: ArrayLike, truth: ArrayLike) -> np.ndarray:
    """For each face, the root mean square point distance after similarity alignment to `truth`."""
    squared = (align_similarity(predicted, truth) - np.asarray(truth)) ** 2
    return np.sqrt(2 * squared.mean(axis=(-2, -1)))


def measure(points: np.ndarray, scheme: SchemeLike, hidden: np.ndarray | None = None) -> pd.DataFrame:
    """The `MEASURES` of each face, in mm with the eye corners 90 mm apart.

    One is NaN where the scheme lacks any of its points, or where one of them was `hidden` (n, L) and only filled in.
    """
    scheme, z = get_scheme(scheme), to_complex(points)
    left, right = scheme.eye_corners
    with np.errstate(invalid="ignore", divide="ignore"):  # a missing face gives NaN
        faces = to_points(z * (EYE_DISTANCE / (z[:, [right]] - z[:, [left]])))
    faces = scheme.widen(faces if hidden is None else np.where(hidden[..., None], np.nan, faces))
    return pd.DataFrame(
        {
            name: (faces[:, each.end, each.axis] - faces[:, each.start, each.axis]).mean(axis=1)
            for name, each in MEASURES.items()
        }
    )
