"""Accuracy on data that the project does not ship: `python -m benchmarks.accuracy DATA_FOLDER`.

The folder's layout is in docs/results.md. Without one, only the embedded cohort is measured.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import chi2

import poseinv
from poseinv import experiments
from poseinv.analysis.report import pose_drift
from poseinv.data import Pairs
from poseinv.experiments import summarise, tables
from poseinv.experiments.contestants import FRONTAL, FrontalView
from poseinv.experiments.study import OUR_CGPR
from poseinv.landmarks import IBUG68, MEASURES, Faces, mirror, rmse, to_complex, to_points
from poseinv.plots import wide

from .peers import Frontaliser

Section = tuple[str, pd.DataFrame | pd.Series]
SPLIT = replace(experiments.SIZES["paper"], sigmas=(0, 1, 3), test_subjects=tuple(range(40, 50)))


def papers(faces: Faces) -> Iterator[Section]:
    grid = experiments.run_pose_grid(faces, SPLIT)
    for value in "rmse", "accuracy":
        yield (
            value,
            wide(summarise(grid.errors, ["method", "sigma", "poses"], value), ["poses", "sigma"], ("method",)),
        )
    drift = grid.errors.query("sigma == 0").groupby("method", sort=False)[list(MEASURES)]
    yield "pose leakage, mm", drift.mean().dropna()
    yield ("pose", wide(tables.pose_accuracy(experiments.run_pose_accuracy(faces, SPLIT)), ["measure", "sigma"]))
    missing = experiments.run_missing(faces, SPLIT).query("expression != 'neutral'")
    yield "missing expression, six cases", missing.groupby("method", sort=False)[["rmse", "accuracy"]].mean()
    yield "ablation", wide(tables.ablation(experiments.run_ablation(faces, SPLIT)), ["case"], ("method",))
    by_pose = summarise(experiments.run_spline_by_pose(faces, SPLIT), ["method", "pan", "tilt"], "accuracy")
    accuracy = by_pose.set_index(["method", "pan", "tilt"])["mean"]
    spread = accuracy.groupby("method").agg(["mean", "min", "idxmin"])
    yield "splines on new people", spread.assign(frontal=accuracy.xs((0, 0), level=["pan", "tilt"]))


def continuous(faces: Faces) -> Iterator[Section]:
    ((train, test),), rng = experiments.folds(faces, SPLIT), np.random.default_rng(0)
    pairs = poseinv.synthesize(train)
    labels = pairs.views.labels
    recognizer = poseinv.ExpressionRecognizer().fit(
        pairs.X, labels["expression"], pairs.frontal, pairs.pose, labels["subject"]
    )
    model, solid, expression = (
        recognizer.normalizer_,
        np.tile(test.points, (40, 1, 1)),
        np.tile(test.label("expression"), 40),
    )
    pose, truth, rows = rng.uniform([-45, -30], [45, 30], (len(solid), 2)), solid[..., :2], {}
    for sigma in 0, 1, 3:
        X = poseinv.view(solid, pose, sigma)
        found = model.infer(X)
        miss = poseinv.align_similarity(truth, found.frontal) - found.frontal
        distance = np.vecdot(miss, np.linalg.solve(found.covariance, miss[..., None])[..., 0])
        rows[f"σ = {sigma}"] = {
            "rmse": rmse(found.frontal, truth).mean(),
            "held by 90% ellipses": 100 * (distance < chi2.ppf(0.9, 2)).mean(),
            "noise inferred": found.noise.mean(),
            "good faces flagged": 100 * (found.status != "ok").mean(),
            "accuracy": 100 * recognizer.score(X, expression),
            "mean top probability": 100 * recognizer.predict_proba(X).max(axis=1).mean(),
        }
    yield "continuous, at random poses", pd.DataFrame(rows)

    X = poseinv.view(solid, pose, 1)
    hidden = rng.random(X.shape[:2]).argsort(axis=1) < round(X.shape[1] / 5)
    misplaced = X + 30 * (rng.random(X.shape[:2]).argsort(axis=1) == 0)[..., None] * to_points(
        np.exp(2j * np.pi * rng.random(X.shape[:2]))
    )
    damaged = {"whole": X, "a fifth hidden": np.where(hidden[..., None], np.nan, X), "one point 30 mm off": misplaced}
    visible = {name: model.predict(views)[~hidden].reshape(len(X), -1, 2) for name, views in damaged.items()}
    yield (
        "rmse on visible points, σ = 1",
        pd.Series({name: rmse(kept, truth[~hidden].reshape(kept.shape)).mean() for name, kept in visible.items()}),
    )
    far = np.column_stack([rng.choice([-1, 1], len(X)) * rng.uniform(70, 90, len(X)), pose[:, 1]])
    bad = {
        "pan 70 to 90": poseinv.view(solid, far, 1),
        "upside down": -X,
        "left and right swapped": mirror(X, faces.scheme) * [-1, 1],
        "shuffled": to_points(rng.permuted(to_complex(X), axis=1)),
        "random points": rng.random(X.shape),
    }
    yield (
        "flagged, %",
        pd.Series({name: 100 * (model.infer(views).status != "ok").mean() for name, views in bad.items()}),
    )


def _default_on(pairs: Pairs) -> pd.DataFrame:
    model = poseinv.default_model()
    found = model.normalizer_.infer(pairs.X)
    scores = {
        "ok": 100.0 * (found.status == "ok"),
        "rmse": rmse(found.frontal, pairs.frontal),
        "named right": 100.0 * (model.label(found.frontal) == pairs.views.label("expression")),
    }
    scores_by_row, view = pd.DataFrame(scores), np.where(pairs.pose.any(axis=1), "turned", "frontal")
    unused = pd.factorize(pairs.views.label("subject"))[0] % 2 == 1  # the others guided the model's settings
    return pd.concat(
        {
            "all": scores_by_row.groupby(view).mean(),
            "never tuned on": scores_by_row[unused].groupby(view[unused]).mean(),
        }
    )


def real_faces(data: Path) -> Iterator[Section]:
    from poseinv.detect import MeshDetector
    from poseinv.video.frames import Footage

    london, model = poseinv.read(data / "london/landmarks.csv"), poseinv.default_model()
    inner = london.select("inner51")
    rows = pd.concat(
        [
            experiments.run_real_views(inner),
            experiments.run_real_views(inner, {"default model": model.normalizer_}, refit=False),
        ]
    )
    yield "London", wide(tables.real_views(rows), ["measure", "view"], ("method",))
    pairs = poseinv.pair_views(london)
    peer = Frontaliser(data)
    peer_error = rmse(np.array([peer(face) for face in pairs.X])[:, 17:], pairs.frontal[:, 17:])
    yield (
        "London, Vonikakis and Winkler",
        pd.Series(peer_error).groupby(pairs.pose.any(axis=1)).mean().set_axis(["frontal", "turned"]),
    )
    yield "default model, London landmarks", _default_on(poseinv.pair_views(inner))
    detector = MeshDetector()
    found = [
        detector.detect(next(iter(Footage(data / "london/photos" / name))).image) for name in london.label("photo")
    ]
    yield "faces found in each London photo", pd.Series(map(len, found)).value_counts()
    largest = np.array([max(faces, key=lambda face: abs(face.square.edge)).points for faces in found]) * [1, -1]
    yield (
        "default model, London photos",
        _default_on(poseinv.pair_views(Faces(largest, london.labels).select("inner51"))),
    )

    cohort = experiments.load_faces(data / "ict/cohort.npz", "inner51").query("intensity in [0, 4]")
    named = model.predict(cohort.points[..., :2])
    right = cohort.labels.assign(right=100.0 * (named == cohort.label("expression")))
    recall = pd.DataFrame(
        {
            name: part.groupby("expression")["right"].mean()
            for name, part in (("all", right), ("never tuned on", right.query("subject >= 25")))
        }
    )
    yield "default model, recall on ICT", pd.concat([recall, recall.mean().to_frame("mean").T])

    sweep = data / "samples/openface/of_head_sweep_every5th.csv"
    ours, theirs = (
        poseinv.analyze(sweep),
        -np.degrees(pd.read_csv(sweep, skipinitialspace=True)[["pose_Ry", "pose_Rx"]]),
    )
    ok = (ours["status"] == "ok").to_numpy()
    agreement = {name: ours[name].corr(theirs[column]) for name, column in zip(["pan_deg", "tilt_deg"], theirs)}
    yield "head sweep, correlation with OpenFace", pd.Series(agreement | {"rows ok": ok.mean()})
    before = poseinv.measure(poseinv.read(sweep).points, IBUG68)[ok]
    after = ours.loc[ok, [MEASURES[name].column for name in before]].set_axis(before.columns, axis=1)
    drift = {name: pose_drift(values, theirs[ok].to_numpy()) for name, values in (("before", before), ("after", after))}
    yield "head sweep, drift with OpenFace's pose, mm", pd.DataFrame(drift)


def five_folds(faces: Faces) -> Iterator[Section]:
    """One split has 250 test faces, so a point of accuracy is within its noise. This uses all 1250."""
    methods = {name: experiments.standard_methods()[name] for name in (OUR_CGPR, "continuous")} | {
        FRONTAL: FrontalView()
    }
    rows = experiments.run_pose_grid(faces, replace(SPLIT, sigmas=(0,), test_subjects=()), methods).errors
    yield "accuracy over five folds, σ = 0", rows.groupby(["method", "poses"])["accuracy"].mean()


def sections(data: Path | None) -> Iterator[Section]:
    for name, path in [*([("ICT", data / "ict/cohort.npz")] if data else []), ("embedded", None)]:
        faces = experiments.load_faces(path)
        for measured in papers(faces), continuous(faces), five_folds(faces):
            yield from ((f"{name} cohort: {heading}", table) for heading, table in measured)
    if data:
        yield from real_faces(data)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    for heading, table in sections(parser.parse_args().data):
        print(f"\n## {heading}\n{table.round(3).to_string()}", flush=True)
