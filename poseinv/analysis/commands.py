"""What each poseinv command does. Each returns its exit code."""

import sys
import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import blame
from ..files import printable
from ..storage import save
from . import outputs, training
from .inputs import Source, expand
from .results import NothingRead, Targets, write_results


def analyze(
    inputs: list[Source],
    output: Path,
    events: Path | None,
    report: Path | None,
    overlay: Path | None,
    quiet: bool,
    **options: Any,
) -> int:
    targets, progress = Targets(output, events, report, overlay), not quiet and sys.stderr.isatty()
    try:
        analysis, counts, _ = write_results(expand(inputs), targets, progress=progress, **options)
    except NothingRead as failure:
        for message in failure.messages[:-1]:
            warnings.warn(message, stacklevel=1)
        raise
    for problem in *analysis.notes, *analysis.failures:
        warnings.warn(str(problem), stacklevel=1)
    if not quiet:
        failed = f"; {len(analysis.failures)} failed" if analysis.failures else ""
        print(printable(f"{output}: {analysis.n_rows} rows from {len(analysis.outcomes)} input(s){failed}"))
        for title, counted in counts.items():
            print(f"  {title}:", ", ".join(f"{name} {count}" for name, count in counted.most_common()) or "none")
        if analysis.neutral:
            print("  neutral reference:", analysis.neutral.summary())
    return 1 if analysis.failures else 0


def train(inputs: list[Path], output: Path, **options: Any) -> int:
    batch = expand(inputs)
    outputs.check_output(output, outputs.MODEL, batch.files())
    result = training.train(batch, **options, progress=sys.stderr.isatty())
    with blame(output):
        save(result.model, output)
    rows = result.held_out
    trained = f"{printable(output)}: trained on {len(rows)} rows of {rows['subject'].nunique()} subjects"
    print(trained, *result.notes, sep="\n  ")
    commonest = rows["label"].value_counts(normalize=True).max()
    print(f"Accuracy on held-out subjects: {result.accuracy:.1%} (always the commonest label: {commonest:.1%})")
    print(
        f"With each label counting alike: {result.balanced_accuracy:.1%} (guessing: {1 / rows['label'].nunique():.1%})"
    )
    print(pd.crosstab(rows["label"], rows["predicted"]).to_string())
    return 0


def figures(output: Path, size: str, data: Path | None) -> int:
    from ..plots.gallery import write_figures

    written = write_figures(output, size, data, progress=True)
    print(f"{printable(output)}: {', '.join(written)}")
    return 0
