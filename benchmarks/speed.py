"""Time and peak memory of each feature through each interface: `python -m benchmarks.speed [GROUP...]`."""

import argparse
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.lab import CHROMIUM

from . import commands, library
from .course import notebook_times
from .sliders import slider_times
from .timing import Row, watch

Group = Callable[[Path, Path | None], Iterable[Row]]  # takes an empty folder, and the evaluation data if there is any


def sliders(folder: Path, data: Path | None) -> Iterator[Row]:
    if not CHROMIUM:
        print("Sliders were not timed: Chromium is not on the PATH.")
        return
    for name, seconds in slider_times():
        yield name, seconds, f"{1 / seconds:.0f} a second"


def course(folder: Path, data: Path | None) -> Iterator[Row]:
    for name, first_picture, whole in notebook_times():
        yield f"notebook {name}, cold", whole, f"first picture after {first_picture:.1f} s"


_LIBRARY: list[Group] = [
    library.likelihood, library.cgpr, library.cgpr_gpy, library.cgpr_tenfold, library.continuous, library.other_models,
    library.spline, library.tracker, library.analysis,
]  # fmt: skip
_OTHERS: list[Group] = [
    commands.start_up, commands.tables, commands.formats, commands.photos, commands.videos, sliders, course,
    commands.figures,
]  # fmt: skip
GROUPS = {group.__name__: group for group in (*_LIBRARY, *_OTHERS)}


def run(group: Group, data: Path | None) -> None:
    with TemporaryDirectory() as folder:
        for job, seconds, note in group(Path(folder), data):
            shown = f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"
            print(f"{job:<56}{shown:>10}  {note}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)} (default: all)")
    parser.add_argument("--data", type=Path, help="the evaluation data, for real photos and a peer's weights")
    parser.add_argument("--here", action="store_true", help="give the library's groups no process of their own")
    given = parser.parse_args()
    if unknown := set(given.groups) - set(GROUPS):
        sys.exit(f"There is no group {min(unknown)}; choose among {', '.join(GROUPS)}.")
    for name in given.groups or GROUPS:
        if given.here or GROUPS[name] not in _LIBRARY:
            run(GROUPS[name], given.data)
        else:
            options = ["--here", f"--data={given.data}"] if given.data else ["--here"]
            _, peak = watch(["-m", "benchmarks.speed", name, *options])
            print(f"{'':68}{name}: peak {peak:.2f} GB", flush=True)
