"""Numbers read off faces: the error measure, and the distances that analysts track."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .geometry import align_similarity, level
from .schemes import SchemeLike, get_scheme

MEASURES = ("brow_height", "eye_opening", "mouth_width")


def rmse(predicted: ArrayLike, truth: ArrayLike) -> np.ndarray:
    """For each face, the root mean square point distance after similarity alignment to `truth`."""
    squared = (align_similarity(predicted, truth) - np.asarray(truth)) ** 2
    return np.sqrt(2 * squared.mean(axis=(-2, -1)))


def measure(points: np.ndarray, scheme: SchemeLike) -> pd.DataFrame:
    """Brow height, eye opening and mouth width of each face, in mm with the eye corners 90 mm apart."""
    scheme = get_scheme(scheme)
    with np.errstate(invalid="ignore", divide="ignore"):  # a missing face gives NaN
        faces = level(points, scheme)

    def gap(first: list[int], second: list[int], axis: int) -> np.ndarray:
        return (faces[:, scheme.positions(first), axis] - faces[:, scheme.positions(second), axis]).mean(axis=1)

    gaps = (gap([19, 21, 22, 24], [36, 39, 42, 45], 1), gap([37, 38, 43, 44], [41, 40, 47, 46], 1), gap([54], [48], 0))
    return pd.DataFrame(dict(zip(MEASURES, gaps)))
