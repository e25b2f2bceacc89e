"""The LDA pose manifold of Rudovic et al., section 2.1."""

from typing import Self

import numpy as np
import sklearn
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ..estimators import FaceEstimator
from ..gaussians import ClassGaussians
from ..landmarks import SchemeLike, align_similarity, check_points, check_pose, flatten, get_scheme, mean_shape

MIN_FACES_PER_POSE = 5


class PoseManifold(FaceEstimator):
    """Project faces to the `n_components` directions that best separate poses, with a Gaussian for each pose.

    `noise` (mm) is added to the scatter within poses. Without it, LDA leans on directions in which
    clean training faces barely vary, and a little landmark noise sends a face to a distant pose.
    """

    def __init__(self, scheme: SchemeLike = "face39", n_components: int = 6, noise: float = 0.5) -> None:
        self.scheme = scheme
        self.n_components = n_components
        self.noise = noise

    def fit(self, X: ArrayLike, pose: ArrayLike) -> Self:
        """Learn from faces `X` (n, L, 2) at the discrete poses `pose` (n, 2)."""
        scheme = get_scheme(self.scheme)
        faces = check_points(X, scheme)
        poses, classes, counts = np.unique(
            check_pose(pose, len(faces)), axis=0, return_inverse=True, return_counts=True
        )
        if len(poses) < 2:
            raise ValueError("Every face has the same pose; give views at two or more poses.")
        if counts.min() < MIN_FACES_PER_POSE:
            raise ValueError(
                f"Pose {poses[counts.argmin()].tolist()} has too few examples ({counts.min()}); each needs "
                f"{MIN_FACES_PER_POSE} or more. Add faces, round the poses to a grid, or use ContinuousNormalizer."
            )
        self.poses_, self.mean_face_ = poses, mean_shape(faces, scheme)
        shapes = flatten(align_similarity(faces, self.mean_face_))
        lda = sklearn.discriminant_analysis.LinearDiscriminantAnalysis(
            solver="eigen", covariance_estimator=_NoisyCovariance(self.noise)
        )
        self.centre_ = shapes.mean(axis=0)
        self.axes_ = np.array(lda.fit(shapes, classes).scalings_[:, : min(self.n_components, len(poses) - 1)])
        self.gaussians_ = ClassGaussians.fit((shapes - self.centre_) @ self.axes_, classes, prior_count=20)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Coordinates (m, n_components) on the manifold."""
        check_is_fitted(self, "axes_")
        faces = check_points(X, get_scheme(self.scheme))
        return (flatten(align_similarity(faces, self.mean_face_)) - self.centre_) @ self.axes_

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """P(k | p) (m, n_poses) under a uniform prior, in the order of `poses_`."""
        coordinates = self.transform(X)
        return softmax(self.gaussians_.log_density(coordinates), axis=1)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable training pose (m, 2)."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.poses_[best]


class _NoisyCovariance(BaseEstimator):
    """The covariance that the rows would have with `noise` added to each column."""

    def __init__(self, noise: float) -> None:
        self.noise = noise

    def fit(self, X: np.ndarray) -> Self:
        self.covariance_ = np.cov(X.T, bias=True) + (self.noise**2 + 1e-9) * np.eye(X.shape[1])
        return self
