"""Thin-plate splines from a neutral face: McCall and Trivedi, section 2."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist, pdist
from scipy.special import xlogy

from ..landmarks import check_points, flatten, to_complex, to_points

MAX_LANDMARKS = 2000


class ThinPlateSpline:
    """The least-bent warps that take `neutral` (L, 2) to other faces (n, L, 2).

    L of equation 5 depends on the neutral face alone, so it is inverted once, here.
    """

    def __init__(self, neutral: ArrayLike) -> None:
        self.neutral = points = np.array(neutral, dtype=np.float64)
        if points.ndim != 2 or points.shape[1] != 2 or not 3 <= len(points) <= MAX_LANDMARKS:
            raise ValueError(
                f"neutral has shape {points.shape}; give one face, (L, 2), of 3 to {MAX_LANDMARKS} points."
            )
        if not np.isfinite(points).all():
            raise ValueError("neutral holds NaN or inf; choose a frame in which every point was found.")
        centred, gaps = points - points.mean(axis=0), pdist(points)
        if gaps.min() <= 1e-7 * gaps.max():
            i, j = np.transpose(np.triu_indices(len(points), 1))[gaps.argmin()]
            raise ValueError(f"Landmarks {i} and {j} of neutral are a repeated point; leave one of them out.")
        if np.linalg.matrix_rank(centred, rtol=1e-7) < 2:
            raise ValueError("The landmarks of neutral are collinear; add a point that is off their line.")
        self.kernel = self._radial(points)  # K, equation 7
        affine = np.column_stack([np.ones(len(points)), centred])  # P, equation 6
        system = np.block([[self.kernel, affine], [affine.T, np.zeros((3, 3))]])
        self.solver = np.linalg.inv(system)[:, : len(points)]  # equation 4; the padding of Y is zero
        self.solver[-3] -= points.mean(axis=0) @ self.solver[-2:]

    def _radial(self, points: np.ndarray) -> np.ndarray:
        squared = cdist(points, self.neutral, "sqeuclidean")
        return xlogy(squared, squared)  # U of equation 1

    def _solve(self, points: ArrayLike) -> np.ndarray:
        """The rows [W; T; A] (n, L + 3, 2) of equation 4."""
        faces = check_points(points, len(self.neutral), "points")
        return to_points(to_complex(faces) @ self.solver.T)

    def weights(self, points: ArrayLike) -> np.ndarray:
        """The non-affine part W, (n, L, 2)."""
        return self._solve(points)[:, :-3]

    def affine(self, points: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The affine part: A (n, 2, 2) and T (n, 2), which act on a row p as `p @ A + T`."""
        solved = self._solve(points)
        return solved[:, -2:], solved[:, -3]

    def features(self, points: ArrayLike) -> np.ndarray:
        """Equation 8, (n, L, 2). With points as rows it is `W @ inv(A)`, which no affine map of `points` changes."""
        solved = self._solve(points)
        return solved[:, :-3] @ _invert(solved[:, -2:])

    def bending_norm(self, points: ArrayLike) -> np.ndarray:
        """Equation 9, (n,). It grows as the face nears the camera; `intensity` does not."""
        return self.energy(self.weights(points))

    def intensity(self, points: ArrayLike) -> np.ndarray:
        """Equation 9 on the features of equation 8, (n,): the strength of an expression, whatever the affine map."""
        return self.energy(self.features(points))

    def energy(self, weights: np.ndarray) -> np.ndarray:
        """trace(W' K W) for each of `weights` (n, L, 2)."""
        z = to_complex(weights)
        return np.maximum(np.vecdot(z, z @ self.kernel).real, 0)

    def principal_warps(self) -> tuple[np.ndarray, np.ndarray]:
        """Bookstein's bending energies (L - 3,), gentlest first, and their patterns of displacement (L - 3, L)."""
        energies, patterns = np.linalg.eigh(self.solver[:-3])
        return energies[3:], patterns.T[3:]

    def warp(self, points: ArrayLike, query: ArrayLike, affine: bool = True) -> np.ndarray:
        """Equation 3: where each face's warp takes the `query` points (..., 2). The result is (n, ..., 2).

        Without `affine`, that part is undone, which leaves the bending in the neutral face's frame.
        """
        solved, flat = self._solve(points), np.reshape(query, (-1, 2)).astype(np.float64)
        if not affine:
            solved[:, :-3] = solved[:, :-3] @ _invert(solved[:, -2:])
            # U's offset depends on the units, so T is set to keep the centre of the landmarks still.
            solved[:, -3], solved[:, -2:] = -self.kernel.mean(axis=0) @ solved[:, :-3], np.eye(2)
        terms = np.column_stack([self._radial(flat), np.ones(len(flat)), flat])
        moved = flatten(solved) @ np.kron(terms.T, np.eye(2))  # one product for all faces
        return moved.reshape(len(solved), *np.shape(query))

    def describe(self, points: ArrayLike) -> np.ndarray:
        """Rows (n, 2L + 1) for `SplineClassifier`: the features, then the intensity."""
        features = self.features(points)
        return np.column_stack([flatten(features), self.energy(features)])


def _invert(A: np.ndarray) -> np.ndarray:
    """Inverses of (n, 2, 2) by the adjugate, which is ten times as fast as LAPACK at this size."""
    a, b, c, d = A[:, 0, 0], A[:, 0, 1], A[:, 1, 0], A[:, 1, 1]
    determinant = a * d - b * c
    flat = np.abs(determinant) <= 1e-9 * (a * a + b * b + c * c + d * d)
    if flat.any():
        raise ValueError(
            f"The points of face {flat.argmax()} are collinear, so its affine part has no inverse; drop it."
        )
    return (np.stack([d, -b, -c, a], axis=1) / determinant[:, None]).reshape(-1, 2, 2)


def grid_lines(points: np.ndarray, n_lines: int = 11, margin: float = 0.15) -> np.ndarray:
    """The lines (2 * n_lines, 31, 2) of a square grid around `points`, for `ThinPlateSpline.warp`."""
    half = (0.5 + margin) * np.ptp(points, axis=0).max()
    rows = np.stack(np.meshgrid(np.linspace(-half, half, 31), np.linspace(-half, half, n_lines)), axis=-1)
    return np.concatenate([rows, rows[..., ::-1]]) + (points.min(axis=0) + points.max(axis=0)) / 2
