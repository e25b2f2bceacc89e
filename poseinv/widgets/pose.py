"""Explorers for the pose manifold, the normalisers and recognition."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import ipywidgets
import numpy as np
import plotly.graph_objects as go
from sklearn.metrics import confusion_matrix

from ..data import Pairs, view
from ..experiments import fitted
from ..experiments.missing import COMPLETE, FOUR_EXPRESSIONS, GAPS, four_views, is_case
from ..experiments.study import OUR_CGPR, OUR_GPR, PAPER_CGPR, standard_methods
from ..landmarks import Faces, align_similarity, rmse
from ..normalize import CGPRNormalizer, ContinuousNormalizer, PoseManifold, normalise
from ..plots.shapes import coupling_lines, ellipses, first_three, outline
from ..plots.style import BLUE, GREY, RED, SKY, colour
from ..recognition import ExpressionRecognizer
from .explorer import (
    Explorer,
    Scene,
    chart,
    choice,
    dots,
    expression_controls,
    face_panel,
    line,
    noise_control,
    panel,
    pose_controls,
    pose_panel,
    slider,
    xy,
)


def posed(faces: Faces, expression: str, intensity: float) -> np.ndarray:
    """The first subject's 3D face (1, L, 3), part of the way from neutral to an expression's peak."""
    rest = faces.peak("neutral").points
    return rest + intensity * (faces.peak(expression).points - rest)


def manifold(model: PoseManifold, pairs: Pairs, faces: Faces) -> Explorer:
    """Where a new face falls among the training `pairs`, and the pose posterior that follows."""
    shown = [0, 2]  # pan and tilt; the second dimension follows their product
    cloud = first_three(model, pairs.X)[:, shown]
    centres = np.array([cloud[(pairs.pose == pose).all(axis=1)].mean(axis=0) for pose in model.poses_])
    x, y = ({"title": f"LDA {n + 1}", "range": [1.2 * axis.min(), 1.2 * axis.max()]} for n, axis in zip(shown, cloud.T))
    posterior = dots("probability of a pose", BLUE, **xy(model.poses_.T))
    figure = chart(
        panel(
            "the manifold", [dots("training poses", GREY, **xy(centres.T)), dots("this face", RED, 13, "star")], x, y
        ),
        pose_panel("the posterior", posterior, dots("true pose", RED, 10, "x")),
    )

    def draw(pan: float, tilt: float, sigma: float, expression: str, intensity: float) -> Scene:
        seen = view(posed(faces, expression, intensity), (pan, tilt), sigma)
        chances = model.predict_proba(seen)[0]
        best = model.poses_[chances.argmax()]
        return Scene(
            f"Most probable: pan {best[0]:g}°, tilt {best[1]:g}° ({chances.max():.0%}).",
            {
                "this face": xy(first_three(model, seen).T[shown]),
                "true pose": xy(np.array([[pan], [tilt]])),
                posterior.name: {"marker.size": 3 + 32 * np.sqrt(chances)},
            },
        )

    return Explorer(draw, figure, **pose_controls(22, 8), **noise_control(), **expression_controls())


def normalisers(models: Mapping[str, Any], faces: Faces, hiding: bool = False) -> Explorer:
    """Input, answer, truth and uncertainty for any fitted method. With `hiding`, regions can be hidden from it."""
    scheme = faces.scheme
    figure = chart(
        face_panel("input", line("seen", BLUE, legend=False), dots("points", BLUE, 4, legend=False)),
        face_panel("frontal view", line("truth", GREY, 3), line("90% region", SKY, 1), line("answer", RED)),
        height=420,
    )

    def draw(
        method: str,
        pan: float,
        tilt: float,
        sigma: float,
        expression: str,
        intensity: float,
        hide: tuple[str, ...] = (),
    ) -> Scene:
        solid, model = posed(faces, expression, intensity), models[method]
        seen, truth = view(solid, (pan, tilt), sigma), solid[0, :, :2]
        seen[0, [point for region in hide for point in scheme.regions[region]]] = np.nan
        if isinstance(model, ContinuousNormalizer):
            found = model.infer(seen)
            frontal, covariance = found.frontal[0], found.covariance[0]
            said = f"It infers pan {found.pose[0, 0]:.0f}°, tilt {found.pose[0, 1]:.0f}°, "
            said += f"noise {found.noise[0]:.1f} mm; status: {found.status[0]}."
        else:
            (frontal,), (doubt,) = normalise(model, seen)
            covariance, said = (
                np.tile(doubt**2 / 2 * np.eye(2), (scheme.size, 1, 1)),
                f"It expects {doubt:.2f} mm." if doubt else "",
            )
        traces = {name: xy(np.empty((2, 0))) for name in ("truth", "answer", "90% region")}
        traces |= {"seen": xy(outline(seen[0], scheme)), "points": xy(seen[0].T)}
        if np.isnan(frontal).any():
            return Scene("Too few points are left for an answer.", traces)
        traces |= {
            "truth": xy(outline(align_similarity(truth, frontal), scheme)),
            "answer": xy(outline(frontal, scheme)),
            "90% region": xy(ellipses(frontal, covariance)),
        }
        return Scene(f"RMSE {rmse(frontal, truth):.2f} mm. {said}", traces)

    controls = {
        "method": choice(list(models)),
        **pose_controls(max_pan=85 if hiding else 45),
        **noise_control(),
        **expression_controls(),
    }
    if hiding:
        controls["hide"] = ipywidgets.SelectMultiple(options=list(scheme.regions), rows=3)
    return Explorer(draw, figure, **controls)


def couplings(models: Mapping[str, CGPRNormalizer]) -> Explorer:
    """The couplings that survive pruning, for each named model."""
    panels = [
        pose_panel(name, line(name, BLUE, 0.6, False), dots("", GREY, legend=False, **xy(model.poses_.T)))
        for name, model in models.items()
    ]

    def draw(c_min: float) -> Scene:
        counts = (
            f"{name}: {sum(c.ratio > c_min for c in model.couplings_)} of {len(model.couplings_)}"
            for name, model in models.items()
        )
        return Scene(
            "; ".join(counts) + " couplings survive.",
            {name: xy(coupling_lines(model, c_min)) for name, model in models.items()},
        )

    return Explorer(draw, chart(*panels, height=320), c_min=slider(0, 1, 0.01, 0.45, "C_min"))


def confusion(recognizers: Mapping[str, ExpressionRecognizer], faces: Faces) -> Explorer:
    """The confusion matrix of test `faces` at any pose and noise."""
    classes, truth = next(iter(recognizers.values())).classes_.tolist(), faces.label("expression")
    matrix = go.Heatmap(
        name="matrix",
        x=classes,
        y=classes,
        zmin=0,
        zmax=100,
        colorscale="Viridis",
        texttemplate="%{z:.0f}",
        colorbar={"title": "%"},
    )
    figure = chart(
        panel("share of each true class", [matrix], {"title": "predicted"}, {"title": "true", "autorange": "reversed"}),
        width=600,
    )

    def draw(method: str, pan: float, tilt: float, sigma: float) -> Scene:
        predicted = recognizers[method].predict(view(faces.points, (pan, tilt), sigma))
        shares = 100 * confusion_matrix(truth, predicted, labels=classes, normalize="true")
        return Scene(
            f"{np.mean(predicted == truth):.0%} of {len(truth)} faces are right.",
            {"matrix": {"z": shares.round().tolist()}},
        )

    return Explorer(draw, figure, method=choice(list(recognizers)), **pose_controls(), **noise_control())


def missing(train: Faces, test: Faces) -> Explorer:
    """Remove an expression from a pose, and see which method recovers it. Every case is fitted here, once."""
    scheme, known, new = train.scheme, four_views(train), four_views(test, random_state=1)
    methods = {name: standard_methods(scheme)[name].set_params(n_jobs=1) for name in (PAPER_CGPR, OUR_GPR, OUR_CGPR)}
    complete = {COMPLETE: fitted(methods[OUR_GPR], known)}
    cases = {
        case: {name: fitted(method, known[~is_case(known, *case)]) for name, method in methods.items()} | complete
        for case in product(FOUR_EXPRESSIONS, GAPS)
    }
    names = [*methods, COMPLETE]
    bars = go.Bar(
        name="errors",
        x=[name.replace(" ", "<br>") for name in names],
        marker_color=[*map(colour, methods), GREY],
        showlegend=False,
    )
    figure = chart(
        face_panel("the average answer", line("truth", GREY, 3), line(OUR_GPR, SKY), line(OUR_CGPR, BLUE)),
        panel("error on the missing case", [bars], {"tickangle": 0}, {"title": "RMSE (mm)", "range": [0, 5]}),
        height=420,
    )

    def draw(remove: str, pan: int) -> Scene:
        asked = new[is_case(new, remove, pan)]
        answers = {name: model.predict(asked.X) for name, model in cases[remove, pan].items()}
        errors = [rmse(answers[name], asked.frontal).mean() for name in names]
        answers["truth"] = align_similarity(asked.frontal, answers[OUR_CGPR].mean(axis=0))
        traces = {name: xy(outline(faces.mean(axis=0), scheme)) for name, faces in answers.items()}
        return Scene(
            "; ".join(f"{name}: {error:.2f} mm" for name, error in zip(names, errors)),
            traces | {"errors": {"y": errors}},
        )

    return Explorer(draw, figure, remove=choice(FOUR_EXPRESSIONS, "surprise"), pan=choice(GAPS))
