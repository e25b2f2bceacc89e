"""Any scikit-learn regressor as a normaliser: one map for all poses, or the expert at each."""

from typing import Any, Self

import numpy as np
import sklearn
from sklearn.base import BaseEstimator, clone, is_regressor
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from ..landmarks import SchemeLike, align_similarity, flatten
from .base import Normalizer


class RegressorExpert:
    """A `regressor` in the place of a `GaussianProcess`: it too learns about the means of its inputs and outputs."""

    def __init__(self, regressor: Any) -> None:
        self.regressor = regressor

    def fit(self, X: np.ndarray, Y: np.ndarray) -> Self:
        self.x_mean_, self.y_mean_ = X.mean(axis=0), Y.mean(axis=0)
        regressor = clone(self.regressor)
        if not get_tags(regressor).target_tags.multi_output:
            regressor = sklearn.multioutput.MultiOutputRegressor(regressor)  # one copy for each coordinate
        self.regressor_ = regressor.fit(X - self.x_mean_, Y - self.y_mean_)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.regressor_.predict(X - self.x_mean_) + self.y_mean_


class RegressorNormalizer(Normalizer):
    """One `regressor`, by default least squares, from aligned views at all poses to frontal faces."""

    default_parts = {"regressor": lambda: sklearn.linear_model.LinearRegression()}

    def __init__(self, scheme: SchemeLike = "face39", regressor: Any = None) -> None:
        self.scheme = scheme
        self.regressor = regressor

    def _fit(self, X: np.ndarray, frontal: np.ndarray, pose: np.ndarray) -> None:
        self.expert_ = RegressorExpert(self.new_part("regressor")).fit(self._rows(X), flatten(frontal))

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return self.expert_.predict(self._rows(X)).reshape(X.shape)

    def _rows(self, X: np.ndarray) -> np.ndarray:
        return flatten(align_similarity(X, self.mean_face_))


def as_normalizer(method: Any, scheme: SchemeLike) -> Any:
    """A scikit-learn regressor as one map for all poses. Anything whose `fit` takes a pose is left as it is."""
    is_plain_regressor = (
        isinstance(method, BaseEstimator) and is_regressor(method) and not has_fit_parameter(method, "pose")
    )
    return RegressorNormalizer(scheme, method) if is_plain_regressor else method
