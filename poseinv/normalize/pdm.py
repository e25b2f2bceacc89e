"""The point distribution models that Rudovic et al. compare against."""

import numpy as np
import sklearn
from scipy.spatial.transform import Rotation

from ..landmarks import SchemeLike, align_similarity, flatten, guess_pose, rotation, to_complex, to_points
from .base import Normalizer
from .depth import triangulate, turned_rows

_STEPS = 4  # more change the RMSE by under 0.01 mm


class PDM2DNormalizer(Normalizer):
    """Cootes and Taylor's model: the nearest frontal face within 3 standard deviations on `n_modes` modes.

    It has no notion of pose, so it explains a turn as well as it can by a change of shape.
    """

    def __init__(self, scheme: SchemeLike = "face39", n_modes: int = 15) -> None:
        self.scheme = scheme
        self.n_modes = n_modes

    def _fit(self, X: np.ndarray, frontal: np.ndarray, pose: np.ndarray) -> None:
        self._learn_modes(frontal)

    def _learn_modes(self, shapes: np.ndarray) -> None:
        rows = flatten(shapes)
        pca = sklearn.decomposition.PCA(min(self.n_modes, *rows.shape), svd_solver="covariance_eigh").fit(rows)
        self.mean_, self.modes_ = (pca.mean_.reshape(shapes.shape[1:]), pca.components_.reshape(-1, *shapes.shape[1:]))
        self.spread_ = np.sqrt(pca.explained_variance_ + 1e-12)

    def _predict(self, X: np.ndarray) -> np.ndarray:
        shape = self.mean_
        for _ in range(_STEPS):
            weights = flatten(align_similarity(X, shape) - self.mean_) @ flatten(self.modes_).T
            shape = self.mean_ + np.tensordot(weights.clip(-3 * self.spread_, 3 * self.spread_), self.modes_, 1)
        return align_similarity(shape, self.mean_face_)


class PDM3DNormalizer(PDM2DNormalizer):
    """A 3D shape model, fitted together with a weak-perspective camera by Gauss-Newton (after Zhu and Ji).

    Its 3D training shapes are triangulated from the pairs, which is exact for clean orthographic views.
    The modes have a Gaussian prior, weighed against each face's own residual.
    """

    _batch = 128  # so that the Jacobians stay in the processor's cache

    def _fit(self, X: np.ndarray, frontal: np.ndarray, pose: np.ndarray) -> None:
        turned = turned_rows(pose)
        depth = triangulate(X[turned], frontal[turned], pose[turned]).real
        self._learn_modes(np.concatenate([frontal[turned], depth[..., None]], axis=2))

    def _predict(self, X: np.ndarray) -> np.ndarray:
        n, n_modes = len(X), len(self.modes_)
        turn = rotation(guess_pose(X, self.mean_, np.ones(X.shape[1])))
        weights, modes = np.zeros((n, n_modes)), self.modes_.transpose(2, 0, 1).reshape(3, -1)
        z = to_complex(X)
        z = z - z.mean(axis=1, keepdims=True)
        jacobian = np.zeros((n, 2, n_modes + 4, X.shape[1]))  # by modes, small turns about x, y and z, and zoom
        for _ in range(_STEPS):
            x, y, depth = (turn @ (self.mean_ + np.tensordot(weights, self.modes_, 1)).swapaxes(1, 2)).swapaxes(0, 1)
            view = x + 1j * y
            residual = to_points(z * (np.vecdot(view, view) / np.vecdot(view, z))[:, None] - view).swapaxes(1, 2)
            jacobian[:, :, :n_modes] = (turn[:, :2].reshape(-1, 3) @ modes).reshape(n, 2, n_modes, -1)
            jacobian[:, 0, -3:], jacobian[:, 1, -4] = np.stack([depth, -y, x], axis=1), -depth
            jacobian[:, 1, -2:] = np.stack([x, y], axis=1)
            normal = (jacobian @ jacobian.swapaxes(2, 3)).sum(axis=1)
            slope = (jacobian @ residual[..., None]).sum(axis=1)
            prior = ((residual**2).mean(axis=(1, 2)) + 1e-6)[:, None] / self.spread_**2
            normal[:, range(n_modes), range(n_modes)] += prior
            slope[:, :n_modes, 0] -= prior * weights
            step = np.linalg.solve(normal, slope)[..., 0]
            weights += step[:, :n_modes]
            turn = Rotation.from_rotvec(step[:, -4:-1] * [1, 1, 0]).as_matrix() @ turn  # roll and zoom are realigned
        return align_similarity((self.mean_ + np.tensordot(weights, self.modes_, 1))[..., :2], self.mean_face_)
