"""The sliders and buttons that several explorers share."""

from collections.abc import Sequence
from typing import Any

import ipywidgets

from ..landmarks import EXPRESSIONS


def slider(description: str, low: float, high: float, step: float, value: float) -> ipywidgets.ValueWidget:
    kind = ipywidgets.IntSlider if isinstance(step, int) else ipywidgets.FloatSlider
    return kind(value, min=low, max=high, step=step, description=description, layout={"width": "265px"})


def choice(options: Sequence[Any], value: Any = None) -> ipywidgets.ToggleButtons:
    """A button for each option, so that all are in sight."""
    chosen = options[0] if value is None else value
    return ipywidgets.ToggleButtons(options=list(options), value=chosen, style={"button_width": "auto"})


def pose_controls(pan: int = 25, tilt: int = 10, max_pan: int = 45) -> dict[str, Any]:
    return {"pan": slider("pan (°)", -max_pan, max_pan, 1, pan), "tilt": slider("tilt (°)", -30, 30, 1, tilt)}


def roll_control() -> dict[str, Any]:
    return {"roll": slider("roll (°)", -40, 40, 1, 0)}


def noise_control(sigma: float = 0) -> dict[str, Any]:
    return {"sigma": slider("noise (mm)", 0, 3, 0.1, sigma)}


def expression_controls() -> dict[str, Any]:
    return {"strength": slider("strength", 0, 1, 0.05, 1), "expression": choice(EXPRESSIONS, "happy")}


def idle_expression_controls(expression: str, strength: float) -> tuple[str, ...]:
    """A neutral face has no strength, and an expression without strength is neutral."""
    return ("strength",) if expression == "neutral" else () if strength else ("expression",)
