"""Explorers for the spline system."""

from collections.abc import Sequence
from itertools import cycle, islice
from typing import TYPE_CHECKING

import ipywidgets
import numpy as np

from ..data import view
from ..experiments.splines import describe_clips
from ..expression import DECODERS, SplineClassifier, ThinPlateSpline, ho_kashyap_steps
from ..expression.spline import grid_lines
from ..landmarks import SCHEMES, Faces
from ..plots.shapes import polyline
from ..plots.style import BLUE, GREY, ORANGE, PALETTE, RED
from ..video.clips import Clip
from ..video.drawing import draw as draw_marks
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
    slider,
    xy,
)
from .pose import posed

if TYPE_CHECKING:
    from ..video.stream import Observation


def warp_grid(faces: Faces) -> Explorer:
    """The warp from the first subject's frontal neutral face to any view of them."""
    ten = faces.select("tps10")
    spline = ThinPlateSpline(ten.peak("neutral").points[0, :, :2])
    grid = grid_lines(spline.neutral)

    def draw(expression: str, intensity: float, pan: float, tilt: float, sigma: float, affine: bool) -> Scene:
        seen = view(posed(ten, expression, intensity), (pan, tilt), sigma)
        lines, points = (spline.warp(seen, query, affine)[0] for query in (grid, spline.neutral))
        caption = f"Bending norm {spline.bending_norm(seen)[0]:.4f}; intensity {spline.intensity(seen)[0]:.4f}."
        return Scene(caption, {"grid": xy(polyline(lines)), "landmarks": xy(points.T)})

    figure = chart(
        face_panel("warp grid", line("grid", GREY, 1), dots("landmarks", BLUE, 8, "x")), width=460, height=440
    )
    affine = ipywidgets.Checkbox(True, description="affine part")
    return Explorer(draw, figure, **expression_controls(), **pose_controls(0, 0), **noise_control(), affine=affine)


def ho_kashyap(problems: dict[str, tuple[np.ndarray, np.ndarray]], n_steps: int = 60) -> Explorer:
    """Step through the procedure on named problems, each of points (n, 2) and boolean labels."""
    runs = {
        name: list(islice(ho_kashyap_steps(X, np.where(y, 1.0, -1.0)[:, None]), n_steps))
        for name, (X, y) in problems.items()
    }
    reach = 1.1 * max(np.abs(X).max() for X, _ in problems.values())
    x, y = ({"title": f"feature {n}", "range": [-reach, reach]} for n in (1, 2))
    figure = chart(
        panel(
            "the plane",
            [dots("one class", BLUE), dots("the other", ORANGE, symbol="square"), line("plane", RED, 2)],
            x,
            y,
            True,
        ),
        panel(
            "progress",
            [line("errors", GREY, legend=False), dots("now", RED, 9, legend=False)],
            {"title": "step"},
            {"title": "|Ya - b|²", "rangemode": "tozero"},
        ),
        height=380,
    )

    def draw(problem: str, step: float) -> Scene:
        (X, labels), run = problems[problem], runs[problem]
        at = min(round(step), len(run) - 1)
        now, errors = run[at], [(each.error**2).sum() for each in run]
        normal, offset = now.planes[:2, 0], now.planes[2, 0]
        length = np.linalg.norm(normal)
        ends = (
            (np.outer([-9, 9], reach * normal[::-1] * [1, -1]) - offset * normal / length) / length
            if length > 1e-9
            else np.empty((0, 2))
        )
        verdict = (
            "separated, so it stops"
            if now.separated[0]
            else "no plane can separate these, so it stops"
            if now.stuck[0]
            else "going on"
        )
        wrong = ((now.error + now.margins) <= 1e-9).sum()
        shown = {
            "one class": X[labels].T,
            "the other": X[~labels].T,
            "plane": ends.T,
            "errors": [range(len(run)), errors],
            "now": [[at], [errors[at]]],
        }
        return Scene(
            f"Step {at}. Points on the wrong side: {wrong}; {verdict}.",
            {name: xy(np.array(rows)) for name, rows in shown.items()},
        )

    return Explorer(draw, figure, problem=choice(list(problems)), step=slider(0, n_steps - 1, 1, 0))


def decoders(classifier: SplineClassifier, clip: Clip) -> Explorer:
    """The labels that each decoder gives to a clip's frames, as tracking noise grows."""
    rows = ["truth", "each frame alone", *DECODERS]
    classes = sorted(classifier.classes_.tolist(), key=lambda name: name != classifier.neutral)
    strips = [line(name, shade, 24) for name, shade in zip(classes, cycle(PALETTE))]
    y = {"tickvals": list(range(len(rows))), "ticktext": rows, "range": [len(rows) - 0.4, -0.6]}
    figure = chart(panel("labels", strips, {"title": "frame", "range": [0, len(clip)]}, y), height=300).update_layout(
        margin_l=120
    )

    def draw(sigma: float) -> Scene:
        features = describe_clips([clip], sigma)[0]
        labels = np.array(
            [clip.labels, classifier.predict(features), *(classifier.decode(features, name) for name in DECODERS)]
        )
        traces = {}
        for name in classes:  # each run of a label is one thick stroke
            row, frame = np.nonzero(np.diff(labels == name, prepend=False, append=False))
            traces[name] = xy(polyline(np.column_stack([frame, row]).reshape(-1, 2, 2).astype(float)))
        return Scene(
            "; ".join(f"{name}: {np.mean(row == clip.labels):.0%}" for name, row in zip(rows[1:], labels[1:]))
            + " right.",
            traces,
        )

    return Explorer(draw, figure, sigma=slider(0, 3, 0.1, 1, "noise (mm)"))


def player(frames: Sequence[np.ndarray], observations: Sequence["Observation"], spline: ThinPlateSpline) -> Explorer:
    """Play a tracked clip, with its points, warp grid and label."""
    intensity = np.array([seen.intensity for seen in observations])
    traces = [
        line("intensity", GREY, legend=False, **xy(np.array([range(len(frames)), intensity]))),
        dots("now", RED, 9, legend=False),
    ]
    figure = chart(
        panel("strength of expression", traces, {"title": "frame"}, {"title": "intensity"}), width=420, height=270
    )

    def show(frame: int) -> Scene:
        seen = observations[frame]
        image = draw_marks(frames[frame], SCHEMES["tps10"].widen(seen.points), str(seen.label or seen.status), spline)
        return Scene(
            f"Frame {frame}: {seen.label or seen.status}.", {"now": xy(np.array([[frame], [seen.intensity]]))}, image
        )

    explorer = Explorer(show, figure, frame=ipywidgets.IntSlider(max=len(frames) - 1))
    play = ipywidgets.Play(max=len(frames) - 1, interval=80)
    ipywidgets.jslink((play, "value"), (explorer.controls["frame"], "value"))
    explorer.children[0].children += (play,)
    return explorer
