"""Hidden points in a Gaussian view.

To leave coordinates out of a Gaussian gives the same mean as to set them to their likeliest values. That
takes one small solve for each face, where a new decomposition of the covariance would take a large one.
"""

import numpy as np


class Gaps:
    """The `hidden` points (n, L) of views with covariance B Λ B', at each of k noise levels.

    `basis` is B (2L, d), and `precisions` (n, k, d) is the diagonal of D = (Λ + σ²)⁻¹. Below, H stands for
    the rows of B that belong to a face's hidden coordinates.
    """

    def __init__(self, basis: np.ndarray, hidden: np.ndarray, precisions: np.ndarray) -> None:
        # Faces differ in how much is hidden. Each list is padded to the longest, with rows that do nothing.
        is_hidden = np.repeat(hidden, 2, axis=1)
        hidden_first = np.argsort(~is_hidden, axis=1, stable=True)[:, : is_hidden.sum(axis=1).max()]
        is_real = np.take_along_axis(is_hidden, hidden_first, axis=1)
        padding = ~is_real[..., None] * np.eye(is_real.shape[1])

        self._H = basis[hidden_first] * is_real[..., None]  # (n, gaps, d)
        self._HD = self._H[:, None] * precisions[:, :, None]  # (n, k, gaps, d)
        self._HDH = self._HD @ self._H[:, None].swapaxes(2, 3) + padding[:, None]  # the precision of the gaps

    def fill(self, code: np.ndarray) -> np.ndarray:
        """The `code` (n, d) of each view with its gaps at their likeliest, (n, k, d): code - H'(HDH')⁻¹ HD code."""
        move = np.linalg.solve(self._HDH, self._HD @ code[:, None, :, None])[..., 0]
        return code[:, None] - move @ self._H

    def log_determinants(self) -> np.ndarray:
        """What leaving the gaps out adds (n, k) to the log determinant of the view's covariance: log|HDH'|."""
        return np.linalg.slogdet(self._HDH).logabsdet

    def unexplained(self, to_face: np.ndarray) -> np.ndarray:
        """The covariance (n, L, 2, 2) of each frontal point that the hidden points would have explained.

        With T = `to_face`, that is (HDT)'(HDH')⁻¹(HDT), at the first noise level.
        """
        root = np.linalg.solve(np.linalg.cholesky(self._HDH[:, 0]), self._HD[:, 0] @ to_face)
        by_point = root.reshape(*root.shape[:2], -1, 2).swapaxes(1, 2)  # (n, L, gaps, 2)
        return by_point.swapaxes(2, 3) @ by_point
