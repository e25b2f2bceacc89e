"""Time and peak memory of each feature through each interface: `python -m benchmarks.speed [GROUP...]`.

Each group and each command runs in a process of its own, and its memory counts that process's children.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil

LIBRARY = ["likelihood", "cgpr", "cgpr_gpy", "cgpr_tenfold", "continuous", "spline", "tracker"]
_IN_CHILD = "from benchmarks.speed import run_group; run_group({!r}, {!r})"


def report(job: str, seconds: float, note: str) -> None:
    shown = f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"
    print(f"{job:<56}{shown:>10}  {note}", flush=True)


def run_group(name: str, data: str | None) -> None:
    from . import library

    for row in getattr(library, name)(Path(data) if data else None):
        report(*row)


def watch(command: list[str], **options: object) -> tuple[float, float]:
    """Run `command`; return its seconds and peak GB."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, *command], **options)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(member.memory_info().rss for member in [process, *process.children(recursive=True)]))
        with suppress(psutil.TimeoutExpired):
            process.wait(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak / 1e9


def _inputs(folder: Path) -> Iterator[tuple[str, Path, int]]:
    """Each input's description, path and rows. A file is made when its turn comes."""
    from PIL import Image

    from poseinv.video.clips import make_clip
    from poseinv.video.encode import write_video

    from .library import SEED, new_views

    pixels = new_views(1000, "ibug68", 0.3)[0] * [2, -2] + 500
    for at, face in enumerate(pixels):
        np.savetxt(folder / f"{at}.pts", face, "%.2f", header="version: 1\nn_points: 68\n{", footer="}", comments="")
    yield "one .pts file", folder / "0.pts", 1
    yield "a folder of .pts files", folder, len(pixels)
    blocks = {"eye_lmk_x": 280, "x": 68, "y": 68, "X": 68, "Y": 68, "Z": 68, "p": 89}  # 714 columns, as in OpenFace 2
    table = pd.DataFrame(
        np.random.default_rng(0).normal(0, 99, (1000, 709)),
        columns=[f"{name}_{i}" for name, n in blocks.items() for i in range(n)],
    )
    table.loc[:, "x_0":"y_67"] = pixels.swapaxes(1, 2).reshape(1000, -1)
    lines = table.round(1).to_csv(index=False).replace(",", ", ").splitlines(keepends=True)
    for n in 10_000, 100_000, 1_000_000:
        with (folder / "openface.csv").open("w") as file:
            file.write("frame, face_id, timestamp, confidence, success, " + lines[0])
            file.writelines(f"{row + 1}, 0, {row / 30:.3f}, 0.98, 1, {lines[1 + row % 1000]}" for row in range(n))
        yield "an OpenFace table", folder / "openface.csv", n
    clip = make_clip(n_frames=100, random_state=SEED)
    frames = [np.asarray(Image.fromarray(image).resize((640, 480))) for image, _ in clip.frames()]
    for n in 500, 5000:
        write_video((frames[at % 100] for at in range(n)), folder / "clip.mp4", 30)
        yield "a 640 x 480 video", folder / "clip.mp4", n


def commands() -> None:
    report("poseinv --help", watch(["-m", "poseinv", "--help"], stdout=subprocess.DEVNULL)[0], "")
    with TemporaryDirectory() as inputs, TemporaryDirectory() as outputs:
        for name, path, n in _inputs(Path(inputs)):
            seconds, peak = watch(["-m", "poseinv", "analyze", str(path), "-q", "-o", f"{outputs}/out.csv"])
            report(f"poseinv analyze, {name}, {n:,} rows", seconds, f"{n / seconds:,.0f} rows/s, {peak:.2f} GB")


def figures() -> None:
    with TemporaryDirectory() as folder:
        seconds, peak = watch(
            ["-m", "poseinv", "figures", "-o", folder],
            env=os.environ | {"POSEINV_CACHE": folder},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
    report("poseinv figures, paper size, cold", seconds, f"{peak:.2f} GB")


def sliders() -> None:
    from tests.lab import CHROMIUM

    from .sliders import slider_times

    if not CHROMIUM:
        print("Sliders were not timed: Chromium is not on the PATH.")
        return
    for name, seconds in slider_times():
        report(name, seconds, f"{1 / seconds:.0f} a second")


def course() -> None:
    from .course import notebook_times

    for name, first_picture, whole in notebook_times():
        report(f"notebook {name}, cold", whole, f"first picture after {first_picture:.1f} s")


if __name__ == "__main__":
    others = {"commands": commands, "sliders": sliders, "course": course, "figures": figures}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join([*LIBRARY, *others])} (default: all)")
    parser.add_argument("--data", help="the evaluation data, for Vonikakis and Winkler's weights")
    arguments = parser.parse_args()
    for group in arguments.groups or [*LIBRARY, *others]:
        if group in others:
            others[group]()
        else:
            print(
                f"{'':56}{'':10}  {group}: peak {watch(['-c', _IN_CHILD.format(group, arguments.data)])[1]:.2f} GB",
                flush=True,
            )
