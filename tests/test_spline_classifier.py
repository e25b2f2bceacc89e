from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal

from poseinv import HoKashyap, SplineClassifier
from poseinv.experiments.splines import describe_clips
from poseinv.expression import decode
from poseinv.expression.hmm import learn_transitions
from poseinv.gaussians import ClassGaussians
from poseinv.video.clips import make_clip

seeds = st.integers(0, 10**6)


@given(seeds)
def test_ho_kashyap_separates_what_is_separable(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(80, 5)) * [1, 1e3, 1e-3, 1, 1] + 50
    score = (X - 50) / [1, 1e3, 1e-3, 1, 1] @ rng.normal(size=5) - 0.3
    X, y = X[np.abs(score) > 0.05], score[np.abs(score) > 0.05] > 0
    model = HoKashyap().fit(X, y)
    assert model.separable_ and model.score(X, y) == 1


def test_ho_kashyap_stops_where_no_plane_exists():
    xor = HoKashyap().fit([[0, 0], [1, 1], [0, 1], [1, 0]], list("aabb"))
    assert xor.status_.tolist() == ["inseparable"] and xor.n_iter_ == 1
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 2)), rng.random(200) < 0.5
    assert HoKashyap().fit(X + y[:, None], y).status_.tolist() == ["inseparable"]
    assert HoKashyap(max_iter=2).fit(X + y[:, None], y).status_.tolist() == ["undecided"]


def random_model(seed, frames=5, states=3):
    rng = np.random.default_rng(seed)
    return (
        rng.normal(size=(frames, states)),
        np.log(rng.dirichlet([1] * states, states)),
        np.log(rng.dirichlet([1] * states)),
    )


def all_paths(emission, transition, start):
    paths = np.array(list(product(range(len(start)), repeat=len(emission))))
    scores = start[paths[:, 0]] + transition[paths[:, :-1], paths[:, 1:]].sum(axis=1)
    return paths, scores + emission[np.arange(len(emission)), paths].sum(axis=1)


@given(seeds, st.integers(1, 6))
def test_viterbi_equals_brute_force(seed, frames):
    paths, scores = all_paths(*random_model(seed, frames))
    assert decode(*random_model(seed, frames), "viterbi").tolist() == paths[scores.argmax()].tolist()


@given(seeds)
def test_forward_filtering_equals_brute_force(seed):
    emission, transition, start = random_model(seed)
    so_far = [all_paths(emission[:end], transition, start) for end in range(1, 6)]
    expected = [np.bincount(paths[:, -1], np.exp(scores)).argmax() for paths, scores in so_far]
    assert decode(emission, transition, start, "forward").tolist() == expected


def test_equation_13_sticks_where_the_others_switch():
    model = np.log([[0.9, 0.1]] + [[0.3, 0.7]] * 6), np.log([[0.8, 0.2], [0.2, 0.8]]), np.log([0.5, 0.5])
    assert [decode(*model, method)[-1] for method in ("greedy", "forward", "viterbi")] == [0, 1, 1]


def test_transitions_are_not_counted_across_clips():
    learnt = learn_transitions(np.array([0, 0, 0, 1, 1]), np.array([7, 7, 7, 8, 8]), 2)
    assert_allclose(np.exp(learnt), [[3 / 4, 1 / 4], [1 / 3, 2 / 3]])


def test_emissions_match_scipy():
    X, classes = np.random.default_rng(0).normal(size=(40, 3)), np.arange(40) % 2
    expected = [multivariate_normal(X[k::2].mean(axis=0), np.cov(X[k::2].T, bias=True)).logpdf(X) for k in (0, 1)]
    assert_allclose(ClassGaussians.fit(X, classes, prior_count=0).log_density(X).T, expected, atol=1e-6)


@pytest.mark.parametrize("shown", [("happy",), ("happy", "surprise"), ("happy", "surprise", "disgust")])
def test_any_labels_with_neutral_told_by_intensity(shown):
    clips = [make_clip(shown, 90, pan=0, tilt=0, random_state=person) for person in range(14)]
    (X, y, sequence), (asked, truth, _) = describe_clips(clips[:10], 0.3), describe_clips(clips[10:], 0.3)
    codes = np.vectorize({"neutral": "AU0", "happy": "AU6+12", "surprise": "AU1+2+26", "disgust": "AU9"}.get)
    model = SplineClassifier(neutral="AU0").fit(X, codes(y), sequence)
    assert ((model.predict(asked) == "AU0") == (asked[:, -1] < model.threshold_)).all()
    assert (model.decode(asked) == codes(truth)).mean() > 0.8
