from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, DotProduct, Matern, WhiteKernel

from poseinv.normalize import GaussianProcess, Kernel, MarginalLikelihood

RNG = np.random.default_rng(0)
X, QUERY = RNG.normal(size=(140, 4)), RNG.normal(size=(9, 4))  # more rows than one band
Y = np.sin(X[:, :3]) + X[:, 1:2] + RNG.normal(0, 0.1, (140, 3))
X, Y = X - X.mean(axis=0), Y - Y.mean(axis=0)
KERNEL = Kernel(signal=1.3, linear=0.4, bias=0.2, noise=0.05, weights=np.array([0.5, 1.0, 0.2, 2.0]))


SMOOTHNESS = {"rbf": np.inf, "matern32": 1.5, "matern52": 2.5}


def oracle(noise=KERNEL.noise, profile="rbf"):
    kernel = (
        ConstantKernel(KERNEL.signal) * Matern(KERNEL.weights**-0.5, nu=SMOOTHNESS[profile])
        + ConstantKernel(KERNEL.linear) * DotProduct(0, "fixed")
        + ConstantKernel(KERNEL.bias)
        + WhiteKernel(noise)
    )
    return GaussianProcessRegressor(kernel, alpha=0, optimizer=None).fit(X, Y)


@pytest.mark.parametrize("extra", [0, 0.7])
@pytest.mark.parametrize("profile", SMOOTHNESS)
def test_mean_and_variance_match_scikit_learn(profile, extra):
    expected, deviation = oracle(KERNEL.noise + extra, profile).predict(QUERY, return_std=True)
    mean, variance = GaussianProcess(replace(KERNEL, profile=profile)).fit(X, Y).posterior(QUERY, extra)
    assert_allclose(mean, expected, rtol=0, atol=1e-8)
    assert_allclose(variance + KERNEL.noise + extra, deviation[:, 0] ** 2, rtol=0, atol=1e-8)


def test_predict_is_the_posterior_mean():
    assert_allclose(GaussianProcess(KERNEL).fit(X, Y).predict(QUERY), oracle().predict(QUERY), rtol=0, atol=1e-8)


@pytest.mark.parametrize("profile", SMOOTHNESS)
def test_likelihood_and_gradient_match_scikit_learn(profile):
    theirs = oracle(profile=profile)
    expected, slope = theirs.log_marginal_likelihood(theirs.kernel_.theta, eval_gradient=True)
    likelihood = MarginalLikelihood(X, Y, profile)
    likelihood(KERNEL.log() + 1)  # its buffers are reused, so an earlier call must leave no trace
    value, gradient = likelihood(KERNEL.log())
    assert_allclose(value, expected, rtol=0, atol=1e-7)
    assert_allclose(gradient, [*slope[[0, 5, 6, 7]], *(-slope[1:5] / 2)], rtol=0, atol=1e-7)


def test_degrees_of_freedom_is_the_trace_of_the_smoother():
    K = KERNEL(X, X)
    expected = np.trace(np.linalg.solve(K + (KERNEL.noise + 0.3) * np.eye(len(K)), K))
    assert_allclose(GaussianProcess(KERNEL).fit(X, Y).degrees_of_freedom(0.3), expected)


def test_learning_finds_the_noise_and_the_irrelevant_input():
    kernel = GaussianProcess(max_iter=200).fit(X, Y).kernel_
    assert_allclose(kernel.noise, 0.01, rtol=0.3)
    assert kernel.weights[3] < kernel.weights[:3].min() / 20


def test_inducing_points_match_the_dense_nystrom_formula():
    sparse = GaussianProcess(KERNEL, max_exact=50, n_inducing=40).fit(X, Y)
    Z = sparse.inputs_
    through = np.linalg.solve(KERNEL(Z, Z), KERNEL(Z, X))
    cross, noisy = KERNEL(QUERY, Z) @ through, KERNEL(X, Z) @ through + KERNEL.noise * np.eye(len(X))
    mean, variance = sparse.posterior(QUERY)
    assert len(Z) == 40
    assert_allclose(mean, cross @ np.linalg.solve(noisy, Y), atol=1e-6)
    assert_allclose(variance, KERNEL.diagonal(QUERY) - np.diag(cross @ np.linalg.solve(noisy, cross.T)), atol=1e-6)


@pytest.mark.parametrize("max_exact, extra, tolerance", [(1250, 0.7, 1e-5), (1250, 1e-6, 1e-10), (50, 0.7, 1e-10)])
def test_many_rows_at_once_get_the_answers_of_a_few(max_exact, extra, tolerance):
    """Single precision is used only for an exact fit with plenty of noise, and never for the mean."""
    process = GaussianProcess(KERNEL, max_exact=max_exact, n_inducing=40).fit(X, Y)
    many = np.random.default_rng(1).normal(size=(600, 4))
    means, variances = zip(*(process.posterior(few, extra) for few in np.split(many, 6)))
    mean, variance = process.posterior(many, extra, quick=True)
    assert_allclose(mean, np.concatenate(means), rtol=0, atol=1e-10)
    assert_allclose(variance, np.concatenate(variances), rtol=0, atol=tolerance)
