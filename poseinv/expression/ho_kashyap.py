"""The Ho-Kashyap procedure (Duda, Hart and Stork, section 5.9), as used by McCall and Trivedi, section 3.2."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from .labels import encode_labels

_ROUNDING = 1e-9  # anything smaller is rounding error


class Step(NamedTuple):
    """One iteration, for every plane at once."""

    planes: np.ndarray  # (d + 1, planes): a, with the intercept last
    margins: np.ndarray  # (n, planes): b
    error: np.ndarray  # (n, planes): Ya - b
    separated: np.ndarray  # (planes,)
    stuck: np.ndarray  # (planes,): no error is positive though some are negative, which proves that no plane exists


def ho_kashyap_steps(X: np.ndarray, signs: np.ndarray, rate: float = 0.9, tol: float = 1e-4) -> Iterator[Step]:
    """Iterate on rows `X` (n, d), with a column of ±1 `signs` (n, planes) for each plane, until all have stopped.

    Y is the rows with a 1 appended, each multiplied by its sign. A plane a separates the classes if Ya > 0.
    """
    rows = np.column_stack([X, np.ones(len(X))])
    inverse = _pseudo_inverse(X)  # Y⁺b = inverse @ (signs * b), so this one serves every plane
    margins = np.ones(signs.shape)
    while True:
        # a = Y⁺ b
        planes = inverse @ (signs * margins)
        # e = Ya - b
        reached = signs * (rows @ planes)
        error = reached - margins

        separated = reached.min(axis=0) > _ROUNDING
        stuck = ~separated & (error.max(axis=0) <= -tol * error.min(axis=0))
        yield Step(planes, margins, error, separated, stuck)
        going = ~(separated | stuck)
        if not going.any():
            return
        # b ← b + η (e + |e|), so that a margin can grow but never shrink
        margins = margins + going * rate * (error + np.abs(error))


def _pseudo_inverse(X: np.ndarray) -> np.ndarray:
    """The least-squares map (d + 1, n) from targets to a plane. Features of any scale count alike."""
    centre, scale = X.mean(axis=0), X.std(axis=0)
    scale[scale <= 1e-12 * np.abs(X).max()] = np.inf  # a constant column says nothing
    standard = np.column_stack([(X - centre) / scale, np.ones(len(X))])
    inverse = np.linalg.pinv(standard, rtol=_ROUNDING)
    # From a plane for the standardised features to the same plane for the original ones.
    slopes = inverse[:-1] / scale[:, None]
    return np.vstack([slopes, inverse[-1] - centre @ slopes])


class HoKashyap(ClassifierMixin, TransformerMixin, BaseEstimator):
    """A plane between each class and the rest; `transform` projects onto them. Two classes share one plane.

    After `fit`, `status_` says for each plane "separable", "inseparable", or "undecided" if `max_iter`
    ran out first. `separable_` is True if all are "separable". The planes are usable in each case.
    """

    def __init__(self, rate: float = 0.9, max_iter: int = 20_000, tol: float = 1e-4) -> None:
        self.rate = rate
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if not 0 < self.rate < 1 or self.max_iter < 1:
            raise ValueError(f"rate={self.rate}, max_iter={self.max_iter}; use 0 < rate < 1 and max_iter of 1 or more.")
        rows, y = validate_data(self, X, y, dtype=np.float64)
        self.classes_, codes = encode_labels(y, len(rows))
        positive = np.arange(len(self.classes_)) if len(self.classes_) > 2 else [1]
        signs = np.where(codes[:, None] == positive, 1.0, -1.0)
        self.n_iter_ = 0
        for step in ho_kashyap_steps(rows, signs, self.rate, self.tol):
            last = step
            self.n_iter_ += 1
            if self.n_iter_ == self.max_iter:
                break
        self.coef_, self.intercept_ = last.planes[:-1].T, last.planes[-1]
        self.status_ = np.select([last.separated, last.stuck], ["separable", "inseparable"], "undecided")
        self.separable_ = bool(last.separated.all())
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Signed values (n, planes): positive on a class's own side."""
        check_is_fitted(self, "coef_")
        return validate_data(self, X, reset=False) @ self.coef_.T + self.intercept_

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        values = self.transform(X)
        return values if values.shape[1] > 1 else values[:, 0]

    def predict(self, X: ArrayLike) -> np.ndarray:
        values = self.decision_function(X)
        return self.classes_[values.argmax(axis=1) if values.ndim > 1 else (values > 0).astype(int)]
