"""The marginal likelihood that sets a kernel's parameters: Rasmussen and Williams, equations 5.8 and 5.9."""

import numpy as np
from scipy.linalg import blas, lapack
from scipy.optimize import minimize

from .kernel import Kernel

_BAND = 64  # columns of an N x N matrix that are handled at once, so that they stay in the processor's cache
_LOG_RANGE = 7  # parameters stay within e⁷ of their start, where the noise is still well above rounding error
_TINY = 1e-12


class MarginalLikelihood:
    """log p(Y | X) for outputs Y (N, m) that share one kernel, and its gradient by `Kernel.log()`.

    With K the kernel matrix plus the noise, and α = K⁻¹Y:

        log p = -(sum(α ∘ Y) + m log|K| + N m log 2π) / 2
        d log p = sum(G ∘ dK) / 2,  where G = αα' - m K⁻¹

    Every N x N matrix here is symmetric, so only its lower triangle is computed. One array holds K, then
    its Cholesky factor, then K⁻¹ and then G, as making new ones would take longer than the arithmetic.
    """

    def __init__(self, X: np.ndarray, Y: np.ndarray, profile: str = "rbf") -> None:
        self._X = np.asfortranarray(X, dtype=np.float64)  # LAPACK works in place on columns
        self._Y = np.asfortranarray(Y, dtype=np.float64)
        self._profile = profile
        self._inner = blas.dsyrk(1.0, self._X, lower=True)  # XX', with zeros above the diagonal
        self._matrix = np.zeros_like(self._inner)
        self._radial_slope = np.zeros_like(self._inner)
        self._bands = [(slice(start, None), slice(start, start + _BAND)) for start in range(0, len(X), _BAND)]

    def __call__(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        kernel = Kernel.from_log(theta, self._profile)
        n, m = self._Y.shape
        K = self._kernel_matrix(kernel)
        inverse, log_determinant = _invert_in_place(K)
        alpha = blas.dsymm(1.0, inverse, self._Y, lower=True)
        misfit = np.einsum("ij,ij->", alpha, self._Y)
        value = -0.5 * (misfit + m * log_determinant + n * m * np.log(2 * np.pi))

        # G = αα' - m K⁻¹
        G = blas.dsyrk(1.0, alpha, beta=-m, c=inverse, lower=True, overwrite_c=True)
        # By the logarithm of a factor, dK is that factor's own term of K.
        by_noise = kernel.noise * np.trace(G)
        by_bias = kernel.bias * _row_sums(G).sum()
        by_linear = kernel.linear * self._sum_of_product(G, self._inner)
        # The four terms make up K, and sum(G ∘ K) = sum(α ∘ Y) - N m.
        by_signal = misfit - n * m - by_noise - by_bias - by_linear
        by_weights = kernel.weights * self._by_weights(G)
        return float(value), 0.5 * np.array([by_signal, by_linear, by_bias, by_noise, *by_weights])

    def _kernel_matrix(self, kernel: Kernel) -> np.ndarray:
        """K + σn² I. The slope of its radial term is kept for the gradient."""
        left, right = kernel.exponent_factors(self._X, self._X)
        for rows, columns in self._bands:
            band, slope_band = self._matrix[rows, columns], self._radial_slope[rows, columns]
            exponent = np.matmul(right[columns], left[rows].T, out=slope_band.T).T
            radial, slope = kernel.radial(exponent)
            if slope is not exponent:
                slope_band[:] = slope
            np.multiply(self._inner[rows, columns], kernel.linear, out=band)
            band += radial
            band += kernel.bias
        self._matrix[np.diag_indices(len(self._X))] += kernel.noise
        return self._matrix

    def _sum_of_product(self, A: np.ndarray, B: np.ndarray) -> float:
        """sum(A ∘ B) for symmetric matrices, where B holds zeros above its diagonal."""
        lower = sum(np.einsum("ij,ij->", A[band], B[band]) for band in self._bands)
        return 2 * lower - A.diagonal() @ B.diagonal()

    def _by_weights(self, G: np.ndarray) -> np.ndarray:
        """sum(G ∘ dK) for every weight w_c at once, without an N x N x d array.

        With H = G ∘ radial slope, it is -Σ_ij H_ij (x_ic - x_jc)² / 2 = x_c' H x_c - Σ_i (Σ_j H_ij) x_ic².
        """
        H, X = self._radial_slope, self._X
        for band in self._bands:
            H[band] *= G[band]
        # For a symmetric H with lower triangle T, x'Hx = 2 x'Tx less the diagonal, which that counts twice.
        twice_lower = blas.dtrmm(2.0, H, X, lower=True)
        return np.einsum("ij,ij->j", X, twice_lower - (H.diagonal() + _row_sums(H))[:, None] * X)


def _invert_in_place(K: np.ndarray) -> tuple[np.ndarray, float]:
    """K⁻¹ and log|K|, from the Cholesky factor L of K = LL'."""
    L, failed = lapack.dpotrf(K, lower=True, overwrite_a=True, clean=False)
    if failed:
        raise np.linalg.LinAlgError("The kernel matrix is not positive definite; raise the kernel's noise.")
    log_determinant = 2 * np.log(L.diagonal()).sum()
    inverse, _ = lapack.dpotri(L, lower=True, overwrite_c=True)
    return inverse, log_determinant


def _row_sums(symmetric: np.ndarray) -> np.ndarray:
    return blas.dsymv(1.0, symmetric, np.ones(len(symmetric)), lower=True)


def learn_kernel(X: np.ndarray, Y: np.ndarray, max_iter: int, profile: str = "rbf") -> tuple[Kernel, int]:
    """Maximise the marginal likelihood of centred `X` and `Y` by L-BFGS. Also says how many steps that took."""
    input_spread, output_variance = X.var(axis=0).sum() + _TINY, Y.var(axis=0).mean() + _TINY
    # To begin with, either term alone could explain the outputs, and most inputs resemble each other.
    start = Kernel(
        signal=output_variance,
        linear=output_variance / input_spread,
        bias=0.1 * output_variance,
        noise=0.05 * output_variance,
        weights=np.full(X.shape[1], 0.3 / input_spread),
    ).log()
    likelihood = MarginalLikelihood(X, Y, profile)

    def cost(theta: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = likelihood(theta)
        return -value / Y.size, -gradient / Y.size

    bounds = np.column_stack([start - _LOG_RANGE, start + _LOG_RANGE])
    best = minimize(cost, start, jac=True, bounds=bounds, options={"maxiter": max_iter})
    return Kernel.from_log(best.x, profile), best.nit
