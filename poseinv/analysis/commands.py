"""What each poseinv command does. Each returns its exit code."""

import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm.auto import tqdm

from ..errors import blame
from ..export import write_csv
from ..files import as_path, printable, private_folder, written_whole
from ..readers import Kind
from ..storage import save
from . import outputs, training
from .inputs import Batch, Source, expand, kind
from .overlay import write_overlay
from .run import Analysis


def analyze(
    inputs: list[Source], output: Path, report: Path | None, overlay: Path | None, quiet: bool, **options: Any
) -> int:
    batch = expand(inputs)
    read = [*batch.sources, options["neutral"] and as_path(options["neutral"])]
    for target, suffixes in (output, outputs.TABLE), (report, outputs.PAGE), (overlay, outputs.VIDEO):
        if target:
            outputs.check_output(target, suffixes, read)
    video = _only_video(batch) if overlay else None

    with ExitStack() as stack:
        drafts = {}
        for target in filter(None, (output, report, overlay)):  # first, so that an unwritable folder costs no time
            with blame(target):
                drafts[target] = stack.enter_context(written_whole(target))
        spool = stack.enter_context(private_folder(drafts[output].parent))
        analysis = Analysis(batch, **options, progress=not quiet and sys.stderr.isatty(), spool=spool)
        for message in *analysis.notes, *analysis.failures[0 if analysis.n_rows else 1 :]:
            warnings.warn(str(message), stacklevel=1)
        if not analysis.n_rows:
            raise analysis.first_failure()
        with blame(output):
            counts = _write_table(analysis, drafts[output], quiet)
        if report:
            from .report import make_report  # matplotlib is slow to import

            with blame(report):
                drafts[report].write_text(make_report(analysis), encoding="utf-8")
        if overlay and video:
            with blame(overlay):
                write_overlay(analysis, video, drafts[overlay])
    if not quiet:
        failed = f"; {len(analysis.failures)} failed" if analysis.failures else ""
        print(printable(f"{output}: {analysis.n_rows} rows from {len(analysis.sources)} input(s){failed}"))
        for title, counted in counts.items():
            print(f"  {title}:", ", ".join(f"{name} {count}" for name, count in counted.most_common()) or "none")
        if analysis.neutral:
            print("  neutral reference:", analysis.neutral.summary())
    return 1 if analysis.failures else 0


def train(inputs: list[Path], output: Path, **options: Any) -> int:
    batch = expand(inputs)
    outputs.check_output(output, outputs.MODEL, batch.sources)
    result = training.train(batch, **options)
    with blame(output):
        save(result.model, output)
    rows = result.held_out
    trained = f"{printable(output)}: trained on {len(rows)} rows of {rows['subject'].nunique()} subjects"
    print(trained, *result.notes, sep="\n  ")
    commonest = rows["label"].value_counts(normalize=True).max()
    print(f"Accuracy on held-out subjects: {result.accuracy:.1%} (always the commonest label: {commonest:.1%})")
    print(pd.crosstab(rows["label"], rows["predicted"]).to_string())
    return 0


def figures(output: Path, size: str, data: Path | None) -> int:
    from ..plots.gallery import write_figures

    written = write_figures(output, size, data, progress=True)
    print(f"{printable(output)}: {', '.join(written)}")
    return 0


def _only_video(batch: Batch) -> Path:
    match batch.sources:
        case [Path() as video] if kind(video) in (Kind.VIDEO, None):  # one that cannot be read says why later
            return video
    raise ValueError("--overlay draws on one video file; give just that input.")


def _write_table(analysis: Analysis, path: Path, quiet: bool) -> dict[str, Counter[str]]:
    """Write the rows, and count their statuses and labels."""
    counts = {"status": Counter[str](), "expression": Counter[str]()}

    def counted() -> Iterator[pd.DataFrame]:
        with tqdm(desc="writing", total=analysis.n_rows, unit=" rows", leave=False, disable=quiet or None) as bar:
            for _, table in analysis.tables():
                for column, counter in counts.items():
                    counter.update(table[column].value_counts().to_dict())
                yield table
                bar.update(len(table))

    write_csv(counted(), path)
    return counts
