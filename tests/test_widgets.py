"""A drag swallows errors, so every control of every explorer is driven to its ends here."""

from itertools import product

import ipywidgets
import numpy as np
import pytest

import poseinv
from poseinv import experiments, widgets
from poseinv.experiments.contestants import fit_recognizer
from poseinv.experiments.splines import describe_clips
from poseinv.landmarks import IBUG68
from poseinv.normalize import NoNormalizer
from poseinv.video.clips import make_clip
from poseinv.video.stream import ExpressionStream

NAMES = [
    "tour",
    "head",
    "manifold",
    "normalisers",
    "hiding",
    "couplings",
    "confusion",
    "missing",
    "warp_grid",
    "ho_kashyap",
    "decoders",
    "player",
    "regression",
    "shape_modes",
]


@pytest.fixture(scope="module")
def explorers(pairs, known, new):
    models = {name: experiments.fit_pairs(method, pairs) for name, method in experiments.standard_methods().items()}
    recognizer = poseinv.ExpressionRecognizer().fit(pairs.X, pairs.views.label("expression"), pairs.frontal, pairs.pose)
    clip = make_clip(["happy", "sad"], 24, pan=5, tilt=0)
    classifier = poseinv.SplineClassifier().fit(*describe_clips([clip], 0.3))
    frames, marks = zip(*clip.frames())
    frames, stream = [*frames, 0 * frames[0]], ExpressionStream(classifier, IBUG68.take(marks[0], "tps10"))
    corners = np.array([[-1.0, -1], [1, 1], [-1, 1], [1, -1]])
    cloud = np.random.default_rng(0).normal(size=(60, 2))
    return {
        "tour": widgets.tour(recognizer),
        "head": widgets.head(),
        "manifold": widgets.manifold(models["GPR (ours)"].manifold_, pairs, new),
        "normalisers": widgets.normalisers(models, new),
        "hiding": widgets.normalisers({"continuous": models["continuous"]}, new, hiding=True),
        "couplings": widgets.couplings({"blend": models["CGPR (ours)"]}),
        "confusion": widgets.confusion({"ours": recognizer, "none": fit_recognizer(NoNormalizer(), pairs)}, new),
        "missing": widgets.missing(known.query("subject < 8"), new),
        "warp_grid": widgets.warp_grid(new),
        "ho_kashyap": widgets.ho_kashyap(
            {"cloud": (cloud, cloud[:, 0] > 1), "XOR": (corners, corners.prod(axis=1) > 0)}
        ),
        "decoders": widgets.decoders(classifier, clip),
        "regression": widgets.regression(
            (cloud[:, :1], cloud[:, 1:]),
            cloud[:9, :1],
            lambda length, noise: (length * cloud[:9, :1], np.full(9, noise), 0),
        ),
        "shape_modes": widgets.shape_modes(models["2D-PDM"].mean_.ravel(), np.eye(78), np.ones(78)),
        "player": widgets.player(frames, list(stream.run(frames)), stream.spline),
    }


def extremes(control):
    if isinstance(control, ipywidgets.SelectMultiple):
        return [(), control.options[:1], control.options]
    if isinstance(control, ipywidgets.Checkbox):
        return [False, True]
    return control.options if isinstance(control, ipywidgets.Dropdown) else [control.min, control.max]


@pytest.mark.parametrize("name", NAMES)
def test_each_control_changes_the_picture(name, explorers):
    explorer = explorers[name]
    for control in explorer.controls.values():
        start, pictures = control.value, set()
        for value in extremes(control):
            control.value = value
            pictures.add(explorer.chart.to_json())
        control.value = start
        assert len(pictures) > 1 or len(extremes(control)) == 1, control.description


@pytest.mark.parametrize("name", NAMES)
def test_every_corner_draws(name, explorers):
    explorer = explorers[name]
    corners = list(product(*map(extremes, explorer.controls.values())))
    for at in np.random.default_rng(0).permutation(len(corners))[:40]:
        assert "nan" not in explorer.show(**dict(zip(explorer.controls, corners[at]))).caption
