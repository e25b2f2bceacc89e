"""Explorers that show the embedded head."""

import numpy as np
import plotly.graph_objects as go

from ..data import load_head, view
from ..data.render import Studio, render
from ..landmarks import IBUG68, align_similarity, rmse, rotate
from ..plots.shapes import outline
from ..plots.style import BLUE, GREY, RED
from ..recognition import ExpressionRecognizer
from .explorer import (
    Explorer,
    Scene,
    chart,
    expression_controls,
    face_panel,
    line,
    noise_control,
    pose_controls,
    slider,
    themed,
    xy,
)

_PORTRAIT = Studio(size=(230, 290), zoom=0.95, supersample=1)


def _vertices(expression: str, intensity: float, person: float = 0) -> np.ndarray:
    """A person who is not in the cohort."""
    head = load_head()
    identity = np.random.default_rng(1000 + round(person)).standard_normal(len(head.identity))
    return head.vertices(identity, intensity * head.prototype(expression))


def tour(recognizer: ExpressionRecognizer) -> Explorer:
    """Turn a head, and see its landmarks come back to the frontal view and its label hold."""
    scheme = recognizer.scheme_

    def draw(pan: float, tilt: float, sigma: float, expression: str, intensity: float) -> Scene:
        vertices = _vertices(expression, intensity)
        solid = IBUG68.take(vertices[None, load_head().landmarks], scheme)
        seen = view(solid, (pan, tilt), sigma)
        frontal, chances = recognizer.normalizer_.predict(seen)[0], recognizer.predict_proba(seen)[0]
        faces = {
            "seen": seen[0] - seen[0].mean(axis=0),
            "truth": align_similarity(solid[0, :, :2], frontal),
            "normalised": frontal,
        }
        label, error = recognizer.classes_[chances.argmax()], rmse(frontal, solid[0, :, :2])
        return Scene(
            f"{label} ({chances.max():.0%}); {error:.2f} mm from the truth",
            {name: xy(outline(points, scheme)) for name, points in faces.items()},
            render(vertices, (pan, tilt), _PORTRAIT)[0],
        )

    panels = (
        face_panel("what the camera sees", line("seen", BLUE)),
        face_panel("frontal view", line("truth", GREY, 3), line("normalised", RED)),
    )
    return Explorer(
        draw, chart(*panels, width=540, height=310), **pose_controls(), **noise_control(), **expression_controls()
    )


def head() -> Explorer:
    """The head, and its 68 landmarks in 3D. Drag the plot to walk around them."""
    trace = go.Scatter3d(
        name="landmarks", mode="lines+markers", marker={"size": 2, "color": BLUE}, line={"color": BLUE, "width": 3}
    )
    axes = {
        f"{name}axis": {
            "title": f"{name} (mm)",
            "range": [-125, 125],
            "nticks": 4,
            "gridcolor": GREY,
            "zeroline": False,
        }
        for name in "xyz"
    }
    camera = {"up": {"x": 0, "y": 1, "z": 0}, "eye": {"x": 0.5, "y": 0.25, "z": 2.1}}
    figure = themed(go.Figure(trace), 480, 380).update_layout(
        scene={**axes, "aspectmode": "cube", "camera": camera, "dragmode": "orbit"}, margin=dict.fromkeys("lrtb", 0)
    )

    def draw(pan: float, tilt: float, expression: str, intensity: float, person: float) -> Scene:
        vertices = _vertices(expression, intensity, person)
        turned = rotate(vertices[load_head().landmarks], (pan, tilt))
        caption = f"The eye corners look {np.linalg.norm(turned[45, :2] - turned[36, :2]):.0f} mm apart."
        return Scene(caption, {"landmarks": xy(outline(turned, IBUG68))}, render(vertices, (pan, tilt), _PORTRAIT)[0])

    return Explorer(draw, figure, **pose_controls(), **expression_controls(), person=slider(0, 20, 1, 0))
