"""Explorers that show the embedded head."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from ..data import load_head, view
from ..data.render import Studio, render
from ..landmarks import IBUG68, align_similarity, get_scheme, rmse, rotate
from ..normalize import normalise
from ..plots.style import BLUE, colour
from ..recognition import ExpressionRecognizer
from .browser import Spotlight
from .controls import expression_controls, idle_expression_controls, noise_control, pose_controls, roll_control, slider
from .explorer import Explorer
from .panels import centred, face, face_panel, faint_face
from .scene import Scene
from .svg import Axis

PORTRAIT = Studio(size=(250, 290), zoom=0.72, supersample=1)
N_PEOPLE = 12


@lru_cache(1)  # most moves only turn the head
def vertices(expression: str, strength: float, person: int) -> np.ndarray:
    """The head of a person who is not in the cohort."""
    head = load_head()
    identity = np.random.default_rng(999 + person).standard_normal(len(head.identity))
    return head.vertices(identity, strength * head.prototype(expression))


def _person_control() -> dict[str, Any]:
    return {"person": slider("person", 1, N_PEOPLE, 1, 1)}


def tour(recognizer: ExpressionRecognizer) -> Explorer:
    """Turn a head, and see its landmarks come back to the frontal view and its label hold."""
    scheme = recognizer.scheme_

    def draw(pan: int, tilt: int, roll: int, sigma: float, person: int, strength: float, expression: str) -> Scene:
        surface = vertices(expression, strength, person)
        solid = IBUG68.take(surface[None, load_head().landmarks], scheme)
        seen, truth = view(solid, (pan, tilt, roll), sigma), solid[0, :, :2]
        frontal, uncertainty = normalise(recognizer.normalizer_, seen)
        chances = recognizer.probabilities(frontal, uncertainty)[0]
        answer = face(frontal[0], scheme, colour("continuous"), "normalised")
        return Scene(
            f"It says {recognizer.classes_[chances.argmax()]} ({chances.max():.0%} sure). "
            f"The normalised face is {rmse(frontal[0], truth):.2f} mm from the truth.",
            [
                face_panel("what the camera sees", face(centred(seen[0]), scheme, BLUE), side=220),
                face_panel("frontal view", faint_face(align_similarity(truth, frontal[0]), scheme), answer, side=220),
            ],
            render(surface, (pan, tilt, roll), PORTRAIT)[0],
            idle_expression_controls(expression, strength),
        )

    controls = pose_controls() | roll_control() | noise_control() | _person_control() | expression_controls()
    return Explorer(draw, [Spotlight()], **controls)


def head() -> Explorer:
    """The head, and its landmarks in 3D: as the camera sees them, and from above."""

    def draw(pan: int, tilt: int, roll: int, person: int, strength: float, expression: str) -> Scene:
        surface = vertices(expression, strength, person)
        turned = centred(rotate(IBUG68.take(surface[load_head().landmarks], "face39"), (pan, tilt, roll)))
        left, right = turned[list(get_scheme("face39").eye_corners), :2]
        above = face_panel("from above, with the camera below", face(turned[:, [0, 2]], "face39", BLUE), side=220)
        return Scene(
            f"To the camera, the outer eye corners look {np.linalg.norm(right - left):.0f} mm apart.",
            [
                face_panel("from the camera", face(turned[:, :2], "face39", BLUE), side=220),
                replace(above, y=Axis("z (mm)", above.x.end, above.x.start)),
            ],
            render(surface, (pan, tilt, roll), PORTRAIT)[0],
            idle_expression_controls(expression, strength),
        )

    return Explorer(draw, **pose_controls(), **roll_control(), **_person_control(), **expression_controls())
