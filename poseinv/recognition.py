"""From landmarks at any pose to a label: a normaliser and a classifier as one estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from .expression import FrontalSVM
from .expression.labels import encode_labels
from .landmarks import SchemeLike, check_points, check_rows, flatten, get_scheme, to_complex
from .normalize import ContinuousNormalizer, GPRNormalizer, PoseManifold

_MAX_NOISE = 3.5  # mm: probabilities are calibrated on views with up to this much noise added


def normalise(normalizer: Any, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Frontal faces, and the RMSE in mm that the normaliser expects of each: 0 if it cannot say."""
    if isinstance(normalizer, ContinuousNormalizer):
        found = normalizer.infer(X)
        return found.frontal, found.uncertainty
    if isinstance(normalizer, GPRNormalizer):
        frontal, variance = normalizer.predict_with_variance(X)
        return frontal, np.sqrt(2 * variance)
    frontal = normalizer.predict(X)
    return frontal, np.zeros(len(frontal))


def roughen(X: np.ndarray, mean_face: np.ndarray, random_state: int = 0) -> np.ndarray:
    """Add to each face its own level of noise, from none to `_MAX_NOISE` mm, whatever its units."""
    rng = np.random.default_rng(random_state)
    per_mm = np.nanstd(to_complex(X), axis=1) / to_complex(mean_face).std()
    sigma = per_mm * _MAX_NOISE * rng.random(len(X)) ** 2
    return X + sigma[:, None, None] * rng.standard_normal(X.shape)


class ExpressionRecognizer(ClassifierMixin, BaseEstimator):
    """Algorithm 1 of Rudovic et al. with any `normalizer`, by default a `ContinuousNormalizer`."""

    def __init__(self, normalizer: Any = None, classifier: FrontalSVM | None = None) -> None:
        self.normalizer = normalizer
        self.classifier = classifier

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        frontal: ArrayLike | None = None,
        pose: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Learn from views `X` with labels `y`, `frontal` faces and `pose`. `groups` names each row's subject."""
        if frontal is None:
            raise ValueError("fit needs each view's frontal face; pass frontal= and pose=.")
        views, truth = np.asarray(X, dtype=np.float64), np.asarray(frontal, dtype=np.float64)
        check_rows(len(views), y=y, **({} if groups is None else {"groups": groups}))
        self.normalizer_ = clone(self.normalizer or ContinuousNormalizer(), safe=False).fit(views, truth, pose=pose)
        # A face counts once, however many views it has; one of them, at random, serves for calibration.
        order = np.random.default_rng(0).permutation(len(views))
        first = np.unique(flatten(truth), axis=0, return_index=True)[1]
        rows = order[np.unique(flatten(truth)[order], axis=0, return_index=True)[1]][first.argsort()]
        classifier = clone(self.classifier or FrontalSVM())
        classifier.set_params(scheme=getattr(self.normalizer_, "scheme", classifier.scheme))
        degraded = normalise(self.normalizer_, roughen(views[rows], self.normalizer_.predict(views[:1])[0]))
        subjects = None if groups is None else np.asarray(groups)[rows]
        self.classifier_ = classifier.fit(truth[rows], np.asarray(y)[rows], subjects, degraded)
        self.classes_ = self.classifier_.classes_
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "classes_")
        return self.classifier_.predict(self.normalizer_.predict(X))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Calibrated probabilities (m, classes), softer where the normaliser is less sure."""
        check_is_fitted(self, "classes_")
        return self.classifier_.predict_proba(*normalise(self.normalizer_, X))


class PosewiseSVM(ClassifierMixin, BaseEstimator):
    """The baseline of Hu et al. (2008): pick the nearest training pose, then ask that pose's own SVM."""

    def __init__(self, scheme: SchemeLike = "face39") -> None:
        self.scheme = scheme

    def fit(self, X: ArrayLike, y: ArrayLike, pose: ArrayLike) -> Self:
        views = check_points(X, get_scheme(self.scheme))
        self.classes_, codes = encode_labels(y, len(views))
        self.manifold_ = PoseManifold(self.scheme).fit(views, pose)
        rows = [(np.asarray(pose) == known).all(axis=1) for known in self.manifold_.poses_]
        self.classifiers_ = [FrontalSVM(self.scheme, n_folds=0).fit(views[at], codes[at]) for at in rows]
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "classifiers_")
        nearest = self.manifold_.predict_proba(X).argmax(axis=1)
        codes = np.zeros(len(nearest), dtype=int)
        for k in np.unique(nearest):
            codes[nearest == k] = self.classifiers_[k].predict(np.asarray(X)[nearest == k])
        return self.classes_[codes]
