"""The kernel of Rudovic et al., equation 2, and the marginal likelihood that sets its parameters."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, lapack
from scipy.optimize import minimize

_BAND = 64  # columns of the N x N matrices handled at once: one triangle's worth of work, kept in cache


@dataclass(frozen=True, eq=False)
class Kernel:
    """k(a, b) = signal exp(-(a - b)' W (a - b) / 2) + linear a'b + bias, with W = diag(weights).

    In the paper's symbols `signal` is σs², `linear` σl, `bias` σb, and the observation `noise` σn².
    """

    signal: float
    linear: float
    bias: float
    noise: float
    weights: np.ndarray

    @classmethod
    def from_log(cls, theta: np.ndarray) -> "Kernel":
        """From the logarithms of signal, linear, bias, noise and the weights, in that order."""
        signal, linear, bias, noise = np.exp(theta[:4]).tolist()
        return cls(signal, linear, bias, noise, np.exp(theta[4:]))

    def log(self) -> np.ndarray:
        """The inverse of `from_log`."""
        return np.log([self.signal, self.linear, self.bias, self.noise, *self.weights])

    def __call__(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        """Equation 2 for every row of `A` against every row of `B`."""
        left, right = self.exponent_factors(A, B)
        gram = left @ right.T
        np.exp(gram, out=gram)
        gram += (self.linear * A) @ B.T
        gram += self.bias
        return gram

    def exponent_factors(self, A: np.ndarray, B: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Two matrices whose product, `left @ right.T`, is the logarithm of the first term of equation 2."""
        left = np.column_stack([A * self.weights, np.log(self.signal) - 0.5 * A**2 @ self.weights, np.ones(len(A))])
        return left, np.column_stack([B, np.ones(len(B)), -0.5 * B**2 @ self.weights])

    def diagonal(self, A: np.ndarray) -> np.ndarray:
        """k(a, a) for each row."""
        return self.signal + self.linear * np.vecdot(A, A) + self.bias


class MarginalLikelihood:
    """log p(Y | X) for outputs (N, m) that share one kernel, and its gradient by `Kernel.log()`.

    Rasmussen and Williams, equations 5.8 and 5.9. With α = K⁻¹Y and G = αα' - m K⁻¹, the slope for any
    parameter is sum(G ∘ dK) / 2. For all d weights at once that comes to one product of G ∘ radial with X,
    so nothing is N x N x d. Only lower triangles are computed, in place.
    """

    def __init__(self, X: np.ndarray, Y: np.ndarray) -> None:
        self._X, self._Y = np.asfortranarray(X, dtype=np.float64), np.asfortranarray(Y, dtype=np.float64)
        self._inner = blas.dsyrk(1.0, self._X, lower=True)
        self._radial, self._work = np.zeros_like(self._inner), np.zeros_like(self._inner)
        self._bands = [np.s_[start:, start : start + _BAND] for start in range(0, len(X), _BAND)]

    def __call__(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        kernel, X, Y, radial, work = Kernel.from_log(theta), self._X, self._Y, self._radial, self._work
        (n, m), diagonal = Y.shape, np.diag_indices(len(Y))
        left, right = kernel.exponent_factors(X, X)
        for band in self._bands:
            part, total = radial[band], work[band]
            np.exp(np.matmul(right[band[1]], left[band[0]].T, out=part.T), out=part.T)
            np.multiply(self._inner[band], kernel.linear, out=total)
            total += part
            total += kernel.bias
        work[diagonal] += kernel.noise

        if lapack.dpotrf(work, lower=True, overwrite_a=True, clean=False)[1]:
            raise np.linalg.LinAlgError("The kernel matrix is not positive definite; raise the kernel's noise.")
        log_determinant = 2 * np.log(work[diagonal]).sum()
        lapack.dpotri(work, lower=True, overwrite_c=True)
        alpha = blas.dsymm(1.0, work, Y, lower=True)
        fit = np.einsum("ij,ij->", alpha, Y)
        blas.dsyrk(1.0, alpha, beta=-m, c=work, lower=True, overwrite_c=True)  # G

        by_noise = kernel.noise * work[diagonal].sum()
        by_bias = kernel.bias * blas.dsymv(1.0, work, np.ones(n), lower=True).sum()
        for band in self._bands:
            radial[band] *= work[band]
        row_sums = blas.dsymv(1.0, radial, np.ones(n), lower=True)
        by_signal = row_sums.sum()
        by_linear = fit - n * m - by_signal - by_bias - by_noise  # the four terms add up to sum(G ∘ K)
        across = blas.dtrmm(2.0, radial, X, lower=True) - (radial[diagonal] + row_sums)[:, None] * X
        by_weights = kernel.weights * np.einsum("ij,ij->j", X, across)
        value = -0.5 * (fit + m * log_determinant + n * m * np.log(2 * np.pi))
        return float(value), 0.5 * np.array([by_signal, by_linear, by_bias, by_noise, *by_weights])


def learn_kernel(X: np.ndarray, Y: np.ndarray, max_iter: int) -> Kernel:
    """Maximise the marginal likelihood of centred `X` and `Y` over every parameter, by L-BFGS."""
    spread, variance = X.var(axis=0).sum() + 1e-12, Y.var(axis=0).mean() + 1e-12
    start = Kernel(
        variance, variance / spread, 0.1 * variance, 0.05 * variance, np.full(X.shape[1], 0.3 / spread)
    ).log()
    likelihood = MarginalLikelihood(X, Y)

    def cost(theta: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = likelihood(theta)
        return -value / Y.size, -slope / Y.size

    # Within these bounds the noise stays far enough above rounding error for the Cholesky factor to exist.
    bounds = np.stack([start - 7, start + 7], axis=1)
    return Kernel.from_log(minimize(cost, start, jac=True, bounds=bounds, options={"maxiter": max_iter}).x)
