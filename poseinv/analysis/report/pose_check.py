"""Pictures of how well the pose has been taken out."""

from base64 import b64encode
from io import BytesIO
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...landmarks import IBUG68, MAIN_MEASURES, MEASURES, Faces, align_similarity, measure
from ...plots.shapes import outline
from ...plots.style import GREY, RED, legend, panels, title
from ..columns import is_ok
from ..run import Analysis

_MAX_ROWS, _MIN_ROWS = 5000, 30


def pose_check(analysis: Analysis) -> str:
    """A section of the report, from usable rows that are evenly spaced through all inputs."""
    step = ceil(analysis.n_rows / _MAX_ROWS)
    faces = Faces.concat(chunk[is_ok(chunk)][::step] for chunk in analysis.chunks())
    if not len(faces):
        return ""
    pose = faces.labels[["pan_deg", "tilt_deg"]].to_numpy()
    html = "<h2>Before and after</h2>" + _image(_before_and_after(faces, pose), "Faces as seen and as normalised")
    if len(faces) < _MIN_ROWS:
        return html
    before, after = (
        measure(points, IBUG68, faces.hidden)[MAIN_MEASURES] for points in (faces.points, faces.normalised())
    )
    drift = pd.DataFrame({"seen": pose_drift(before, pose), "frontal": pose_drift(after, pose)})
    return (
        f"{html}<h2>Pose leakage</h2><p>How much of each measure follows the pose, in mm: the standard deviation of a "
        f"quadratic fit to {len(faces):,} rows. Real changes of expression or person that go with pose count too.</p>"
        + drift.to_html(float_format="%.2f", na_rep="-", border=0)
        + _image(_leakage_scatter(before, after, pose), "Measures against pose")
    )


def _before_and_after(faces: Faces, pose: np.ndarray) -> Figure:
    """Up to six faces across the range of pan, as seen and as normalised."""
    seen, frontal = faces.points, faces.normalised()
    chosen = pose[:, 0].argsort()[np.unique(np.linspace(0, len(faces) - 1, 6).astype(int))]
    figure, axes = panels(2 * len(chosen), len(chosen), (1.65, 1.9), sharex=True, sharey=True)
    for at, above, below in zip(chosen, *np.split(axes, 2)):
        visible, before = np.isfinite(seen[at] + frontal[at]).all(axis=1), np.full(seen.shape[1:], np.nan)
        before[visible] = align_similarity(seen[at, visible], frontal[at, visible])
        for axis, points, shade in (above, before, GREY), (below, frontal[at], RED):
            axis.plot(*outline(points, IBUG68), color=shade, linewidth=1.2)
            axis.set_aspect("equal")
        title(above, f"pan {pose[at, 0]:z.0f}°, tilt {pose[at, 1]:z.0f}°")
    axes[0].set_ylabel("seen (mm)")
    axes[len(chosen)].set_ylabel("frontal (mm)")
    return figure


def pose_drift(values: pd.DataFrame, pose: np.ndarray) -> pd.Series:
    """The part of each column's variation that pose explains: the standard deviation of a quadratic fit in it."""
    pan, tilt = pose.T / 45
    design = np.column_stack([np.ones(len(pose)), pan, tilt, pan**2, tilt**2, pan * tilt])
    usable = values.notna().all(axis=1).to_numpy()
    if usable.sum() < _MIN_ROWS:  # too few for six coefficients
        return pd.Series(np.nan, values.columns)
    return pd.Series((design[usable] @ np.linalg.lstsq(design[usable], values[usable])[0]).std(axis=0), values.columns)


def _leakage_scatter(before: pd.DataFrame, after: pd.DataFrame, pose: np.ndarray) -> Figure:
    """Each measure against pan and against tilt, before and after normalisation."""
    figure, axes = panels(2 * len(MAIN_MEASURES), len(MAIN_MEASURES), (3.2, 2.2))
    for axis, (turn, name) in zip(axes, [(turn, name) for turn in range(2) for name in MAIN_MEASURES]):
        for values, shade, marker, label in (before, GREY, "x", "seen"), (after, RED, ".", "frontal"):
            axis.plot(pose[:, turn], values[name], marker, color=shade, markersize=3, alpha=0.7, label=label)
        axis.set(xlabel=f"{('pan', 'tilt')[turn]} (degrees)", ylabel=MEASURES[name].title)
    legend(figure)
    return figure


def _image(figure: Figure, description: str) -> str:
    png = BytesIO()
    figure.savefig(png, format="png", dpi=110, metadata={"Software": None})
    return f'<img alt="{description}" src="data:image/png;base64,{b64encode(png.getvalue()).decode()}">'
