from copy import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline

import poseinv
from poseinv import experiments
from poseinv.experiments.missing import WithoutGap
from poseinv.experiments.study import OUR_CGPR, OUR_GPR, PAPER_CGPR, PAPER_GPR
from poseinv.landmarks import Scheme, flatten, rmse, to_complex, to_points
from poseinv.normalize import GaussianProcess, Kernel, PDM3DNormalizer, RidgeNormalizer, covariance_intersection
from poseinv.recognition import PosewiseSVM

from .conftest import SMALL_GRID

METHODS = experiments.standard_methods()


def scramble(points, seed):
    """Give each face its own position, scale and roll."""
    rng = np.random.default_rng(seed)
    gain = rng.uniform(0.01, 9, len(points)) * np.exp(2j * np.pi * rng.random(len(points)))
    return to_points(gain[:, None] * to_complex(points)) + rng.normal(0, 300, (len(points), 1, 2))


@pytest.fixture(scope="module")
def models(pairs):
    return {name: experiments.fit_pairs(method, pairs) for name, method in METHODS.items()}


@pytest.mark.parametrize("name", METHODS)
def test_position_scale_and_roll_change_nothing(name, models, pairs, new):
    X = poseinv.view(new.points[:30], (20, -7))
    expected = models[name].predict(X)
    assert_allclose(models[name].predict(scramble(X, 0)), expected, atol=1e-4)
    refitted = clone(METHODS[name]).fit(scramble(pairs.X, 1), scramble(pairs.frontal, 2), pose=pairs.pose)
    assert rmse(refitted.predict(X), expected).max() < 0.1
    assert_allclose(refitted.predict(X).mean(axis=0), expected.mean(axis=0), atol=0.1)


@pytest.mark.parametrize("name", METHODS)
def test_answers_are_centred_upright_and_in_mm(name, models, known):
    frontal = models[name].predict(scramble(known.points[..., :2], 0))
    left, right = frontal.mean(axis=0)[list(known.scheme.eye_corners)]
    assert_allclose(frontal.mean(axis=1), 0, atol=0.3)
    assert_allclose(right - left, [90, 0], atol=2)
    assert models[name].predict(frontal[:0]).shape == (0, 39, 2)


def test_methods_rank_as_they_should_at_an_unseen_pose(models, new):
    error = {
        name: -model.score(poseinv.view(new.points, (21, -6)), new.points[..., :2]) for name, model in models.items()
    }
    assert (
        error["continuous"] < error[OUR_CGPR] < 0.9 * error[PAPER_GPR] < error["mean face"] < error["no normalisation"]
    )
    assert error["3D-PDM"] < error["2D-PDM"] < error["no normalisation"]


def test_default_couplings_are_in_use_and_pruning_them_leaves_gpr(models, new):
    X, cgpr = poseinv.view(new.points, (15, 15)), models[OUR_CGPR]
    assert len(cgpr.active_couplings()) > 14 * 4
    assert np.abs(cgpr.predict(X) - models[OUR_GPR].predict(X)).max() > 0.1
    try:
        assert_allclose(cgpr.set_params(c_min=1).predict(X), models[OUR_GPR].predict(X), atol=1e-6)
    finally:
        cgpr.set_params(c_min=None)


def test_the_papers_rows_use_the_papers_choices(models, new):
    gpr, cgpr, X = models[PAPER_GPR], models[PAPER_CGPR], poseinv.view(new.points, (21, -6))
    assert gpr.registration == cgpr.registration == "affine" and not cgpr.active_couplings()
    assert_allclose(cgpr.predict(X), gpr.predict(X), atol=1e-6)


def test_literal_cgpr_is_equations_5_to_10_as_printed(known):
    """Two turned poses, with every quantity worked out again from dense matrices."""
    pairs = poseinv.synthesize(known.query("intensity in [0, 4]")[:60], [(20, 0), (23, 0)], sigma=0.5)
    pairs = pairs[np.r_[0:30, 90:120]]  # each pose has other people, so either expert can be the surer
    kernel = Kernel(signal=4, linear=0.01, bias=0.1, noise=0.2, weights=np.full(78, 1e-3))
    model = poseinv.CGPRNormalizer(coupling="literal", c_min=0, p_min=1, process=GaussianProcess(kernel))
    model.fit(pairs.X, pairs.frontal, pairs.pose)
    views = [model.register(pairs.X[pairs.pose[:, 0] == pan], k) for k, pan in enumerate((20, 23))]
    targets = np.split(flatten(poseinv.align_similarity(pairs.frontal, model.mean_face_)), [30])

    def process(k, rows, extra=0.0):
        centre, D = views[k].mean(axis=0), targets[k]
        K, cross = kernel(views[k] - centre, views[k] - centre), kernel(rows - centre, views[k] - centre)
        inverse = np.linalg.inv(K + (kernel.noise + extra) * np.eye(len(D)))
        variance = np.diag(kernel(rows - centre, rows - centre) - cross @ inverse @ cross.T)
        return cross @ inverse @ (D - D.mean(axis=0)) + D.mean(axis=0), variance, np.trace(K @ inverse)

    X = poseinv.view(known.query("intensity in [0, 4]")[:60].points, (20, 0), 0.5)
    X = X[model.pose_weights(X)[:, 0] == 1]
    rows, sigma2 = model.register(X, 0), np.mean((process(0, views[0])[0] - process(1, views[0])[0]) ** 2)
    (own, own_variance, own_freedom), (other, other_variance, freedom) = process(0, rows), process(1, rows, sigma2)
    assert_allclose(
        [model.couplings_[0].variance, model.couplings_[0].ratio], [sigma2, freedom / own_freedom], rtol=1e-5
    )
    assert 0 < (own_variance < other_variance).sum() < len(X)
    assert_allclose(
        flatten(model.predict(X)), np.where((own_variance < other_variance)[:, None], own, other), atol=1e-4
    )


def test_interpolation_and_not_coupling_helps_between_the_poses(models, new):
    def error(name, pose, interpolate):
        model = copy(models[name]).set_params(interpolate=interpolate)
        return -model.score(poseinv.view(new.points, pose), new.points[..., :2])

    between, trained = (21, -6), (15, 15)
    plain = error(OUR_GPR, between, False)
    assert error(OUR_GPR, between, True) < 0.8 * plain and error(OUR_CGPR, between, False) > 0.9 * plain
    assert error(OUR_GPR, trained, True) < 1.1 * error(OUR_GPR, trained, False)


def test_coupling_recovers_a_missing_expression(cohort):
    methods = {OUR_GPR: METHODS[OUR_GPR], OUR_CGPR: METHODS[OUR_CGPR], "complete": WithoutGap(METHODS[OUR_GPR])}
    rows = experiments.run_missing(cohort.select("face39"), methods=methods).query("expression != 'neutral'")
    without, coupled, complete = rows.groupby("method", sort=False)["rmse"].mean()
    assert (without - coupled) / (without - complete) > 0.6


def test_covariance_intersection_matches_a_search_over_omega():
    means, variances = np.array([[[1.0, 2]], [[5.0, 0]]]), np.array([[2.0], [0.5]])
    omega = np.linspace(0, 1, 101)[:, None]
    V = 1 / (omega / 2 + (1 - omega) / 0.5)
    f = V * (omega / 2 * means[0] + (1 - omega) / 0.5 * means[1])
    for minimise, at in (True, V.argmin()), (False, 50):
        mean, variance = covariance_intersection(means, variances, minimise)
        assert_allclose([*mean[0], *variance], [*f[at], *V[at]])


def test_the_best_pose_is_kept_when_none_passes_p_min(pairs, new):
    model = poseinv.GPRNormalizer(p_min=1).fit(pairs.X, pairs.frontal, pairs.pose)
    assert_allclose(model.pose_weights(poseinv.view(new.points, (7, 7))).max(axis=1), 1)


def test_the_manifold_is_lda_and_finds_trained_poses(pairs, new):
    manifold = poseinv.PoseManifold(noise=0).fit(pairs.X, pairs.pose)
    shapes = flatten(poseinv.align_similarity(pairs.X, manifold.mean_face_))
    theirs = LinearDiscriminantAnalysis().fit_transform(shapes, pairs.pose @ [1000, 1])
    for axis in range(3):
        assert abs(np.corrcoef(manifold.transform(pairs.X)[:, axis], theirs[:, axis])[0, 1]) > 0.999
    seen = poseinv.synthesize(new, SMALL_GRID)
    assert (manifold.predict(seen.X) == seen.pose).all(axis=1).mean() > 0.95


def test_the_3d_pdm_recovers_a_face_that_it_can_express(pairs):
    model = PDM3DNormalizer().fit(pairs.X, pairs.frontal, pairs.pose)
    solid = model.mean_ + np.tensordot(np.random.default_rng(0).normal(size=(20, 15)) * model.spread_, model.modes_, 1)
    assert rmse(model.predict(poseinv.view(solid, (40, -25))), solid[..., :2]).mean() < 0.05


@pytest.mark.parametrize("name", [OUR_CGPR, "continuous", "3D-PDM"])
def test_any_poses_unequal_rows_and_a_scheme_of_ones_own(name, known, new):
    pairs = poseinv.synthesize(known.query("intensity in [0, 4]"), [(-40, 0), (40, 0)], sigma=0.5)[np.arange(300)]
    model = clone(METHODS[name]).set_params(scheme=Scheme("mine", 39, known.scheme.eye_corners))
    assert (
        -model.fit(pairs.X, pairs.frontal, pairs.pose).score(poseinv.view(new.points, (40, 0)), new.points[..., :2]) < 2
    )


def test_pipelines_and_grouped_cross_validation(pairs):
    subject, label = pairs.views.label("subject"), pairs.views.label("expression")
    scores = cross_val_score(
        make_pipeline(RidgeNormalizer()),
        pairs.X,
        pairs.frontal,
        groups=subject,
        cv=GroupKFold(3),
        params={"ridgenormalizer__pose": pairs.pose},
    )
    assert (scores > -2).all() and (scores < -0.3).all()
    known = {"frontal": pairs.frontal, "pose": pairs.pose}
    assert (
        cross_val_score(
            poseinv.ExpressionRecognizer(), pairs.X, label, groups=subject, cv=GroupKFold(3), params=known
        ).min()
        > 0.75
    )


def test_posewise_svms_use_the_right_pose(pairs, new):
    model = PosewiseSVM().fit(pairs.X, pairs.views.label("expression"), pairs.pose)
    strong = new.query("intensity == 4")
    assert model.score(poseinv.view(strong.points, (30, -15)), strong.label("expression")) > 0.8


def with_value(array, value):
    changed = array.copy()
    changed[3] = value
    return changed


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda X, F, P: (X[0], F, P), r"X\[None\]"),
        (lambda X, F, P: (X[:, :10], F, P), "scheme='tps10'"),
        (lambda X, F, P: (with_value(X, np.nan), F, P), "NaN or inf in 1 .*index 3"),
        (lambda X, F, P: (X, with_value(F, 0), P), "All points are equal .* frontal"),
        (lambda X, F, P: (X, F[1:], P), "row i of each"),
        (lambda X, F, P: (X, F, None), "pass pose="),
        (lambda X, F, P: (X, F, P[1:]), "one .pan, tilt. row per face"),
        (lambda X, F, P: (X, F, with_value(P, 7)), "too few examples"),
        (lambda X, F, P: (X, F, 0 * P), "same pose"),
    ],
)
def test_bad_input_names_cause_and_remedy(damage, message, pairs):
    with pytest.raises(ValueError, match=message):
        poseinv.CGPRNormalizer().fit(*damage(pairs.X, pairs.frontal, pairs.pose))


def test_an_unfitted_model_says_so(pairs):
    with pytest.raises(NotFittedError):
        poseinv.CGPRNormalizer().predict(pairs.X)
