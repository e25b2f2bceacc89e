import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.interpolate import RBFInterpolator

from poseinv import ThinPlateSpline

RNG = np.random.default_rng(0)
NEUTRAL = RNG.uniform(200, 400, (10, 2))
FACES = NEUTRAL + RNG.normal(0, 6, (5, 10, 2))
SPLINE = ThinPlateSpline(NEUTRAL)


def test_warp_matches_scipy():
    query = RNG.uniform(100, 500, (50, 2))
    expected = [RBFInterpolator(NEUTRAL, face, kernel="thin_plate_spline")(query) for face in FACES]
    assert_allclose(SPLINE.warp(FACES, query), expected, rtol=0, atol=1e-7)


def test_booksteins_five_point_example():
    """The coordinates and the energy are those of Bookstein (1989)."""
    source = [[3.6929, 10.3819], [6.5827, 8.8386], [6.7756, 12.0866], [4.8189, 11.2047], [5.6969, 10.0748]]
    target = [[3.9724, 6.5354], [6.6969, 4.1181], [6.5394, 7.2362], [5.4016, 6.4528], [5.7756, 5.1142]]
    assert_allclose(ThinPlateSpline(source).bending_norm([target]), 0.085999, rtol=0, atol=1e-6)


@given(st.lists(st.floats(-3, 3), min_size=6, max_size=6))
def test_no_affine_map_changes_features_or_intensity(numbers):
    A, T = np.reshape(numbers[:4], (2, 2)), 100 * np.array(numbers[4:])
    assume(abs(np.linalg.det(A)) > 0.05)
    assert_allclose(SPLINE.features(FACES @ A + T), SPLINE.features(FACES), rtol=1e-6, atol=1e-12)
    assert_allclose(SPLINE.intensity(FACES @ A + T), SPLINE.intensity(FACES), rtol=1e-6)
    assert_allclose(SPLINE.warp(FACES @ A + T, NEUTRAL, False), SPLINE.warp(FACES, NEUTRAL, False), atol=1e-6)


def test_an_affine_map_is_all_in_the_affine_part():
    A, T = np.array([[1.2, 0.3], [-0.4, 0.9]]), np.array([5.0, -8])
    moved = NEUTRAL[None] @ A + T
    assert_allclose(SPLINE.weights(moved), 0, atol=1e-12)
    assert_allclose(np.vstack([part[0] for part in SPLINE.affine(moved)]), np.vstack([A, T]), atol=1e-7)


def test_a_principal_warp_costs_its_energy():
    energies, patterns = SPLINE.principal_warps()
    assert_allclose(SPLINE.bending_norm(NEUTRAL + patterns[..., None] * [1, 0]), energies)


@pytest.mark.parametrize(
    ("neutral", "message"),
    [
        (NEUTRAL[:, [0, 0]], "collinear"),
        (NEUTRAL[[0, 1, 2, 1]], "1 and 3 .* repeated"),
        (FACES, "one face"),
        (NEUTRAL * np.nan, "NaN"),
    ],
)
def test_a_degenerate_neutral_face_is_refused(neutral, message):
    with pytest.raises(ValueError, match=message):
        ThinPlateSpline(neutral)


def test_a_collinear_face_is_refused():
    with pytest.raises(ValueError, match="collinear"):
        SPLINE.features(FACES[..., [0, 0]])
