"""Write an analysis to its files: all of them whole, or none."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from tqdm.auto import tqdm

from ..errors import blame
from ..export import write_csv
from ..files import as_path, private_folder, written_whole
from ..readers import CHUNK, FOOTAGE
from . import outputs
from .events import events_of, no_events, with_columns
from .inputs import Batch, kind
from .run import Analysis


class Targets(NamedTuple):
    """Where each output goes, if it is wanted."""

    table: Path
    events: Path | None = None
    report: Path | None = None
    overlay: Path | None = None


class Written(NamedTuple):
    """`counts` of the statuses, labels and events, and the report's section on the `inputs` as HTML."""

    analysis: Analysis
    counts: dict[str, Counter[str]]
    inputs: str


def write_results(batch: Batch, targets: Targets, thumbnails: bool, progress: bool, **options: Any) -> Written:
    """Analyse a `batch` with the `options` of `analyze`. If there are no rows, nothing is written."""
    _check(batch, targets, thumbnails, options)
    with ExitStack() as stack:
        drafts = {}
        for target in filter(None, targets):  # first, so that an unwritable folder costs no time
            with blame(target):
                drafts[target] = stack.enter_context(written_whole(target))
        spool = stack.enter_context(private_folder(drafts[targets.table].parent))
        analysis = Analysis(batch, **options, progress=progress, spool=spool)
        if not analysis.n_rows:
            raise NothingRead(analysis)
        counts, inputs = {"status": Counter[str](), "expression": Counter[str]()}, ""
        with blame(targets.table):
            write_csv(_counted(analysis, counts, progress), drafts[targets.table], threads=analysis.n_rows > CHUNK)
        if targets.events:
            events = _events(analysis)
            counts["events"] = Counter(events["event"])
            with blame(targets.events):
                write_csv([events], drafts[targets.events])
        if targets.report:
            from .report import make_report  # matplotlib is slow to import

            page, inputs = make_report(analysis, thumbnails)
            with blame(targets.report):
                drafts[targets.report].write_text(page, encoding="utf-8")
        if targets.overlay:
            from .overlay import write_overlay

            with blame(targets.overlay):
                write_overlay(analysis, drafts[targets.overlay])
    return Written(analysis, counts, inputs)


class NothingRead(ValueError):
    """No input gave a row. `messages` has every note and failure."""

    def __init__(self, analysis: Analysis) -> None:
        self.messages = [*analysis.notes, *map(str, analysis.failures[1:]), str(analysis.first_failure())]
        super().__init__(self.messages[-1])


def _check(batch: Batch, targets: Targets, thumbnails: bool, options: dict[str, Any]) -> None:
    read = [*batch.files(), as_path(neutral) if (neutral := options.get("neutral")) else None]
    for target, suffixes in zip(targets, (outputs.TABLE, outputs.TABLE, outputs.PAGE, outputs.VIDEO)):
        if target:
            outputs.check_output(target, suffixes, read)
    if targets.events and targets.events.resolve() == targets.table.resolve():
        raise ValueError("--events and -o name the same file; give each its own name.")
    if targets.events and options.get("smooth", 1) > 1:
        raise ValueError("--smooth wipes out blinks; write --events in a run without it.")
    if thumbnails and not targets.report:
        raise ValueError("--thumbnails adds to the report; also give --report OUT.html.")
    files = (each.source for each in batch.recordings if isinstance(each.source, Path))
    if targets.overlay and batch.recordings and not any(kind(file) in (*FOOTAGE, None) for file in files):
        raise ValueError("--overlay draws on photo and video files, and no input is one; leave it out.")


def _counted(analysis: Analysis, counts: dict[str, Counter[str]], progress: bool) -> Iterator[pd.DataFrame]:
    with tqdm(desc="writing", total=analysis.n_rows, unit=" rows", leave=False, disable=not progress) as bar:
        for _, table in analysis.tables():
            for column in "status", "expression":
                counts[column].update(table[column].value_counts().to_dict())
            yield table
            bar.update(len(table))


def _events(analysis: Analysis) -> pd.DataFrame:
    parts = [with_columns(no_events(), analysis.record())]
    for number, rows in analysis.by_recording():
        outcome = analysis.outcomes[number]
        if outcome.has_clock:
            parts.append(with_columns(events_of(rows), analysis.record() | outcome.shared))
    if len(parts) == 1:
        analysis.notes.append("There are no events: they need a video, or a table with a frame or time column.")
    return pd.concat(parts, ignore_index=True)
