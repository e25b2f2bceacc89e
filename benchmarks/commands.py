"""Timings of the command, start-up included."""

import os
from collections.abc import Iterator
from pathlib import Path
from subprocess import DEVNULL

from . import inputs, peers
from .timing import Row, beside, watch

_EVERY_OUTPUT = "--events", "events.csv", "--report", "report.html"


def _run(name: str, n_rows: int, folder: Path, *arguments: str, repeats: int = 1) -> Row:
    seconds, peak = min(watch(["-m", "poseinv", *arguments], cwd=folder, stdout=DEVNULL) for _ in range(repeats))
    return f"{arguments[0]}, {name}", seconds, f"{n_rows / seconds:,.0f} rows/s, {peak:.2f} GB"


def _analyze(name: str, source: Path, n_rows: int, *options: str, repeats: int = 1) -> Row:
    """The command writes beside its `source`."""
    return _run(name, n_rows, source.parent, "analyze", source.name, "-o", "out.csv", *options, repeats=repeats)


def start_up(folder: Path, data: Path | None) -> Iterator[Row]:
    yield "--help", watch(["-m", "poseinv", "--help"], stdout=DEVNULL)[0], ""
    yield (ours := _analyze("one .pts file", inputs.pts_files(folder / "pts", 1) / "0.pts", 1, repeats=5))
    imports = min(watch(["-c", "import pandas, sklearn"])[0] for _ in range(5))
    yield beside(ours[1], "importing pandas and scikit-learn", imports)
    yield _analyze("one photo", inputs.photos(folder / "photos", 1) / "0.jpg", 1, repeats=5)


def tables(folder: Path, data: Path | None) -> Iterator[Row]:
    for n in 10_000, 200_000:
        table = inputs.openface(folder / "openface.csv", n)
        yield (ours := _analyze(f"an OpenFace table of {n:,} rows", table, n))
    yield beside(ours[1], "pyarrow's reading and writing alone", inputs.arrow_alone(table, folder / "out.csv"))
    yield _analyze("the same, with events and report", table, n, *_EVERY_OUTPUT)
    yield _analyze("the same, with --neutral and --smooth", table, n, "--neutral", "median", "--smooth", "5")


def formats(folder: Path, data: Path | None) -> Iterator[Row]:
    """The same 20,000 faces, saved in each way that has a reader of its own."""
    for name, path in inputs.every_format(folder, 20_000):
        yield _analyze(name, path, 20_000)
    yield _run("20,000 rows of 20 people", 20_000, folder, "train", "wide.csv", "-o", "model.npz")
    yield _analyze("1,000 .pts files", inputs.pts_files(folder / "pts", 1000), 1000)


def photos(folder: Path, data: Path | None) -> Iterator[Row]:
    yield _analyze("300 photos of 675 x 675", inputs.photos(folder / "small", 300), 300)
    yield _analyze("20 photos of 4000 x 3000", inputs.photos(folder / "large", 20, (4000, 3000)), 20)
    if data:
        yield _run(
            "London's 306 photos", 306, folder, "analyze", str(data.absolute() / "london/photos"), "-o", "out.csv"
        )


def videos(folder: Path, data: Path | None) -> Iterator[Row]:
    for n, (width, height) in (3000, (640, 360)), (300, (1920, 1080)), (300, (640, 360)):
        video = inputs.video(folder / "clip.mp4", n, (width, height))
        yield (ours := _analyze(f"{n:,} frames of {width} x {height}", video, n))
        theirs, _ = watch(["-c", peers.FACE_MESH, str(video)], peers.mediapipe_python(), stderr=DEVNULL)
        yield beside(ours[1], "MediaPipe's FaceMesh", theirs)
    yield _analyze("the same, with every output", video, n, *_EVERY_OUTPUT, "--thumbnails", "--overlay", "overlay.mp4")
    sheet = folder / "sheet.csv"
    sheet.write_text("file,start,end\n" + "".join(f"{video.name},{start},{start + 1}\n" for start in range(10)))
    yield _analyze("the same, as a sheet of ten trials", sheet, n, "--neutral", "start=0", "--person", "file")


def figures(folder: Path, data: Path | None) -> Iterator[Row]:
    for size in "quick", "paper":
        command = ["-m", "poseinv", "figures", "--size", size, "-o", str(folder)]
        empty_cache = os.environ | {"POSEINV_CACHE": str(folder / size)}
        seconds, peak = watch(command, env=empty_cache, stdout=DEVNULL, stderr=DEVNULL)
        yield f"figures, {size} size, cold", seconds, f"{peak:.2f} GB"
