"""Near one pose, a view, its frontal face and its exact pose are jointly Gaussian. This conditions on the view.

For jointly Gaussian a and v, and a view v that is seen with noise σ:

    E[a | v]   = mean(a) + C_av (C_vv + σ² I)⁻¹ (v - mean(v))
    Cov[a | v] = C_aa    - C_av (C_vv + σ² I)⁻¹ C_va

Write C_vv = B Λ B'. In the coordinates `code` = B'(v - mean(v)), that inverse only divides each coordinate
by λ + σ². So one decomposition serves every noise level, and every a: the face, the pose and the roll.

A view is a row of complex numbers x + iy, centred, with 0 for a hidden point.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, expit

from ..landmarks import flatten, to_complex, to_points
from .gaps import Gaps, precision_matrices
from .prior import FacePrior, camera

NOISE_LEVELS = np.geomspace(0.04, 5, 15)  # mm; the noise of each face is inferred among these
_TOLERATED = int(np.searchsorted(NOISE_LEVELS, 1))  # within a mm or so of a likely face is a face, if an unusual one
_POSE_SPREAD = 15.0  # degrees; far wider than a grid step, so that neighbouring models agree on the pose
_LOG_ODDS_WITHIN = 3.0  # prior odds of 20 to 1 that a pose is within the training range
_N_SIMILARITY, _N_POSE = 4, 2  # degrees of freedom: shift in x and y, zoom and roll; pan and tilt
_MIN_MISFIT = 0.5  # a point is not made surprising by the others fitting unusually well
_TINY_GAIN, _TINY_VARIANCE = 1e-9, 1e-6


class Reading(NamedTuple):
    """What a batch of views says about itself."""

    pose: np.ndarray  # (n, 2)
    levels: np.ndarray  # (n, levels): the posterior over NOISE_LEVELS
    misfit: np.ndarray  # (n,): χ² per degree of freedom
    plausibility: np.ndarray  # (n,): the chance that a face would fit as badly
    suspect: np.ndarray  # (n,): the point that the others predict worst,
    surprise: np.ndarray  # its χ² over the misfit of the others,
    distance: np.ndarray  # and how far, in mm, it is from where they put it


class Estimate(NamedTuple):
    """What one view model makes of a batch of views."""

    frontal: np.ndarray  # (n, 2L)
    pose: np.ndarray  # (n, 2)
    roll: np.ndarray  # (n,), as unit complex numbers, which can be averaged
    covariance: np.ndarray  # (n, L, 2, 2), or the mean over the points, (n, 1, 2, 2)


class _Solved(NamedTuple):
    """Views, each at its own noise level."""

    weighted: np.ndarray  # (n, d): (Λ + σ²)⁻¹ code
    precision: np.ndarray  # (n, d): the diagonal of (Λ + σ²)⁻¹
    gain: np.ndarray  # (n,): each view's zoom and roll, as a complex number
    gaps: Gaps | None


class ViewModel:
    """The Gaussian for views near `pose`, less their position, scale and roll.

    Its views have only the points that are `visible` (L,). Its frontal faces have all.
    """

    def __init__(self, prior: FacePrior, pose: np.ndarray, pose_range: np.ndarray, visible: np.ndarray) -> None:
        mean, covariance = prior.toward(pose)  # of [frontal face, depth]
        n_points = len(mean) // 4
        face = slice(0, 2 * n_points)
        self.pose, self.pose_range, self.mean_face = pose, pose_range, mean[face]

        # view = camera @ [face, depth] + (exact pose - pose) @ per_degree
        projection = camera(pose, n_points)[np.repeat(visible, 2)]
        per_degree = _change_per_degree(mean, pose, n_points)[:, np.repeat(visible, 2)]
        self.mean_view = to_complex((projection @ mean).reshape(-1, 2))
        self.mean_view -= self.mean_view.mean()
        with_view = covariance @ projection.T
        view_covariance = projection @ with_view + _POSE_SPREAD**2 * per_degree.T @ per_degree

        # C_vv = B Λ B', within the changes of shape that are no mere shift, zoom or roll.
        shape_changes = _shape_changes(self.mean_view)
        eigenvalues, eigenvectors = np.linalg.eigh(shape_changes.T @ view_covariance @ shape_changes)
        self.basis = shape_changes @ eigenvectors
        self.precisions = 1 / (np.maximum(eigenvalues, 0) + NOISE_LEVELS[:, None] ** 2)  # (levels, d)
        self.log_determinants = -np.log(self.precisions).sum(axis=1)
        self.point_precisions = self.precisions @ self.basis.T**2  # the diagonal of (C_vv + σ² I)⁻¹

        # Some changes of shape look like a roll, and aligning the view takes them for one. A change dv passes for
        # dv · rolling / |rolling|² radians; `false_roll` is the covariance of that angle with the view.
        rolling = _as_rows(1j * self.mean_view[None])[0]  # how the view moves for each radian of roll
        self.to_radians = rolling / (rolling @ rolling)
        false_roll = self.to_radians @ view_covariance

        # B'C_va, for each thing a that is wanted.
        self.to_face = self.basis.T @ with_view[face].T
        self.to_pose = self.basis.T @ (_POSE_SPREAD**2 * per_degree.T)
        self.to_roll = self.basis.T @ -false_roll

        # The two terms of Cov[a | v] that do not depend on the view. Of the face's, only each point's 2 x 2 block.
        self.pose_variances = _POSE_SPREAD**2 - self.precisions @ self.to_pose**2
        self.face_covariance = np.einsum("iaib->iab", covariance[face, face].reshape(n_points, 2, n_points, 2)).copy()
        self.mean_outer_products = _outer_products(self.to_face).mean(axis=1, keepdims=True)

    def read(self, views: np.ndarray, hidden: np.ndarray | None) -> Reading:
        """Infer each view's pose and noise, and look for a misplaced point."""
        code, _ = self._encode(views, hidden)
        freedom = code.shape[1] - _N_POSE
        # At each noise level, -2 log p(view | σ) = χ² + log|C_vv + σ² I| + a constant.
        if hidden is None:
            chi2 = code**2 @ self.precisions.T
            levels = _posterior(chi2 + self.log_determinants)
            weighted = code * (levels @ self.precisions)
        else:
            gaps = Gaps(self.basis, hidden)
            chi2, of_gaps = gaps.costs(code, self.precisions, _precision_matrices(self))
            levels = _posterior(chi2 + self.log_determinants + of_gaps)
            precision = levels @ self.precisions
            weighted = gaps.fill(code, precision) * precision
            freedom = freedom - 2 * hidden.sum(axis=1)
        tolerant, chi2 = chi2[:, _TOLERATED], np.vecdot(levels, chi2)

        suspect, its_chi2, distance = self._worst_point(weighted, levels, hidden)
        misfit_of_others = (chi2 - its_chi2) / (freedom - 2)
        return Reading(
            pose=self.pose + weighted @ self.to_pose,
            levels=levels,
            misfit=chi2 / freedom,
            plausibility=chdtrc(freedom, np.minimum(chi2, tolerant)),
            suspect=suspect,
            surprise=its_chi2 / np.maximum(misfit_of_others, _MIN_MISFIT),
            distance=distance,
        )

    def _worst_point(
        self, weighted: np.ndarray, levels: np.ndarray, hidden: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The point that is furthest from what the others predict for it, with its χ² and its distance in mm.

        With P = (C_vv + σ² I)⁻¹, coordinate i misses that prediction by (Pv)_i / P_ii, and has χ² = (Pv)_i² / P_ii.
        """
        pull = weighted @ self.basis.T
        miss = pull / (levels @ self.point_precisions)
        by_coordinate = pull * miss
        by_point = by_coordinate[:, 0::2] + by_coordinate[:, 1::2]
        if hidden is not None:
            by_point[hidden] = -1
        rows, worst = np.arange(len(pull)), by_point.argmax(axis=1)
        return worst, by_point[rows, worst], np.hypot(miss[rows, 2 * worst], miss[rows, 2 * worst + 1])

    def frontal(self, views: np.ndarray, hidden: np.ndarray | None, levels: np.ndarray) -> np.ndarray:
        """E[frontal face | view], (n, 2L), given the posterior over noise `levels` from `read`."""
        return self._expected_face(self._solve(views, hidden, levels), levels)

    def estimate(self, views: np.ndarray, hidden: np.ndarray | None, levels: np.ndarray, by_point: bool) -> Estimate:
        """`frontal`, with the pose, the roll, and the covariance `by_point` or as the mean over the points."""
        solved = self._solve(views, hidden, levels)
        roll = np.angle(solved.gain) + solved.weighted @ self.to_roll
        if solved.gaps is not None:  # the gain saw only the visible points
            roll += solved.gaps.moved_along(self.to_radians)
        return Estimate(
            frontal=self._expected_face(solved, levels),
            pose=self.pose + solved.weighted @ self.to_pose,
            roll=np.exp(1j * roll),
            covariance=self._covariance(solved, by_point),
        )

    def _solve(self, views: np.ndarray, hidden: np.ndarray | None, levels: np.ndarray) -> _Solved:
        code, gain = self._encode(views, hidden)
        precision, gaps = levels @ self.precisions, None
        if hidden is not None:
            gaps = Gaps(self.basis, hidden)
            code = gaps.fill(code, precision)
        code *= precision
        return _Solved(code, precision, gain, gaps)

    def _expected_face(self, solved: _Solved, levels: np.ndarray) -> np.ndarray:
        # E[face | v] = mean + C_fv (C_vv + σ² I)⁻¹ (v - mean)
        frontal = self._held_to_range(solved, levels) @ self.to_face
        frontal += self.mean_face
        return frontal

    def _covariance(self, solved: _Solved, by_point: bool) -> np.ndarray:
        # Cov[face | v] = C_ff - C_fv (C_vv + σ² I)⁻¹ C_vf, for the 2 x 2 block of each point
        def pooled(blocks: np.ndarray) -> np.ndarray:
            return blocks if by_point else blocks.mean(axis=-3, keepdims=True)

        products = _outer_products(self.to_face) if by_point else self.mean_outer_products
        covariance = pooled(self.face_covariance) - np.tensordot(solved.precision, products, 1)
        if solved.gaps is not None:
            covariance += pooled(solved.gaps.unexplained(self.to_face))
        return covariance

    def _held_to_range(self, solved: _Solved, levels: np.ndarray) -> np.ndarray:
        """Condition also on the pose being within the training range, unless the view clearly says otherwise.

        Trained on level heads, a slight tilt is more likely the shape of the face than a pose.
        """
        pose, (lowest, highest) = self.pose + solved.weighted @ self.to_pose, self.pose_range
        excess = pose - np.minimum(np.maximum(pose, lowest), highest)
        if not excess.any():
            return solved.weighted
        variance = np.maximum(levels @ self.pose_variances, _TINY_VARIANCE)
        chance_within = expit(_LOG_ODDS_WITHIN - excess**2 / (2 * variance))
        # To learn that the pose is `excess` less than it seemed is to learn that the face itself made that much of
        # the view. So the view gains C_vp excess / variance of the pose, and is weighted like the rest.
        return solved.weighted + solved.precision * ((chance_within * excess / variance) @ self.to_pose.T)

    def _encode(self, views: np.ndarray, hidden: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """code = B'(view / gain - mean view), where the complex gain is the zoom and roll that fit best."""
        if hidden is None:
            gain = views @ (self.mean_view.conj() / np.vdot(self.mean_view, self.mean_view).real) + _TINY_GAIN
            return _as_rows(views * (1 / gain)[:, None]) @ self.basis, gain  # B' mean view is 0 already
        seen = ~hidden
        centre = seen @ self.mean_view / seen.sum(axis=1)
        mean_view = seen * (self.mean_view - centre[:, None])
        gain = np.vecdot(mean_view, views) / np.vecdot(mean_view, mean_view).real + _TINY_GAIN
        return _as_rows(views / gain[:, None] - mean_view) @ self.basis, gain


@lru_cache(2)  # one model's batches follow each other, and these are too large to keep for all
def _precision_matrices(model: ViewModel) -> np.ndarray:
    return precision_matrices(model.basis, model.precisions)


def _as_rows(views: np.ndarray) -> np.ndarray:
    """Complex (n, L) as real (n, 2L)."""
    return flatten(to_points(views))


def _outer_products(rows: np.ndarray) -> np.ndarray:
    """Each point of the `rows` (d, 2L) times itself: (d, L, 2, 2)."""
    x, y = rows[:, 0::2], rows[:, 1::2]
    return np.stack([x * x, x * y, x * y, y * y], axis=-1).reshape(*x.shape, 2, 2)


def _change_per_degree(mean: np.ndarray, pose: np.ndarray, n_points: int) -> np.ndarray:
    """How the mean view changes (2, 2L) with a degree of pan, and with one of tilt."""
    half_steps = np.eye(2) / 2
    return np.array([(camera(pose + step, n_points) - camera(pose - step, n_points)) @ mean for step in half_steps])


def _shape_changes(view: np.ndarray) -> np.ndarray:
    """Orthonormal columns (2L, 2L - 4) for every way to change `view`, other than to shift, zoom or roll it."""
    everywhere = np.ones_like(view)
    similarities = _as_rows(np.array([everywhere, 1j * everywhere, view, 1j * view]))
    # SciPy's null_space would wake a second BLAS, whose threads then compete with numpy's.
    return np.linalg.qr(similarities.T, "complete").Q[:, _N_SIMILARITY:]


def _posterior(cost: np.ndarray) -> np.ndarray:
    """Bayes' rule along each row, from costs of -2 log likelihood and an even prior."""
    likelihood = np.exp(0.5 * (cost.min(axis=1, keepdims=True) - cost))
    return likelihood / likelihood.sum(axis=1, keepdims=True)
