"""The three controls that any normaliser has to beat."""

import numpy as np
import sklearn

from ..landmarks import SchemeLike, align_similarity, flatten
from .base import Normalizer


class NoNormalizer(Normalizer):
    """Remove position, scale and roll, and nothing else."""

    def _fit(self, X: np.ndarray, frontal: np.ndarray, pose: np.ndarray) -> None:
        """The mean face is all that it needs."""

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return align_similarity(X, self.mean_face_)


class MeanFaceNormalizer(NoNormalizer):
    """Always answer with the mean face: a low error, with no expression left in it."""

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return np.broadcast_to(self.mean_face_, X.shape)


class RidgeNormalizer(Normalizer):
    """One linear map for all poses. Its penalty is that of `noise` mm of noise on the inputs."""

    def __init__(self, scheme: SchemeLike = "face39", noise: float = 1.0) -> None:
        self.scheme = scheme
        self.noise = noise

    def _fit(self, X: np.ndarray, frontal: np.ndarray, pose: np.ndarray) -> None:
        ridge = sklearn.linear_model.Ridge(alpha=len(X) * self.noise**2)
        ridge.fit(flatten(align_similarity(X, self.mean_face_)), flatten(frontal))
        self.coef_, self.intercept_ = ridge.coef_, ridge.intercept_

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return (flatten(align_similarity(X, self.mean_face_)) @ self.coef_.T + self.intercept_).reshape(X.shape)
