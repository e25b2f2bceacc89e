"""Pictures of the small examples with which the course introduces a method."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import norm

from .shapes import ellipses
from .style import BLACK, BLUE, GREY, ORANGE, RED, legend, panels, title


def regressions(
    examples: tuple[np.ndarray, np.ndarray],
    grid: np.ndarray,
    truth: np.ndarray,
    means: Mapping[str, np.ndarray],
    variances: Mapping[str, np.ndarray] | None = None,
) -> Figure:
    """Each named guess at the curve `truth` over `grid`, from the `examples` (x, y), with any band of doubt."""
    figure, axes = panels(len(means), size=(6.5 if len(means) == 1 else 8.6 / len(means), 2.5), sharey=True)
    x = grid.ravel()
    for axis, (name, mean) in zip(axes, means.items()):
        axis.plot(x, truth, "--", color=GREY, linewidth=1, label="true curve")
        axis.plot(*examples, ".", color=BLACK, markersize=4, label="examples")
        axis.plot(x, mean, color=BLUE, label="guess")
        if variances and name in variances:
            low, high = (mean.ravel() + sign * 2 * np.sqrt(np.maximum(variances[name], 0)) for sign in (-1, 1))
            axis.fill_between(x, low, high, color=BLUE, alpha=0.2, linewidth=0, label="±2 standard\ndeviations")
        axis.set(xlabel="input")
        title(axis, name)
    axes[0].set(ylabel="output")
    legend(figure)
    return figure


def planes(
    points: np.ndarray,
    positive: np.ndarray,
    named: Mapping[str, np.ndarray],
    classes: tuple[str, str] = ("class +1", "class -1"),
    labels: tuple[str, str] = ("feature 1", "feature 2"),
) -> Figure:
    """Two classes of `points` (n, 2), and in each panel the line a₁x + a₂y + a₃ = 0. Errors are ringed."""
    figure, axes = panels(len(named), size=(3.5, 3.1), sharex=True, sharey=True)
    for axis, (name, plane) in zip(axes, named.items()):
        normal, wrong = plane[:2], (points @ plane[:2] + plane[2] > 0) != positive
        axis.plot(*points[positive].T, "o", color=BLUE, markersize=3, label=classes[0])
        axis.plot(*points[~positive].T, "s", color=ORANGE, markersize=3, label=classes[1])
        axis.plot(*points[wrong].T, "o", color=BLACK, markersize=7, fillstyle="none", label="wrong side")
        axis.set(xlim=axis.get_xlim(), ylim=axis.get_ylim(), xlabel=labels[0], aspect="equal")
        if normal.any():
            nearest = -plane[2] * normal / (normal @ normal)
            axis.axline(nearest, nearest + normal[::-1] * [1, -1] / np.linalg.norm(normal), color=BLACK, linewidth=1)
        title(axis, f"{name}\n{wrong.sum()} of {len(points)} on the wrong side")
    axes[0].set(ylabel=labels[1])
    legend(figure)
    return figure


def conditioning(points: np.ndarray, seen: float, mean: float, variance: float, labels: tuple[str, str]) -> Figure:
    """A Gaussian fitted to `points` (n, 2), and the `mean` and `variance` of y once x is `seen`."""
    figure, (cloud, side) = panels(2, size=(3.9, 3.1), sharey=True, width_ratios=[2, 1])
    cloud.plot(*points.T, ".", color=GREY, markersize=2, label="training faces")
    cloud.plot(*ellipses(points.mean(axis=0)[None], np.cov(points.T)[None]), color=BLUE, label="90% of the Gaussian")
    cloud.axvline(seen, color=RED, linestyle=":", label="what we saw")
    cloud.errorbar(seen, mean, 2 * np.sqrt(variance), color=RED, marker="o", markersize=4)
    cloud.set(xlabel=labels[0], ylabel=labels[1])
    low, high = cloud.get_ylim()
    y = np.linspace(low, high, 300)
    side.plot(norm.pdf(y, points[:, 1].mean(), points[:, 1].std()), y, "--", color=BLUE, label="belief before")
    side.plot(norm.pdf(y, mean, np.sqrt(variance)), y, color=RED, label="belief after")
    side.set(xlabel="probability density (1/mm)")
    legend(figure)
    return figure
