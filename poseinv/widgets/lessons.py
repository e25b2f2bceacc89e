"""Explorers for what a reader has just built."""

from collections.abc import Callable

import numpy as np

from ..landmarks import SchemeLike
from ..plots.shapes import outline, polyline
from ..plots.style import BLUE, GREY, ORANGE, RED, SKY
from .explorer import Explorer, Scene, chart, dots, face_panel, line, panel, slider, xy

Regression = Callable[[float, float], tuple[np.ndarray, np.ndarray, float]]


def regression(examples: tuple[np.ndarray, np.ndarray], grid: np.ndarray, fit: Regression) -> Explorer:
    """`fit(length, noise)` gives a mean and a variance over `grid`, and the log likelihood of the `examples` (x, y)."""
    x, y = (values.ravel() for values in examples)
    reach = 1.8 * np.abs(y).max()
    traces = [
        line("±2 standard deviations", SKY),
        line("guess", BLUE, 2.5),
        dots("examples", ORANGE, **xy(np.array([x, y]))),
    ]
    figure = chart(panel("", traces, {"title": "input"}, {"title": "output", "range": [-reach, reach]}))

    def draw(length: float, noise: float) -> Scene:
        mean, variance, likelihood = fit(length, noise)
        guess = np.column_stack([grid, mean])
        doubt = np.outer(2 * np.sqrt(np.maximum(variance, 0)), [0, 1])
        band = polyline(np.array([guess - doubt, guess + doubt]))
        return Scene(
            f"Log marginal likelihood: {likelihood:.1f}.", {"guess": xy(guess.T), "±2 standard deviations": xy(band)}
        )

    return Explorer(
        draw, figure, length=slider(0.1, 4, 0.05, 2.5, "length ℓ"), noise=slider(0.02, 1, 0.02, 0.5, "noise σₙ")
    )


def shape_modes(
    mean: np.ndarray, modes: np.ndarray, spread: np.ndarray, scheme: SchemeLike = "face39", n_sliders: int = 6
) -> Explorer:
    """A `mean` face (2L,) with a slider for each of its first `modes` (m, 2L), in units of that mode's `spread`."""
    traces = line("mean face", GREY, 3, **xy(outline(mean.reshape(-1, 2), scheme))), line("this face", RED)
    sliders = {f"mode_{k + 1}": slider(-3, 3, 0.1, 0, f"mode {k + 1}") for k in range(min(n_sliders, len(modes)))}
    sliders["mode_1"].value = 2

    def draw(**deviations: float) -> Scene:
        change = (list(deviations.values()) * spread[: len(sliders)]) @ modes[: len(sliders)]
        distance = np.sqrt(2 * np.mean(change**2))
        return Scene(
            f"The sliders are in standard deviations. This face is {distance:.1f} mm from the mean.",
            {"this face": xy(outline((mean + change).reshape(-1, 2), scheme))},
        )

    return Explorer(draw, chart(face_panel("", *traces), width=440, height=420), **sliders)
