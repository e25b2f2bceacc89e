"""Divide the first pass into jobs, and run them in whichever way is quickest for them."""

from collections.abc import Hashable, Mapping
from itertools import groupby
from math import ceil
from pathlib import Path
from typing import NamedTuple

from joblib import cpu_count

from ..parallel import one_blas_thread, run_all
from ..readers import FOOTAGE, Kind, Recording
from .first_pass import Outcome, Settings, first_pass
from .inputs import Source
from .stills import first_pass_of_stills, is_plain_still

_WORTH_WORKERS = 30e6  # bytes of tables, or a tenth as many of footage, that repay starting other processes
_PER_JOB = 100e3  # what any job costs, in the same bytes
_MANY_PHOTOS, _PHOTO_THREADS = 600, 4  # for fewer photos, threads are quicker: they start at once
_CALLS_PER_CORE = 16
_MAX_STILLS = 64  # in a job; one bad file has them all read again


class _Job(NamedTuple):
    """Numbered `recordings` that are read together: some plain stills, or else those of one source."""

    recordings: dict[int, Recording]
    are_stills: bool


def first_passes(
    recordings: Mapping[int, Recording],
    kinds: Mapping[Source, Kind | None],
    settings: Settings,
    spool: Path | None,
    progress: bool,
) -> dict[int, Outcome]:
    """The outcome of each numbered recording. `kinds` says what each source is."""
    jobs = _divide(recordings, kinds, settings)
    sources = {recording.source for recording in recordings.values()}
    present = {kinds[source] for source in sources} - {None}
    size = sum(source.stat().st_size for source in sources if isinstance(source, Path) and source.is_file())
    is_heavy = _PER_JOB * len(jobs) + size * (10 if present & FOOTAGE else 1) >= _WORTH_WORKERS
    has_camera = any(isinstance(source, int) for source in sources)
    bar = "reading" if progress and len(jobs) > 1 else None

    def calls(step: int) -> list[tuple]:
        return [(jobs[at : at + step], settings, spool, progress and not bar) for at in range(0, len(jobs), step)]

    if present == {Kind.PHOTO} and len(recordings) < _MANY_PHOTOS:
        spare = 1 if cpu_count() > 1 else 0  # one thread is always waiting for the interpreter
        done = run_all(_do, calls(1), min(cpu_count() + spare, _PHOTO_THREADS), bar, threads=True)
    elif (is_heavy or present == {Kind.PHOTO}) and len(jobs) > 1 and not has_camera:
        # Each call to a worker carries the model, and builds its view models anew, so it is given several jobs.
        done = run_all(_do, calls(ceil(len(jobs) / (_CALLS_PER_CORE * cpu_count()))), -1, bar)
    else:
        with one_blas_thread(is_heavy or Kind.VIDEO in present):
            done = run_all(_do, calls(1), 1, bar)
    return {number: outcome for outcomes in done for number, outcome in outcomes.items()}


def _divide(recordings: Mapping[int, Recording], kinds: Mapping[Source, Kind | None], settings: Settings) -> list[_Job]:
    jobs: dict[Hashable, _Job] = {}
    n_stills = min(len(recordings) // (_CALLS_PER_CORE * cpu_count()) + 1, _MAX_STILLS)

    def kind_of_still(number: int) -> Kind | None:
        kind = kinds[recordings[number].source]
        return kind if is_plain_still(recordings[number], kind, settings) else None

    for run, (kind, numbers) in enumerate(groupby(recordings, kind_of_still)):
        for at, number in enumerate(numbers):
            key: Hashable = "alone", number
            if kind:  # stills of one kind that follow each other
                key = "stills", run, at // n_stills
            elif recordings[number].is_excerpt:  # the trials of one long video share one reading of it
                key = "trials", recordings[number].source
            jobs.setdefault(key, _Job({}, are_stills=bool(kind))).recordings[number] = recordings[number]
    return list(jobs.values())


def _do(jobs: list[_Job], settings: Settings, spool: Path | None, progress: bool) -> dict[int, Outcome]:
    outcomes: dict[int, Outcome] = {}
    for recordings, are_stills in jobs:
        if are_stills and len(recordings) > 1:
            outcomes |= first_pass_of_stills(recordings, settings, spool)
        else:
            outcomes |= first_pass(recordings, settings, spool, progress)
    return outcomes
