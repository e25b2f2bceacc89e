import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial import procrustes
from scipy.spatial.transform import Rotation

import poseinv
from poseinv.data.head import HEAD_FILE, load_head
from poseinv.landmarks import IBUG68, SCHEMES, Faces, Scheme, align_affine, guess_pose, mirror, rmse, rotate, rotation

FACE = load_head().mean[load_head().landmarks]
pans, tilts = st.floats(-85, 85), st.floats(-60, 60)


@given(pans, tilts)
def test_rotation_is_pan_then_tilt(pan, tilt):
    assert_allclose(
        rotation((pan, tilt)), Rotation.from_euler("yx", [pan, -tilt], degrees=True).as_matrix(), atol=1e-12
    )


def test_positive_angles_turn_the_nose_right_and_up():
    assert rotate([[0, 0, 1]], (20, 0))[0, 0] > 0 < rotate([[0, 0, 1]], (0, 20))[0, 1]


@given(pans, tilts, st.floats(-3, 3))
def test_the_camera_fit_finds_the_pose_at_any_roll(pan, tilt, roll):
    seen = poseinv.view(FACE[None], (pan, tilt)) @ Rotation.from_rotvec([0, 0, roll]).as_matrix()[:2, :2]
    assert_allclose(guess_pose(3 * seen + 7, FACE, np.ones(68))[0], [pan, tilt], atol=1e-5)


def test_rmse_matches_scipy_procrustes(cohort):
    face, truth = cohort.points[30, :, :2], cohort.points[0, :, :2]
    size = np.linalg.norm(truth - truth.mean(axis=0))
    assert_allclose(rmse(face, truth), size * np.sqrt(procrustes(truth, face)[2] / 68))


def test_alignment_never_mirrors():
    assert rmse(FACE[:, :2] * [-1, 1], FACE[:, :2]) > 30


def test_affine_registration_undoes_an_affine_map():
    skewed = FACE[None, :, :2] @ [[1.4, 0.3], [0.1, 0.7]] + 50
    assert_allclose(align_affine(skewed, FACE[:, :2], IBUG68.anchors)[0], FACE[:, :2], atol=1e-9)


@pytest.mark.parametrize("scheme", SCHEMES.values(), ids=SCHEMES)
def test_mirror_pairs_match_the_symmetric_head(scheme):
    face = IBUG68.take(FACE, scheme)
    assert_allclose(mirror(face, scheme), face, atol=0.3)


def test_schemes_have_their_fixed_points():
    assert [SCHEMES[name].size for name in ("ibug68", "inner51", "face39")] == [68, 51, 39]
    assert SCHEMES["tps10"].ibug == (48, 54, 51, 57, 31, 35, 36, 45, 21, 22)
    with pytest.raises(ValueError, match="outside 0-3"):
        Scheme("mine", 4, eye_corners=(0, 4))


def test_faces_are_frozen_and_keep_labels_with_points(cohort):
    chosen = cohort.query("subject == 3 and expression == 'sad'")
    assert chosen.label("intensity").tolist() == [1, 2, 3, 4]
    assert_allclose(chosen.points, cohort.points[92:96])
    with pytest.raises(ValueError, match="read-only"):
        chosen.points[0] = 0
    with pytest.raises(ValueError, match="2 rows of labels"):
        Faces(chosen.points, pd.DataFrame(index=range(2)))


def test_the_head_is_small_and_to_scale():
    assert HEAD_FILE.stat().st_size < 1e6
    assert_allclose(np.linalg.norm(FACE[45] - FACE[36]), 90, atol=0.5)


def test_faces_look_like_their_labels(cohort):
    strong = cohort.query("intensity in [0, 4]")
    mean = poseinv.measure(strong.points[..., :2], IBUG68).groupby(strong.label("expression")).mean()
    assert mean["mouth_width"].idxmax() == "happy" and mean["brow_height"].idxmax() == "surprise"
    assert mean.loc["angry", "brow_height"] < mean.loc["neutral", "brow_height"] - 2
    assert mean.loc["fear", "eye_opening"] > mean.loc["neutral", "eye_opening"] + 1


def test_frontal_recognition_is_realistic(known, new):
    svm = poseinv.FrontalSVM().fit(known.points[..., :2], known.label("expression"))
    assert 0.65 < svm.score(new.points[..., :2], new.label("expression")) < 0.9


def test_views_are_seeded_and_have_the_noise_asked_for(cohort):
    clean, noisy = (poseinv.view(cohort.points, (10, 5), sigma) for sigma in (0, 2))
    assert_allclose((noisy - clean).std(), 2, rtol=0.02)
    assert (noisy == poseinv.view(cohort.points, (10, 5), 2)).all()
    assert (noisy != poseinv.view(cohort.points, (10, 5), 2, random_state=1)).all()


def test_perspective_enlarges_what_is_near():
    assert_allclose(poseinv.view(np.array([[[10.0, 20, 100]]]), (0, 0), distance=200), [[[20, 40]]])


def test_real_views_are_paired_with_the_same_persons_frontal_one(cohort):
    views = poseinv.synthesize(cohort.query("intensity in [0, 4]"), [(40, 0), (0, 0)])
    assert rmse(poseinv.pair_views(views.views).frontal, views.frontal).max() < 1e-9
    with pytest.raises(ValueError, match="no frontal view"):
        poseinv.pair_views(views.views[:-1])
    with pytest.raises(ValueError, match="several frontal views"):
        poseinv.pair_views(views.views, match=("subject",))


def test_a_third_angle_rolls_the_view_anticlockwise(cohort, continuous, new):
    face = cohort.points[:1]
    turned, rolled = (poseinv.view(face, pose) @ [1, 1j] for pose in [(20, -10), (20, -10, 40)])
    assert_allclose(rolled, turned * np.exp(1j * np.radians(40)))
    assert_allclose(continuous.infer(poseinv.view(new.points, (20, -10, 40))).roll.mean(), 40, atol=1)
    with pytest.raises(ValueError, match="pan, tilt, roll"):
        poseinv.view(face, (1, 2, 3, 4))
