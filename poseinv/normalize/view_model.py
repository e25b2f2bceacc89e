"""Near one pose, a view, its frontal face and its exact pose are jointly Gaussian. This conditions on the view."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, expit

from ..landmarks import flatten, to_complex, to_points
from .prior import FacePrior, camera

NOISE_LEVELS = np.geomspace(0.04, 5, 15)  # mm; the noise of each face is inferred among these
_POSE_SPREAD = 15.0  # degrees; far wider than a grid step, so that neighbouring models agree on the pose
_LOG_ODDS_WITHIN = 3.0  # prior odds of 20 to 1 that a pose is within the training range


class Reading(NamedTuple):
    """What a batch of views says about itself."""

    pose: np.ndarray  # (n, 2)
    levels: np.ndarray  # (n, levels): the posterior over NOISE_LEVELS
    misfit: np.ndarray  # (n,): χ² per degree of freedom
    plausibility: np.ndarray  # (n,): the chance that a face would fit as badly
    suspect: np.ndarray  # (n,): the point that the others predict worst,
    surprise: np.ndarray  # its χ² over the misfit of the others,
    distance: np.ndarray  # and how far, in mm, it is from where they put it


class ViewModel:
    """The Gaussian for views near `pose`, less their position, scale and roll.

    In the eigenvectors `basis` of the view's covariance, noise only adds σ² to each eigenvalue,
    so one decomposition serves every noise level. Views are complex (n, L), with 0 where `hidden`.
    """

    def __init__(self, prior: FacePrior, pose: np.ndarray, pose_range: np.ndarray) -> None:
        mean, covariance = prior.toward(pose)
        size = len(mean) // 2
        seen = camera(pose, size // 2)
        self.pose, self.face, self.view = pose, mean[:size], to_complex((seen @ mean).reshape(-1, 2))
        slope = np.array(
            [(camera(pose + step, size // 2) - camera(pose - step, size // 2)) @ mean for step in np.eye(2) / 2]
        )
        with_view = covariance @ seen.T
        view_covariance = seen @ with_view + _POSE_SPREAD**2 * slope.T @ slope

        ones = np.ones_like(self.view)
        similarity = flatten(to_points(np.array([ones, 1j * ones, self.view, 1j * self.view])))
        # SciPy's null_space would wake a second BLAS, whose threads then compete with numpy's.
        shape_space = np.linalg.qr(similarity.T, "complete")[0][:, 4:]
        values, vectors = np.linalg.eigh(shape_space.T @ view_covariance @ shape_space)
        self.basis = shape_space @ vectors
        self.precisions = 1 / (np.maximum(values, 0) + NOISE_LEVELS[:, None] ** 2)
        self.log_determinants = -np.log(self.precisions).sum(axis=1)
        self.point_precisions = self.precisions @ self.basis.T**2

        false_roll = np.degrees(similarity[3] / (similarity[3] ** 2).sum()) @ view_covariance
        self.to_face = self.basis.T @ with_view[:size].T
        self.to_angles = self.basis.T @ np.vstack([_POSE_SPREAD**2 * slope, -false_roll]).T
        self.pose_range = pose_range
        self.pose_variances = _POSE_SPREAD**2 - self.precisions @ self.to_angles[:, :2] ** 2
        self.face_covariance = np.einsum("iaib->iab", covariance[:size, :size].reshape(-1, 2, size // 2, 2)).copy()

    def read(self, z: np.ndarray, hidden: np.ndarray | None) -> Reading:
        """Infer each view's pose and noise, and look for a misplaced point."""
        code, _ = self._encode(z, hidden)
        chi2, log_determinant = code**2 @ self.precisions.T, self.log_determinants
        freedom = code.shape[1] - 2 - (0 if hidden is None else 2 * hidden.sum(axis=1))
        if hidden is not None:
            gaps = _Gaps(self.basis, hidden)
            moved, precision = gaps.fill(code, np.broadcast_to(self.precisions, (len(z), *self.precisions.shape)))
            chi2 = np.vecdot(moved**2, self.precisions)
            log_determinant = log_determinant + np.linalg.slogdet(precision)[1]
        cost = chi2 + log_determinant
        levels = np.exp(0.5 * (cost.min(axis=1, keepdims=True) - cost))
        levels /= levels.sum(axis=1, keepdims=True)
        chi2 = np.vecdot(levels, chi2)

        solved = (
            code * (levels @ self.precisions)
            if hidden is None
            else np.einsum("nk,nkj->nj", levels, moved * self.precisions)
        )
        pull = solved @ self.basis.T
        miss = pull / (levels @ self.point_precisions)  # each coordinate, less what all the others predict for it
        pull *= miss
        each = pull[:, ::2] + pull[:, 1::2]
        if hidden is not None:
            each[hidden] = -1
        rows, suspect = np.arange(len(z)), each.argmax(axis=1)
        worst = each[rows, suspect]
        return Reading(
            pose=self.pose + solved @ self.to_angles[:, :2],
            levels=levels,
            misfit=chi2 / freedom,
            plausibility=chdtrc(freedom, chi2),
            suspect=suspect,
            surprise=worst / np.maximum((chi2 - worst) / (freedom - 2), 0.5),
            distance=np.hypot(miss[rows, 2 * suspect], miss[rows, 2 * suspect + 1]),
        )

    def condition(self, z: np.ndarray, hidden: np.ndarray | None, levels: np.ndarray, full: bool) -> list[np.ndarray]:
        """The frontal faces (n, 2L); if `full`, also pose (n, 2), roll as a unit complex number, and covariances."""
        code, gain = self._encode(z, hidden)
        precision = levels @ self.precisions
        if hidden is not None:
            gaps = _Gaps(self.basis, hidden)
            moved, gap_precision = gaps.fill(code, precision[:, None])
            code = moved[:, 0]
        code *= precision
        angles = code @ self.to_angles
        frontal = self._held_to_range(code, precision, levels, self.pose + angles[:, :2]) @ self.to_face
        frontal += self.face
        if not full:
            return [frontal]
        by_point = self.to_face.reshape(len(self.to_face), -1, 2)
        explained = precision @ (by_point[..., None] * by_point[..., None, :]).reshape(len(by_point), -1)
        covariance = self.face_covariance - explained.reshape(len(z), -1, 2, 2)
        if hidden is not None:  # what the hidden points would have explained is given back
            lost = np.linalg.solve(
                np.linalg.cholesky(gap_precision[:, 0]), (gaps.basis * precision[:, None]) @ self.to_face
            )
            lost = lost.reshape(*lost.shape[:2], -1, 2)
            covariance += lost.transpose(0, 2, 3, 1) @ lost.transpose(0, 2, 1, 3)
        roll = np.exp(1j * (np.angle(gain) + np.radians(angles[:, 2])))
        return [frontal, self.pose + angles[:, :2], roll, covariance]

    def _held_to_range(
        self, solved: np.ndarray, precision: np.ndarray, levels: np.ndarray, pose: np.ndarray
    ) -> np.ndarray:
        """Condition also on the pose being within the training range, unless the view clearly says otherwise.

        Trained on level heads, a slight tilt is more likely the shape of the face than a pose.
        """
        excess = pose - np.minimum(np.maximum(pose, self.pose_range[0]), self.pose_range[1])
        if not excess.any():
            return solved
        variance = np.maximum(levels @ self.pose_variances, 1e-6)
        within = expit(_LOG_ODDS_WITHIN - excess**2 / (2 * variance))
        return solved + precision * ((within * excess / variance) @ self.to_angles[:, :2].T)

    def _encode(self, z: np.ndarray, hidden: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """Each centred view's departure from the mean view, in `basis`; and its zoom and roll, as a complex gain."""
        if hidden is None:
            gain = z @ (self.view.conj() / np.vdot(self.view, self.view).real) + 1e-9
            return flatten(to_points(z * (1 / gain)[:, None])) @ self.basis, gain  # `basis` is blind to the mean view
        seen = ~hidden
        view = seen * (self.view - (seen @ self.view / seen.sum(axis=1))[:, None])
        gain = np.vecdot(view, z) / np.vecdot(view, view).real + 1e-9
        return flatten(to_points(z / gain[:, None] - view)) @ self.basis, gain


class _Gaps:
    """The hidden coordinates of each face, padded to one length.

    For a Gaussian, leaving coordinates out gives the same mean as setting them to their likeliest values.
    """

    def __init__(self, basis: np.ndarray, hidden: np.ndarray) -> None:
        hidden = np.repeat(hidden, 2, axis=1)
        first = np.argsort(~hidden, axis=1, stable=True)[:, : hidden.sum(axis=1).max()]
        real = np.take_along_axis(hidden, first, axis=1)
        self.basis = basis[first] * real[..., None]  # (n, gaps, d)
        self._padding = ~real[..., None] * np.eye(first.shape[1])

    def fill(self, code: np.ndarray, precisions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each of `precisions` (n, k, d): the likeliest code (n, k, d), and the gaps' precision matrix."""
        weighted = self.basis[:, None] * precisions[:, :, None]
        precision = weighted @ self.basis[:, None].swapaxes(2, 3) + self._padding[:, None]
        step = np.linalg.solve(precision, weighted @ code[:, None, :, None])
        return code[:, None] - step[..., 0] @ self.basis, precision
