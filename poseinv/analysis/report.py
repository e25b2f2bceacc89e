"""One offline HTML page about an analysis."""

from base64 import b64encode
from collections import Counter
from html import escape
from io import BytesIO

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..landmarks import MAIN_MEASURES, MEASURES, Faces, align_similarity, measure
from ..plots.shapes import outline
from ..plots.style import BLUE, GREY, ORANGE, RED, label_colours, legend, panels, title
from .run import Analysis

_MAX_ROWS, _MAX_TRACKS = 20_000, 8
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>poseinv report</title>
<style>body{{font:15px/1.5 system-ui,sans-serif;max-width:64rem;margin:2rem auto;padding:0 1rem}}img{{max-width:100%}}
table{{border-collapse:collapse}}td,th{{padding:.15rem 1rem;border:0;border-bottom:1px solid #ccc;text-align:right}}
h3{{overflow-wrap:anywhere}}</style>
<h1>poseinv report</h1>
<p>A label names the look of a posed face, not a feeling. Only neutral and happy have been checked on real people.
This page shows landmarks of faces: treat it as personal data.</p>
{}</html>"""


def over_time(rows: pd.DataFrame) -> Figure:
    """Pose, class probabilities and intensity for one face's rows of `analyze`. Gaps are rows that are not ok."""
    figure, axes = panels(3, 1, (9.6, 1.6), sharex=True)
    timed = rows["time"].notna().all() and rows["time"].is_monotonic_increasing
    x = rows["time"].to_numpy() if timed else np.arange(len(rows))
    dots = {"marker": ".", "markersize": 2, "linewidth": 1}
    for angle, shade, line in zip(("pan", "tilt", "roll"), (BLUE, ORANGE, GREY), ("-", "--", ":")):
        axes[0].plot(x, rows[f"{angle}_deg"], color=shade, linestyle=line, label=angle, **dots)
    classes = rows.loc[:, "expression":"intensity"].columns[1:-1]
    ordered = sorted(classes, key=lambda name: name != "p_neutral")
    if ordered:
        names = [name.removeprefix("p_") for name in ordered]
        axes[1].stackplot(
            x,
            rows[ordered].fillna(0).T,
            labels=names,
            colors=list(label_colours(names).values()),
            step="mid",
            linewidth=0,
        )
    axes[2].plot(x, rows["intensity"], color="k", **dots)
    for axis, label in zip(axes, ("degrees", "probability", "intensity")):
        axis.set_ylabel(label)
    axes[2].set_xlabel("time (s)" if timed else "row")
    legend(figure)
    return figure


def before_and_after(rows: pd.DataFrame, faces: Faces) -> Figure:
    """Up to six faces across the range of pan, as seen and as normalised."""
    seen, frontal, scheme = faces.points, faces.normalised(), faces.scheme
    chosen = rows["pan_deg"].to_numpy().argsort()[np.unique(np.linspace(0, len(rows) - 1, 6).astype(int))]
    figure, axes = panels(2 * len(chosen), len(chosen), (1.65, 1.9), sharex=True, sharey=True)
    for at, above, below in zip(chosen, *np.split(axes, 2)):
        row, visible = rows.iloc[at], np.isfinite(seen[at, :, 0])
        before = np.full(seen.shape[1:], np.nan)
        before[visible] = align_similarity(seen[at, visible], frontal[at, visible])
        for axis, points, shade in (above, before, GREY), (below, frontal[at], RED):
            axis.plot(*outline(points, scheme), color=shade, linewidth=1.2)
            axis.set_aspect("equal")
        title(above, f"pan {row['pan_deg']:z.0f}°, tilt {row['tilt_deg']:z.0f}°")
        title(below, "" if pd.isna(row["expression"]) else row["expression"])
    axes[0].set_ylabel("seen (mm)")
    axes[len(chosen)].set_ylabel("frontal (mm)")
    return figure


def pose_drift(values: pd.DataFrame, pose: np.ndarray) -> pd.Series:
    """The part of each column's variation that pose explains: the standard deviation of a quadratic fit in it."""
    pan, tilt = pose.T / 45
    design = np.column_stack([np.ones(len(pose)), pan, tilt, pan**2, tilt**2, pan * tilt])
    usable = values.notna().all(axis=1).to_numpy()
    if usable.sum() < 30:  # too few for six coefficients
        return pd.Series(np.nan, values.columns)
    return pd.Series((design[usable] @ np.linalg.lstsq(design[usable], values[usable])[0]).std(axis=0), values.columns)


def leakage_scatter(before: pd.DataFrame, after: pd.DataFrame, pose: np.ndarray) -> Figure:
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


def make_report(analysis: Analysis) -> str:
    """The page. Counts cover every row; above 20,000 rows, the pictures use a random sample."""
    statuses, samples, rng = Counter[str](), [], np.random.default_rng(0)
    for faces, table in analysis.tables():
        statuses.update(table["status"].tolist())
        kept = rng.random(len(table)) < _MAX_ROWS / analysis.n_rows
        samples.append((table.loc[kept, :"intensity"], faces[kept]))
    tables, chunks = zip(*samples)
    rows = pd.concat(tables, ignore_index=True)
    ok = (rows["status"] == "ok").to_numpy()
    body = [
        "<h2>Statuses</h2>",
        pd.DataFrame(statuses.most_common(), columns=["status", "rows"]).to_html(index=False, border=0),
    ]
    body += [f"<p><b>Failed:</b> {escape(str(failure))}</p>" for failure in analysis.failures]
    if ok.any():
        body.append("<h2>Pose and expression over time</h2>")
        tracks = [(f"{source}, face {face}", track) for (source, face), track in _tracks(rows) if len(track) > 1]
        if len(tracks) > _MAX_TRACKS:
            body.append(f"<p>The first {_MAX_TRACKS} of {len(tracks)} faces are shown.</p>")
        for name, track in tracks[:_MAX_TRACKS] or [("All rows", rows)]:
            body += [f"<h3>{escape(name)}</h3>", _image(over_time(track), "Pose and expression over time")]
        usable = Faces.concat(chunks)[ok]
        body += [
            "<h2>Before and after</h2>",
            _image(before_and_after(rows[ok], usable), "Faces before and after"),
        ]
        before, after, pose = (
            measure(usable.points, usable.scheme),
            measure(usable.normalised(), usable.scheme),
            rows.loc[ok, ["pan_deg", "tilt_deg"]].to_numpy(),
        )
        drift = pd.DataFrame({"seen": pose_drift(before, pose), "frontal": pose_drift(after, pose)})
        body += [
            "<h2>Pose leakage</h2><p>How much of each measure follows the pose, in mm (the standard deviation of a "
            "quadratic fit; it needs 30 rows). Real changes of expression or person that go with pose count too.</p>",
            drift.to_html(float_format="%.2f", na_rep="-", border=0),
            _image(leakage_scatter(before, after, pose), "Measures against pose"),
        ]
    return _PAGE.format("\n".join(body))


def _tracks(rows: pd.DataFrame) -> list[tuple[tuple[str, int], pd.DataFrame]]:
    """Each face's rows, with its source's rows that have no face, so that those show as gaps."""
    return [
        ((source, face), own[(own["face_id"] == face).fillna(True).to_numpy(dtype=bool)])
        for source, own in rows.groupby("source", sort=False)
        if len(own) > 1
        for face in own.loc[own["status"] == "ok", "face_id"].dropna().unique()
    ]
