"""How a job is timed. Every group of benchmarks yields rows of (job, seconds, note)."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil

Row = tuple[str, float, str]


def best(work: Callable[[], Any], repeats: int = 3) -> float:
    """The shortest of some runs, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def beside(ours: float, name: str, theirs: float) -> Row:
    return f"  {name}", theirs, f"{theirs / ours:.2f}x our time"


def watch(command: list[str], python: str = sys.executable, **options: object) -> tuple[float, float]:
    """Run `python` with `command`; return its seconds, and the peak GB of it and its children."""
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
