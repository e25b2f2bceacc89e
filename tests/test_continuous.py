import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import poseinv
from poseinv.landmarks import flatten, mirror, rmse, to_complex, to_points
from poseinv.normalize.gaps import Gaps, precision_matrices
from poseinv.normalize.prior import camera
from poseinv.normalize.view_model import NOISE_LEVELS, ViewModel


@pytest.fixture(scope="module")
def poses(new):
    return np.random.default_rng(0).uniform([-45, -30], [45, 30], (len(new), 2))


@pytest.mark.parametrize("hide", [[], [3, 17, 30]])
def test_conditioning_matches_the_textbook_formula(hide, continuous, new):
    """The oracle drops hidden rows, and gives position, scale and roll a very wide prior, in one dense solve."""
    pose, level = np.array([30.0, 15]), 9
    model = ViewModel(continuous.prior_, pose, np.array([[-90, -90], [90, 90]]), np.ones(39, bool))
    mean, covariance = continuous.prior_.toward(pose)
    A = camera(pose, 39)
    view = to_complex((A @ mean).reshape(-1, 2))
    turns = np.array([(camera(pose + step, 39) - camera(pose - step, 39)) @ mean for step in np.eye(2) / 2])
    free = flatten(to_points(np.array([50 + 0 * view, 50j + 0 * view, view, 1j * view])))
    C = A @ covariance @ A.T + 15**2 * turns.T @ turns + 1e3 * free.T @ free + NOISE_LEVELS[level] ** 2 * np.eye(78)
    hidden = np.isin(np.arange(39), hide)
    seen = np.repeat(~hidden, 2)
    gain = np.linalg.solve(C[seen][:, seen], (A @ covariance[:, :78])[seen]).T
    z = to_complex(poseinv.view(new.points[[8]], pose + 1, sigma=1))[0]
    z = (z - z[~hidden].mean()) * ~hidden
    centred = (view - view[~hidden].mean()) * ~hidden
    aligned = to_points(z * np.vdot(centred, centred) / np.vdot(centred, z) - centred).ravel()

    frontal, _, _, blocks = model.estimate(z[None], hidden[None] if hide else None, np.eye(15)[[level]], True)
    assert_allclose(frontal[0], mean[:78] + gain @ aligned[seen], atol=1e-4)
    expected = covariance[:78, :78] - gain @ (A @ covariance[:, :78])[seen]
    assert_allclose(blocks[0], [expected[i : i + 2, i : i + 2] for i in range(0, 78, 2)], atol=1e-4)


@pytest.mark.parametrize(("sigma", "worst"), [(0, 1.1), (1, 1.5), (3, 2.2)])
def test_error_pose_noise_and_ellipses(sigma, worst, continuous, new, poses):
    X, truth = poseinv.view(new.points, poses, sigma), new.points[..., :2]
    found = continuous.infer(X)
    assert_allclose(found.frontal, continuous.predict(X))
    assert rmse(found.frontal, truth).mean() < worst and (found.status == "ok").mean() >= 0.99
    assert np.abs(found.pose - poses).mean() < 2 + sigma / 2 and abs(found.noise.mean() - sigma) < 0.25
    miss = poseinv.align_similarity(truth, found.frontal) - found.frontal
    assert 0.84 < (np.einsum("nla,nlab,nlb->nl", miss, np.linalg.inv(found.covariance), miss) < 4.605).mean() < 0.95


@given(st.floats(-100, 100))
def test_roll_is_anticlockwise_degrees(continuous, new, roll):
    X = to_points(to_complex(poseinv.view(new.points[:1], (25, 10))) * np.exp(1j * np.radians(roll)))
    assert abs(continuous.infer(X).roll[0] - roll) < 2


def test_the_answer_does_not_jump_as_the_head_turns(continuous, new):
    sweep = np.column_stack([np.linspace(-45, 45, 901), np.linspace(-20, 30, 901)])
    frontal = continuous.predict(poseinv.view(np.repeat(new.points[[16]], 901, axis=0), sweep))
    assert rmse(frontal[1:], frontal[:-1]).max() < 0.15


def test_hidden_points_are_filled_in_with_wider_ellipses(continuous, new, poses):
    X, truth = poseinv.view(new.points, poses, 1), new.points[..., :2]
    hidden = np.random.default_rng(0).random(X.shape[:2]) < 0.2
    whole, gappy = continuous.infer(X), continuous.infer(np.where(hidden[..., None], np.nan, X))
    assert rmse(gappy.frontal, truth).mean() < 1.2 * rmse(whole.frontal, truth).mean() and gappy.ignored[hidden].all()
    wider = np.linalg.det(gappy.covariance) / np.linalg.det(whole.covariance)
    assert wider[hidden].mean() > wider[~hidden].mean() > 1


def test_a_face_gets_the_same_answer_in_any_company(continuous, new, poses):
    X = poseinv.view(new.points, poses, 1)[:12].copy()
    X[2, :5], X[5, 9], X[7, 3] = np.nan, np.inf, X[7, 3] + 60
    assert_allclose(continuous.predict(X), [continuous.predict(face[None])[0] for face in X], atol=1e-8)


@pytest.mark.parametrize("distance", [20, 200, 5000])
def test_one_misplaced_point_does_not_drag_the_others(distance, continuous, new, poses):
    X = poseinv.view(new.points, poses, 1)
    slipped = X + distance * np.eye(39)[np.arange(len(X)) % 39][..., None] * [0.6, 0.8]
    assert rmse(continuous.predict(slipped), continuous.predict(X)).mean() < 0.3


def test_flags(continuous, new, poses):
    X, rng = poseinv.view(new.points, poses, 1), np.random.default_rng(0)
    ring = to_points(np.exp(2j * np.pi * np.arange(39) / 39))[None]
    for status, views in [
        ("pose_out_of_range", poseinv.view(new.points, poses * [0, 1] + [70, 0], 1)),
        ("pose_out_of_range", poseinv.view(new.points, (-90, 0), 1)),
        ("upside_down", -X),
        ("upside_down", X * [1, -1]),
        ("left_right_swapped", mirror(X, new.scheme) * [-1, 1]),
        ("not_a_face", to_points(rng.permuted(to_complex(X), axis=1))),
        ("not_a_face", rng.normal(size=X.shape)),
        ("not_a_face", ring),
        ("not_a_face", ring * [1, 0]),
    ]:
        assert (continuous.infer(views).status == status).mean() > 0.97


@pytest.mark.parametrize("value", [np.nan, 0, 123.456])
def test_an_unusable_face_has_a_status_or_an_error(value, continuous, new):
    X = new.points[:3, :, :2].copy()
    X[1] = value
    found = continuous.infer(X)
    assert found.status.tolist() == ["ok", "too_few_points", "ok"] and np.isnan(found.frontal[1]).all()
    with pytest.raises(ValueError, match="index 1.*call infer"):
        continuous.predict(X)


def test_frontal_views_alone_are_refused(known):
    with pytest.raises(ValueError, match="Too few examples are turned"):
        poseinv.ContinuousNormalizer().fit(known.points[..., :2], known.points[..., :2], np.zeros((len(known), 2)))


def test_probabilities_are_calibrated_and_soften(known, new, poses):
    pairs = poseinv.synthesize(known)
    labels = pairs.views.labels
    model = poseinv.ExpressionRecognizer().fit(
        pairs.X, labels["expression"], pairs.frontal, pairs.pose, labels["subject"]
    )
    confidence = []
    for sigma in 0, 3:
        X = poseinv.view(new.points, poses, sigma)
        chances = model.predict_proba(X)
        confidence.append(chances.max(axis=1).mean())
        assert (model.classes_[chances.argmax(axis=1)] == model.predict(X)).all()
        assert abs(confidence[-1] - model.score(X, new.label("expression"))) < 0.1
    assert confidence[1] < confidence[0] - 0.05


def five_cameras(faces, called):
    pairs = poseinv.synthesize(faces, [(pan, 0) for pan in (-58, -38, 0, 38, 58)], sigma=0.5)
    return pairs.X, pairs.frontal, np.repeat([(pan, 0) for pan in called], len(faces), axis=0)


def test_pans_that_are_only_nominal_are_corrected_and_true_ones_kept(known, new):
    test, errors = five_cameras(new, range(5))[:2], {}
    for called in (-58, -38, 0, 38, 58), (-90, -45, 0, 45, 90):
        model = poseinv.ContinuousNormalizer().fit(*five_cameras(known, called))
        errors[called[-1]] = -model.score(*test)
        assert_allclose(model.pose_range_[1, 0], 58, atol=3 if called[-1] == 90 else 0)
    assert errors[90] < 1.05 * errors[58]


def test_with_eight_sides_what_is_learnt_at_diagonal_poses_stays_there(known):
    pairs = poseinv.synthesize(known.query("intensity == 0"), [(30, 0), (-30, 0), (0, 30), (0, -30), (30, 26.57)])
    slid = pairs.X.copy()
    slid[pairs.pose.all(axis=1), 1:9, 1] += 5
    level, moved = pairs.X[pairs.pose[:, 1] == 0], {}
    for n_sides in 4, 8:
        models = [
            poseinv.ContinuousNormalizer(n_sides=n_sides).fit(X, pairs.frontal, pairs.pose) for X in (pairs.X, slid)
        ]
        moved[n_sides] = poseinv.rmse(*(model.predict(level) for model in models)).mean()
    assert moved[8] < moved[4] / 2


def test_a_face_with_its_mouth_hidden_gets_the_same_answer_alone_and_among_many(continuous, new):
    X = poseinv.view(new.points, (20, -10, 15), 0.5)
    X[:, continuous.scheme_.regions["outer_lips"]] = np.nan
    many, few = continuous.infer(X), continuous.infer(X[:20])
    for name, tolerance in {"frontal": 0.1, "covariance": 0.05, "pose": 0.1, "roll": 0.1, "noise": 1e-6}.items():
        assert_allclose(getattr(many, name)[:20], getattr(few, name), atol=tolerance)
    assert (many.ignored == np.isnan(X[..., 0])).all() and abs(many.roll.mean() - 15) < 1


def test_the_costs_with_gaps_are_those_of_a_gaussian_without_the_hidden_rows():
    rng = np.random.default_rng(0)
    basis, variances = np.linalg.qr(rng.normal(size=(12, 12))).Q, rng.uniform(0.1, 5, (3, 12))
    views, hidden = rng.normal(size=(3, 12)), np.array([[1, 0, 0, 1, 1, 0], [0, 0, 1, 0, 0, 0], [0] * 6], bool)
    chi2, of_gaps = Gaps(basis, hidden).costs(views @ basis, 1 / variances, precision_matrices(basis, 1 / variances))
    for face, level in np.ndindex(3, 3):
        seen = np.repeat(~hidden[face], 2)
        view, covariance = views[face, seen], (basis * variances[level] @ basis.T)[seen][:, seen]
        assert_allclose(chi2[face, level], view @ np.linalg.solve(covariance, view), rtol=1e-7)
        assert_allclose(np.log(variances[level]).sum() + of_gaps[face, level], np.linalg.slogdet(covariance)[1])


def test_thousands_of_faces_with_gaps_get_the_answers_of_a_few(continuous, new, poses):
    X = np.resize(poseinv.view(new.points, poses, 1), (2400, 39, 2))
    X[np.random.default_rng(0).random(X.shape[:2]) < 0.2] = np.nan
    many, few = continuous.infer(X, by_point=False), continuous.infer(X[::40])
    assert_allclose(many.frontal[::40], few.frontal, atol=1e-6)
    assert_allclose(many.covariance[::40], few.covariance.mean(axis=1, keepdims=True), atol=1e-6)
