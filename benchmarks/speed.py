"""Time and peak memory of each feature through each interface: `python -m benchmarks.speed [GROUP...]`.

Each group and each command runs in a process of its own, and its memory counts that process's children.
"""

import argparse
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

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


def watch(command: list[str], python: str = sys.executable, **options: object) -> tuple[float, float]:
    """Run `python` with `command`; return its seconds and peak GB."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([python, *command], **options)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(member.memory_info().rss for member in [process, *process.children(recursive=True)]))
        with suppress(psutil.TimeoutExpired):
            process.wait(0.25)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak / 1e9


def _analyze(name: str, source: Path, n: int, *options: str) -> float:
    """Time the command, which writes beside its `source`."""
    command = ["-m", "poseinv", "analyze", source.name, "-q", "-o", "out.csv", *options]
    seconds, peak = watch(command, cwd=source.parent)
    report(f"poseinv analyze, {name}", seconds, f"{n / seconds:,.0f} rows/s, {peak:.2f} GB")
    return seconds


def _peer(name: str, theirs: float, ours: float) -> None:
    report(f"  {name}", theirs, f"{theirs / ours:.2f}x our time")


def tables() -> None:
    from . import inputs

    report("poseinv --help", watch(["-m", "poseinv", "--help"], stdout=subprocess.DEVNULL)[0], "")
    with TemporaryDirectory() as name:
        folder = inputs.pts_files(Path(name, "pts"), 1000)
        _analyze("1,000 .pts files", folder, 1000)
        _analyze("one .pts file", folder / "0.pts", 1)
        for n in 10_000, 200_000:
            table = inputs.openface(Path(name, "openface.csv"), n)
            seconds = _analyze(f"an OpenFace table of {n:,} rows", table, n)
        _peer(
            "pyarrow reads those columns, and writes that output",
            inputs.arrow_alone(table, Path(name, "out.csv")),
            seconds,
        )
        _analyze("the same, with events and report", table, n, "--events", "events.csv", "--report", "report.html")


def pictures() -> None:
    from . import inputs, peers

    with TemporaryDirectory() as name:
        folder = inputs.photos(Path(name, "photos"), 300)
        _analyze("300 photos of 675 x 675", folder, 300)
        _analyze("one photo", folder / "0.jpg", 1)
        for n in 3000, 300:
            video = inputs.video(Path(name, "clip.mp4"), n)
            seconds = _analyze(f"{n:,} frames of 640 x 360", video, n)
            theirs = watch(["-c", peers.FACE_MESH, str(video)], peers.mediapipe_python(), stderr=subprocess.DEVNULL)[0]
            _peer("MediaPipe's FaceMesh", theirs, seconds)
        everything = "--events", "events.csv", "--report", "report.html", "--thumbnails", "--overlay", "overlay.mp4"
        _analyze("the same, with every output", video, n, *everything)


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
    others = {"tables": tables, "pictures": pictures, "sliders": sliders, "course": course, "figures": figures}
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
