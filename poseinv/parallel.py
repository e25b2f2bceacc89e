"""The one way that work is spread: through joblib, so that a Dask cluster can take it."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from joblib import Parallel, delayed
from tqdm.auto import tqdm

T = TypeVar("T")


def run_all(
    work: Callable[..., T], jobs: Iterable[Sequence[Any]], n_jobs: int, progress: str | None = None
) -> list[T]:
    """`work(*job)` for each job, in order, with a bar titled `progress` if one is given."""
    calls = [delayed(work)(*job) for job in jobs]
    with warnings.catch_warnings():
        # joblib takes a worker that has held a large model for a leak, and replaces it. No job is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
        results = Parallel(n_jobs=n_jobs if len(calls) > 1 else 1, return_as="generator", max_nbytes=None)(
            calls
        )
        return list(tqdm(results, progress, len(calls), leave=False) if progress else results)
