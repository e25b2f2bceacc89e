"""Divide the first pass into jobs, and run them in whichever way is quickest for them."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from itertools import groupby
from pathlib import Path

from joblib import cpu_count

from ..parallel import one_blas_thread, reuse_freed_memory, run_all
from ..readers import FOOTAGE, Kind, Recording
from .first_pass import Outcome, Settings, first_pass
from .inputs import Source
from .stills import first_pass_of_stills, is_plain_still

Job = dict[int, Recording]  # by number: the recordings of one source, or some stills
_WORTH_WORKERS = 30e6  # bytes of tables, or a tenth as many of footage, that repay starting other processes
_PER_JOB = 100e3  # what any job costs, in the same bytes
_MANY_PHOTOS, _PHOTO_THREADS = 600, 4  # for fewer photos, threads are quicker: they start at once
_CALLS_PER_CORE = 16
_MAX_STILLS = 64  # in a job; one bad file has them all read again


def first_passes(
    recordings: Job, kinds: Mapping[Source, Kind | None], settings: Settings, spool: Path | None, progress: bool
) -> dict[int, Outcome]:
    """The outcome of each numbered recording. `kinds` says what each source is."""
    jobs, sources = _divide(recordings, kinds, settings), {each.source for each in recordings.values()}
    present, bar = {kinds[source] for source in sources}, "reading" if progress and len(jobs) > 1 else None
    size = sum(source.stat().st_size for source in sources if isinstance(source, Path) and source.is_file())
    work = _PER_JOB * len(jobs) + size * (10 if present & FOOTAGE else 1)

    only_photos = present - {None} == {Kind.PHOTO} and len(recordings) < _MANY_PHOTOS
    in_workers = work >= _WORTH_WORKERS and len(jobs) > 1 and not any(isinstance(each, int) for each in sources)
    # Each call to a worker carries the model, and builds its view models anew, so it is given several jobs.
    step = -(-len(jobs) // (_CALLS_PER_CORE * cpu_count())) if in_workers and not only_photos else 1
    calls = [(jobs[at : at + step], settings, spool, progress and not bar) for at in range(0, len(jobs), step)]
    if only_photos:  # one of the threads is always waiting for the interpreter
        done = run_all(_do, calls, min(cpu_count() + 1, _PHOTO_THREADS), bar, threads=True)
    else:
        with one_blas_thread(not in_workers and (work >= _WORTH_WORKERS or Kind.VIDEO in present)):
            done = run_all(_do, calls, -1 if in_workers else 1, bar)
    return {number: outcome for outcomes in done for number, outcome in outcomes.items()}


def _divide(recordings: Job, kinds: Mapping[Source, Kind | None], settings: Settings) -> list[Job]:
    """The trials of one long video share one reading of it. Stills of one kind that follow each other go together."""
    jobs: dict[Hashable, Job] = defaultdict(dict)
    size = min(len(recordings) // (_CALLS_PER_CORE * cpu_count()) + 1, _MAX_STILLS)

    def kind_of_still(number: int) -> Kind | None:
        kind = kinds[recordings[number].source]
        return kind if is_plain_still(recordings[number], kind, settings) else None

    for run, (kind, numbers) in enumerate(groupby(recordings, kind_of_still)):
        for at, number in enumerate(numbers):
            recording = recordings[number]
            key = (run, at // size) if kind else recording.source if recording.is_excerpt else (number,)
            jobs[key][number] = recording
    return list(jobs.values())


def _do(jobs: list[Job], settings: Settings, spool: Path | None, progress: bool) -> dict[int, Outcome]:
    reuse_freed_memory()
    outcomes: dict[int, Outcome] = {}
    for job in jobs:
        is_one_source = len(job) == 1 or next(iter(job.values())).is_excerpt
        outcomes |= (
            first_pass(job, settings, spool, progress) if is_one_source else first_pass_of_stills(job, settings, spool)
        )
    return outcomes
