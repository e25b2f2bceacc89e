"""Hidden points in a Gaussian view, where each face has its own.

To leave coordinates out of a Gaussian gives the same mean as to set them to their likeliest values. That
takes one small solve for each face, where a new decomposition of the covariance would take a large one.
"""

import numpy as np


def precision_matrices(basis: np.ndarray, precisions: np.ndarray) -> np.ndarray:
    """BDB' at each of k noise levels, (k, 2L + 1, 2L + 1). The last row and column are zeros, for padding."""
    padded = _padded(basis)
    return (padded * precisions[:, None]) @ padded.T


class Gaps:
    """The `hidden` points (n, L) of views with covariance B Λ B', where `basis` is B (2L, d).

    Below, D is (Λ + σ²)⁻¹, and H stands for the rows of B that belong to a face's hidden coordinates.
    """

    def __init__(self, basis: np.ndarray, hidden: np.ndarray) -> None:
        # Faces differ in how much is hidden. Each list is padded to the longest, with rows that do nothing.
        is_hidden = np.repeat(hidden, 2, axis=1)
        hidden_first = np.argsort(~is_hidden, axis=1, stable=True)[:, : 2 * hidden.sum(axis=1).max()]
        self._is_padding = ~np.take_along_axis(is_hidden, hidden_first, axis=1)
        self._places = np.where(self._is_padding, len(basis), hidden_first)
        self._H = _padded(basis)[self._places]  # (n, gaps, d)

    def costs(self, code: np.ndarray, precisions: np.ndarray, matrices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each `code` (n, d) at each of k noise levels (k, d): χ² without the gaps, and log|HDH'|.

        The second is what leaving them out adds to the log determinant of the view's covariance. One Cholesky
        factor gives both: bordered with HD code and code'D code, its last entry is the root of that χ².
        Each HDH' is cut out of the `matrices` from `precision_matrices`.
        """
        places = np.column_stack([self._places, self._places[:, 0]])  # the last is overwritten by the border
        entries = places[:, :, None] * matrices.shape[1] + places[:, None]
        bordered = matrices.reshape(len(matrices), -1).take(entries, axis=1)
        face, gap = np.nonzero(self._is_padding)
        bordered[:, face, gap, gap] = 1
        bordered[..., -1, :-1] = (self._H @ (code[:, :, None] * precisions.T)).transpose(2, 0, 1)
        bordered[..., -1, -1] = (precisions @ code.T**2) * (1 + 1e-9) + 1e-9  # rounding must not make it singular
        diagonal = np.diagonal(np.linalg.cholesky(bordered), axis1=2, axis2=3).swapaxes(0, 1)  # reads the lower half
        return diagonal[..., -1] ** 2, 2 * np.log(diagonal[..., :-1]).sum(axis=2)

    def fill(self, code: np.ndarray, precision: np.ndarray) -> np.ndarray:
        """Each `code` (n, d) with its gaps at their likeliest, at its own `precision`: code - H'(HDH')⁻¹ HD code."""
        self._HD = self._H * precision[:, None]
        self._HDH = self._HD @ self._H.swapaxes(1, 2)  # the precision of the gaps
        np.einsum("nii->ni", self._HDH)[self._is_padding] = 1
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


def _padded(basis: np.ndarray) -> np.ndarray:
    return np.vstack([basis, np.zeros(basis.shape[1])])
