"""A Gaussian process for each pose, blended by pose probability: Rudovic et al., algorithm 1."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from ..landmarks import SchemeLike, align_affine, align_similarity, check_choice, flatten, mean_shape
from ..parallel import run_all
from .base import BATCH, Normalizer
from .gp import GaussianProcess
from .manifold import PoseManifold

MAX_POSES = 500  # an expert holds up to 13 MB


class GPRNormalizer(Normalizer):
    """Normalise pose with one expert for each non-frontal training pose.

    Parameters
    ----------
    scheme : the landmarks, by name or as a `Scheme`.
    p_min : poses less probable than this are left out of the blend. The best one is always kept.
    registration : "similarity" fits all points; "affine" is the paper's five-point map, which amplifies noise.
    manifold, process : the `PoseManifold` and `GaussianProcess` to copy, if not the default ones.
    n_jobs, progress : how many cores train the experts (-1 for all cores), and whether to show a bar.
    """

    def __init__(
        self,
        scheme: SchemeLike = "face39",
        p_min: float = 0.1,
        registration: str = "similarity",
        manifold: PoseManifold | None = None,
        process: GaussianProcess | None = None,
        n_jobs: int = -1,
        progress: bool = False,
    ) -> None:
        self.scheme = scheme
        self.p_min = p_min
        self.registration = registration
        self.manifold = manifold
        self.process = process
        self.n_jobs = n_jobs
        self.progress = progress

    def _fit(self, X: np.ndarray, frontal: np.ndarray, pose: np.ndarray) -> None:
        check_choice("registration", self.registration, ("similarity", "affine"))
        self.manifold_ = clone(self.manifold or PoseManifold()).set_params(scheme=self.scheme_).fit(X, pose)
        self.poses_ = self.manifold_.poses_
        if len(self.poses_) > MAX_POSES:
            raise ValueError(f"{len(self.poses_)} poses is over the limit of {MAX_POSES}; use ContinuousNormalizer.")
        rows = self._rows_by_pose(pose)
        self.references_ = align_similarity([mean_shape(X[at], self.scheme_) for at in rows], self.mean_face_)
        turned = np.flatnonzero(self.poses_.any(axis=1)).tolist()
        jobs = [
            (clone(self.process or GaussianProcess()), self.register(X[rows[k]], k), flatten(frontal[rows[k]]))
            for k in turned
        ]
        fitted = dict(
            zip(
                turned,
                run_all(GaussianProcess.fit, jobs, self.n_jobs, "experts" if self.progress else None, threads=True),
            )
        )
        self.experts_ = [fitted.get(k) for k in range(len(self.poses_))]  # None at the frontal pose

    def _rows_by_pose(self, pose: np.ndarray) -> list[np.ndarray]:
        return [np.flatnonzero((pose == known).all(axis=1)) for known in self.poses_]

    def register(self, X: np.ndarray, k: int) -> np.ndarray:
        """Faces as rows (n, 2L), registered to the reference face of pose `k` (section 2.2)."""
        if self.registration == "affine":
            return flatten(align_affine(X, self.references_[k], self.scheme_.anchors))
        return flatten(align_similarity(X, self.references_[k]))

    def pose_weights(self, X: ArrayLike) -> np.ndarray:
        """The blend's weights (m, n_poses): P(k | p) where it passes `p_min`, scaled to sum to 1."""
        faces = self._check(X)
        posterior = self.manifold_.predict_proba(faces)
        posterior *= (posterior > self.p_min) | (posterior == posterior.max(axis=1, keepdims=True))
        return posterior / posterior.sum(axis=1, keepdims=True)

    def predict_with_variance(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Frontal landmarks (m, L, 2), and one variance (m,) in mm² that all of a face's coordinates share."""
        faces = self._check(X)
        parts = [self._blend(batch, True) for batch in np.split(faces, range(BATCH, len(faces), BATCH))]
        return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return self._blend(X, False)[0]

    def _blend(self, X: np.ndarray, with_variance: bool) -> tuple[np.ndarray, np.ndarray]:
        """Step 2 of algorithm 1."""
        weights = self.pose_weights(X)
        mean, variance = np.zeros(flatten(X).shape), np.zeros(len(X))
        for k in np.flatnonzero(weights.any(axis=0)).tolist():
            rows = np.flatnonzero(weights[:, k])
            if self.experts_[k] is None:  # a frontal face is its own answer
                mean[rows] += weights[rows, k, None] * flatten(align_similarity(X[rows], self.mean_face_))
                continue
            answer, doubt = self._at_pose(self.register(X[rows], k), k, with_variance)
            mean[rows] += weights[rows, k, None] * answer
            variance[rows] += weights[rows, k] * (doubt + self.expert(k).kernel_.noise)
        return mean.reshape(X.shape), variance

    def expert(self, k: int) -> GaussianProcess:
        """The process that maps pose `poses_[k]` to the frontal view."""
        process = self.experts_[k]
        if process is None:
            raise ValueError("The frontal pose needs no expert; choose a turned pose.")
        return process

    def _at_pose(self, rows: np.ndarray, k: int, with_variance: bool) -> tuple[np.ndarray, np.ndarray]:
        return self.expert(k).posterior(rows) if with_variance else (self.expert(k).predict(rows), np.zeros(len(rows)))
