"""Faces and files to be timed on."""

import time
from collections.abc import Callable, Iterator
from csv import QUOTE_NONNUMERIC
from functools import cache, partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageOps
from pyarrow import csv

import poseinv
from poseinv.data import Pairs
from poseinv.landmarks import MESH_TO_IBUG
from poseinv.video.clips import stage_clip
from poseinv.video.encode import write_video
from tests.conftest import long_table, wide_table

SEED = 2027  # faces and clips that nothing was tuned on
_MEASURES = [f"gaze_{eye}_{axis}" for eye in "01" for axis in "xyz"] + ["gaze_angle_x", "gaze_angle_y"]
_MEASURES += [f"pose_{kind}{axis}" for kind in "TR" for axis in "xyz"] + [f"AU{unit:02}_r" for unit in range(35)]


def training(n_subjects: int = 40, scheme: str = "face39") -> Pairs:
    return poseinv.synthesize(poseinv.make_cohort(n_subjects, random_state=SEED).select(scheme))


def new_views(n: int, scheme: str = "face39", sigma: float = 1) -> tuple[np.ndarray, np.ndarray]:
    """Views at random poses, and their frontal truth."""
    solid = np.resize(
        poseinv.make_cohort(20, random_state=SEED + 1).select(scheme).points, (n, poseinv.get_scheme(scheme).size, 3)
    )
    return poseinv.view(solid, np.random.default_rng(SEED).uniform([-45, -30], [45, 30], (n, 2)), sigma), solid[..., :2]


def _pixels(n: int) -> np.ndarray:
    return new_views(n, "ibug68", 0.3)[0] * [2, -2] + 500


def pts_files(folder: Path, n: int) -> Path:
    folder.mkdir()
    for at, face in enumerate(_pixels(n)):
        np.savetxt(folder / f"{at}.pts", face, "%.2f", header="version: 1\nn_points: 68\n{", footer="}", comments="")
    return folder


def openface(path: Path, n: int) -> Path:
    """714 columns, as in OpenFace 2."""
    blocks = {"eye_lmk_x": 280, "x": 68, "y": 68, "X": 68, "Y": 68, "Z": 68, "p": 40}
    names = [f"{name}_{i}" for name, count in blocks.items() for i in range(count)] + _MEASURES
    table = pd.DataFrame(np.random.default_rng(0).normal(0, 99, (1000, len(names))), columns=names)
    table.loc[:, "x_0":"y_67"] = _pixels(1000).swapaxes(1, 2).reshape(1000, -1)
    lines = table.round(1).to_csv(index=False).replace(",", ", ").splitlines(keepends=True)
    with path.open("w") as file:
        file.write("frame, face_id, timestamp, confidence, success, " + lines[0])
        file.writelines(f"{row + 1}, 0, {row / 30:.3f}, 0.98, 1, {lines[1 + row % 1000]}" for row in range(n))
    return path


def every_format(folder: Path, n: int) -> Iterator[tuple[str, Path]]:
    """Names and files. The first, wide.csv, has the columns that `train` needs."""
    pixels, labels = _pixels(n).round(2), poseinv.make_cohort(20, random_state=SEED + 1).labels
    own = {name: np.resize(labels[name].to_numpy(), n) for name in ("subject", "expression")}
    wide, mesh = wide_table(pixels, **own), np.full((n, 478, 2), 500.25)
    mesh[:, MESH_TO_IBUG] = pixels
    writers: dict[tuple[str, str], Callable[[Path], object]] = {
        ("a wide table", "wide.csv"): partial(wide.to_csv, index=False),
        ("with decimal commas", "commas.csv"): partial(wide.to_csv, index=False, sep=";", decimal=","),
        ("with its text in quotes", "quotes.csv"): partial(wide.to_csv, index=False, quoting=QUOTE_NONNUMERIC),
        ("a long table", "long.csv"): partial(long_table(pixels).to_csv, index=False),
        ("MediaPipe's 478 points", "mesh.csv"): partial(wide_table(mesh).to_csv, index=False),
        ("a workbook", "wide.xlsx"): partial(wide.to_excel, index=False),
        ("an array", "points.npy"): partial(np.save, arr=pixels),
    }
    for (name, file), write in writers.items():
        write(folder / file)
        yield name, folder / file


def arrow_alone(table: Path, output: Path) -> float:
    """Seconds for pyarrow to read the columns that we read of an `openface` table, and to write our output."""
    result, points = csv.read_csv(output), [f"{axis}_{i}" for axis in "xy" for i in range(68)]
    wanted = ["frame", *(f" {name}" for name in ("face_id", "timestamp", "confidence", "success", *points, *_MEASURES))]
    start = time.perf_counter()
    csv.read_csv(table, convert_options=csv.ConvertOptions(include_columns=wanted))
    csv.write_csv(result, output)
    return time.perf_counter() - start


@cache
def _frames() -> list[Image.Image]:
    """Four seconds of a head that turns, talks, blinks and smiles; then the same backwards."""
    clip = stage_clip(120, [(40, 80)], [20, 100], talking=True, pan=30, person=SEED)
    frames = [Image.fromarray(image) for image, _ in clip.frames()]
    return frames + frames[::-1]


def photos(folder: Path, n: int, size: tuple[int, int] = (675, 675)) -> Path:
    folder.mkdir()
    for at, frame in enumerate(islice(cycle(_frames()), n)):
        ImageOps.fit(frame, size).save(folder / f"{at}.jpg")
    return folder


def video(path: Path, n: int, size: tuple[int, int] = (640, 360)) -> Path:
    frames = [np.asarray(ImageOps.pad(frame, size, color="grey")) for frame in _frames()]
    write_video(islice(cycle(frames), n), path, 30)
    return path
