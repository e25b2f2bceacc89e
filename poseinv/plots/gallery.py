"""Every figure and table of the two papers, written as PNG, SVG and CSV."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from .. import experiments
from ..data import synthesize, view
from ..experiments import Size, tables
from ..experiments.contestants import FRONTAL
from ..experiments.pose_grid import UNSEEN
from ..experiments.real_views import drop_unpaired
from ..experiments.splines import FIVE_EXPRESSIONS
from ..experiments.study import OUR_CGPR
from ..export import write_csv
from ..expression import ThinPlateSpline
from ..files import PathLike, as_path, printable, written_whole
from ..landmarks import Faces
from . import results, shapes

Exhibit = tuple[str, str, pd.DataFrame, Figure]  # file name, title, numbers, picture


def _table(name: str, caption: str, table: pd.DataFrame, columns: list[str]) -> Exhibit:
    return name, caption, table, results.table_picture(results.wide(table, columns))


def _points(named: dict) -> pd.DataFrame:
    return pd.concat(
        {name: pd.DataFrame(xy, columns=["x", "y"]) for name, xy in named.items()}, names=["face", "landmark"]
    ).reset_index()


def _rudovic(faces: Faces, size: str | Size, progress: bool) -> Iterator[Exhibit]:
    grid = experiments.run_pose_grid(faces, size, progress=progress)
    by_pose = tables.rmse_by_pose(grid)
    yield "rudovic-figure-2", "RMSE over the 247 test poses", by_pose, results.pose_maps(by_pose)
    train, test = experiments.folds(faces, size)[0]
    happy, pairs = test.peak("happy").points, synthesize(train)
    methods = experiments.standard_methods(faces.scheme).items()
    answers = {
        name: experiments.fit_pairs(method, pairs).predict(view(happy, (-45, -30)))[0] for name, method in methods
    }
    picture = shapes.predictions(answers, happy[0, :, :2], faces.scheme)
    yield ("rudovic-figure-3", "A happy face from (-45°, -30°)", _points(answers | {"truth": happy[0, :, :2]}), picture)
    error, accuracy = tables.rmse_by_noise(grid), tables.accuracy_by_noise(grid)
    yield _table("rudovic-table-1", "RMSE (mm) by noise and kind of pose", error, ["sigma", "poses"])
    yield _table("rudovic-table-2", "Recognition rate (%)", tables.recognition(grid), ["expression"])
    ablation = tables.ablation(experiments.run_ablation(faces, size, progress))
    yield _table("ablation", "Interpolation and coupling apart: RMSE (mm)", ablation, ["case"])
    pose = tables.pose_accuracy(experiments.run_pose_accuracy(faces, size))
    yield _table("pose-accuracy", "Nearest training pose found (%), and error (degrees)", pose, ["measure", "sigma"])
    unseen = {
        label: table[(table["source"] == tables.OURS) & (table["poses"] == UNSEEN)]
        for label, table in (("RMSE (mm)", error), ("accuracy (%)", accuracy))
    }
    numbers = pd.concat(unseen, names=["measure"]).reset_index(level=0)
    yield ("noise", "Error and recognition at unseen poses", numbers, results.curves(unseen, "sigma", "noise σ (mm)"))
    counts = grid.confusion[grid.confusion["sigma"].isin([0, 3])]
    counts = counts[
        (counts["method"] == FRONTAL)
        | (counts["poses"] == UNSEEN) & counts["method"].isin(["no normalisation", OUR_CGPR, "continuous"])
    ]
    matrices = tables.confusion(
        counts.sort_values("sigma", kind="stable").assign(noise=lambda rows: "σ = " + rows["sigma"].astype(str)),
        ["method", "noise"],
    )
    yield ("confusion", "Confusion at unseen poses", matrices, results.confusions(matrices, ["method", "noise"]))
    drift = tables.leakage(grid)
    yield "pose-leakage", "Pose leakage: a still face turns", drift, results.leakage(drift)


def _mccall(faces: Faces, size: str | Size) -> Iterator[Exhibit]:
    ten = faces.select("tps10")
    peaks = {name: ten.peak(name).points[0, :, :2] for name in ("neutral", *FIVE_EXPRESSIONS)}
    yield (
        "mccall-figure-2",
        "Warp grids",
        _points(peaks),
        shapes.warp_grids(ThinPlateSpline(peaks["neutral"]), peaks, columns=3),
    )
    counts = experiments.run_one_person(faces, size)
    table = tables.one_person(counts)
    table["pose"] = "pan " + table["pan"].astype(str) + ", tilt " + table["tilt"].astype(str)
    picture = results.table_picture(results.wide(table, ["expression"], ("source", "method", "pose")))
    yield "mccall-tables-1-to-4", "One person: frames right (%)", table, picture
    counts["pose"] = "pan " + counts["pan"].astype(str) + ", tilt " + counts["tilt"].astype(str)
    matrices = tables.confusion(counts.sort_values(["tilt", "pan"], key=abs, kind="stable"), ["pose", "method"])
    yield (
        "mccall-tables-1-to-4-confusion",
        "One person",
        matrices,
        results.confusions(matrices, ["method", "pose"], 6),
    )
    by_pose = experiments.summarise(experiments.run_spline_by_pose(faces, size), ["method", "pan", "tilt"], "accuracy")
    yield (
        "spline-by-pose",
        "New people, trained on frontal views",
        by_pose,
        results.pose_maps(by_pose, "accuracy (%)"),
    )


def exhibits(faces: Faces, size: str | Size, progress: bool = False) -> Iterator[Exhibit]:
    """Whatever `faces` allow: everything for 3D faces; for 2D ones, what their labels support."""
    solid, posed = faces.points.shape[-1] == 3, bool({"pan", "view"} & set(faces.labels))
    if not (solid or posed or "intensity" in faces.labels):
        raise ValueError("The data has no 3D points, poses or sequences; see 'Data sets' in docs/formats.md.")
    if solid:
        yield from _rudovic(faces, size, progress)
        yield from _mccall(faces, size)
    elif posed:
        faces = drop_unpaired(faces)
        table = tables.real_views(experiments.run_real_views(faces))
        yield _table("real-views", "RMSE (mm) and accuracy (%) on real views", table, ["measure", "view"])
    if solid or "recording" in faces.labels:
        table = tables.missing_expression(experiments.run_missing(faces, size))
        yield _table(
            "rudovic-table-3",
            "An expression missing from a pose: RMSE (mm), accuracy (%)",
            table,
            ["measure", "expression"],
        )
    if "intensity" in faces.labels:
        table = tables.new_people(experiments.run_new_people(faces, size))
        yield "mccall-table-5", "New people", table, results.confusions(table, ["source", "method", "view"])


def write_figures(
    folder: Path, size: str | Size = "paper", data: PathLike | None = None, progress: bool = False
) -> list[str]:
    """Write each exhibit, and return their names. Finished folds are cached, so an interrupted run goes on."""
    origin, names = "synthetic faces" if data is None else printable(as_path(data).resolve().name), []
    for name, caption, table, figure in exhibits(experiments.load_faces(data), size, progress):
        figure.suptitle(f"{caption}\n(ours: on {origin})", fontsize=10, parse_math=False)
        table = table.assign(
            source=table.get("source", pd.Series(tables.OURS, table.index)).replace(
                tables.OURS, f"measured on {origin}"
            )
        )
        with written_whole(folder / f"{name}.csv") as draft:
            write_csv([table], draft)
        for suffix in "png", "svg":
            with written_whole(folder / f"{name}.{suffix}") as draft:
                figure.savefig(draft, dpi=200)
        names.append(name)
    return names
