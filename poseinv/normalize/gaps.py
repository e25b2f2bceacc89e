"""Hidden points in a Gaussian view, where each face has its own.

To leave coordinates out of a Gaussian gives the same mean as to set them to their likeliest values. That
takes one small solve for each face, where a new decomposition of the covariance would take a large one.
"""

import numpy as np


class Gaps:
    """The `hidden` points (n, L) of views with covariance B Λ B', where `basis` is B (2L, d).

    Below, D is (Λ + σ²)⁻¹, and H stands for the rows of B that belong to a face's hidden coordinates.
    """

    def __init__(self, basis: np.ndarray, hidden: np.ndarray) -> None:
        # Faces differ in how much is hidden. Each list is padded to the longest, with rows that do nothing.
        is_hidden, size = np.repeat(hidden, 2, axis=1), len(basis)
        most = is_hidden.sum(axis=1).max()
        hidden_first = np.argsort(~is_hidden, axis=1, stable=True)[:, :most]
        self._is_real = np.take_along_axis(is_hidden, hidden_first, axis=1)
        self._places = np.where(self._is_real, hidden_first, size + np.arange(most))
        self._padded_basis = np.vstack([basis, np.zeros((most, basis.shape[1]))])
        self._H = self._padded_basis[self._places]  # (n, gaps, d)

    def costs(self, code: np.ndarray, precisions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each `code` (n, d) at each of k noise levels (k, d): χ² without the gaps, and log|HDH'|.

        The second is what leaving them out adds to the log determinant of the view's covariance. One Cholesky
        factor gives both: bordered with HD code and code'D code, its last entry is the root of that χ².
        """
        n, most = self._places.shape
        everywhere = (self._padded_basis * precisions[:, None]) @ self._padded_basis.T  # BDB', (k, size, size)
        size = everywhere.shape[1]
        everywhere[:, np.arange(size - most, size), np.arange(size - most, size)] = 1
        places = np.pad(self._places, [(0, 0), (0, 1)])
        bordered = everywhere.reshape(len(precisions), -1).take(places[:, :, None] * size + places[:, None], axis=1)
        pull = (self._H @ (code[:, :, None] * precisions.T)).transpose(2, 0, 1)
        bordered[..., -1, :-1] = bordered[..., :-1, -1] = pull
        bordered[..., -1, -1] = (precisions @ code.T**2) * (1 + 1e-9) + 1e-9  # rounding must not make it singular
        diagonal = np.diagonal(np.linalg.cholesky(bordered), axis1=2, axis2=3).swapaxes(0, 1)
        return diagonal[..., -1] ** 2, 2 * np.log(diagonal[..., :-1]).sum(axis=2)

    def fill(self, code: np.ndarray, precision: np.ndarray) -> np.ndarray:
        """Each `code` (n, d) with its gaps at their likeliest, at its own `precision`: code - H'(HDH')⁻¹ HD code."""
        self._HD = self._H * precision[:, None]
        self._HDH = self._HD @ self._H.swapaxes(1, 2)  # the precision of the gaps
        np.einsum("nii->ni", self._HDH)[~self._is_real] = 1
        self._moves = -np.linalg.solve(self._HDH, self._HD @ code[..., None])[..., 0]
        return code + (self._moves[:, None] @ self._H)[:, 0]

    def moved_along(self, direction: np.ndarray) -> np.ndarray:
        """After `fill`: the dot product (n,) of how the hidden coordinates were moved with a `direction` (2L,)."""
        return np.vecdot(self._moves, direction.take(self._places, mode="clip"))

    def unexplained(self, to_face: np.ndarray) -> np.ndarray:
        """After `fill`: the covariance (n, L, 2, 2) of each frontal point that the hidden points would have explained.

        With T = `to_face`, that is (HDT)'(HDH')⁻¹(HDT).
        """
        root = np.linalg.inv(np.linalg.cholesky(self._HDH)) @ (self._HD @ to_face)
        by_point = root.reshape(*root.shape[:2], -1, 2)
        x, y = by_point[..., 0], by_point[..., 1]
        xx, xy, yy = (np.einsum("ngl,ngl->nl", a, b) for a, b in ((x, x), (x, y), (y, y)))
        return np.stack([xx, xy, xy, yy], axis=-1).reshape(*xx.shape, 2, 2)
