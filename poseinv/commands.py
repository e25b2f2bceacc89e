"""What each poseinv command does. Each returns its exit code."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from tqdm.auto import tqdm

from .analysis import Analysis, training
from .analysis.export import write_csv
from .analysis.inputs import Source, expand, is_video
from .expression import ThinPlateSpline
from .files import written_whole
from .readers import blame
from .storage import save


def analyze(
    inputs: list[Source], output: Path, report: Path | None, overlay: Path | None, quiet: bool, **options: Any
) -> int:
    sources = expand(inputs)[0]
    targets = [path for path in (output, report, overlay) if path]
    _refuse_overwriting(targets, [*sources, options["model"], options["neutral"] and Path(options["neutral"])])
    video = sources[0] if len(sources) == 1 and isinstance(sources[0], Path) and is_video(sources[0]) else None
    if overlay and not (video and overlay.suffix.lower() in (".mp4", ".mov", ".avi", ".mkv")):
        raise ValueError(
            f"{overlay}: --overlay turns one video file into an .mp4; give just that input, and that ending."
        )

    statuses, labels = Counter[str](), Counter[str]()
    with ExitStack() as stack:
        drafts = {}
        for target in targets:  # before the work, so that an unwritable folder costs no time
            with blame(target):
                drafts[target] = stack.enter_context(written_whole(target))
        spool = Path(stack.enter_context(TemporaryDirectory(dir=drafts[output].parent)))
        analysis = Analysis(inputs, **options, progress=not quiet and sys.stderr.isatty(), spool=spool)
        for failure in analysis.failures[: None if analysis.n_rows else -1]:
            print("poseinv:", *str(failure).split("\n"), file=sys.stderr)
        if not analysis.n_rows:
            raise analysis.failures[-1]

        def counted() -> Iterator[pd.DataFrame]:
            with tqdm(desc="writing", total=analysis.n_rows, unit=" rows", leave=False, disable=quiet or None) as bar:
                for _, table in analysis.tables():
                    statuses.update(table["status"].value_counts().to_dict())
                    labels.update(table["expression"].value_counts().to_dict())
                    yield table
                    bar.update(len(table))

        write_csv(counted(), drafts[output])
        if report:
            from .plots.report import make_report

            drafts[report].write_text(make_report(analysis), encoding="utf-8")
        if overlay and video:
            _write_overlay(analysis, video, drafts[overlay])
    if not quiet:
        failed = f"; {len(analysis.failures)} failed" if analysis.failures else ""
        print(f"{output}: {analysis.n_rows} rows from {len(analysis.sources)} input(s){failed}")
        for title, counts in ("status", statuses), ("expression", labels):
            print(f"  {title}:", ", ".join(f"{name} {count}" for name, count in counts.most_common()) or "none")
    return 1 if analysis.failures else 0


def train(inputs: list[Path], output: Path, **options: Any) -> int:
    _refuse_overwriting([output], expand(inputs)[0])
    result = training.train(inputs, **options)
    save(result.model, output)
    rows = result.held_out
    print(f"{output}: trained on {len(rows)} rows of {rows['subject'].nunique()} subjects", *result.notes, sep="\n  ")
    commonest = rows["label"].value_counts(normalize=True).max()
    print(f"Accuracy on held-out subjects: {result.accuracy:.1%} (always the commonest label: {commonest:.1%})")
    print(pd.crosstab(rows["label"], rows["predicted"]).to_string())
    return 0


def figures(output: Path, size: str, data: Path | None) -> int:
    from .plots.gallery import write_figures

    written = write_figures(output, size, data, progress=True)
    print(f"{output}: {', '.join(written)}")
    return 0


def _refuse_overwriting(targets: list[Path], inputs: Iterable[Source | None]) -> None:
    if len({target.resolve() for target in targets}) < len(targets):
        raise ValueError(f"{targets[-1]}: two outputs have the same name; give each its own.")
    files = [path for path in inputs if isinstance(path, Path) and path.exists()]
    for target in targets:
        if target.exists() and any(map(target.samefile, files)):
            raise ValueError(f"{target}: it is one of the inputs, or in an input folder; write the output elsewhere.")


def _write_overlay(analysis: Analysis, video: Path, path: Path) -> None:
    from .video.overlay import Mark, write_overlay

    scheme = analysis.model.normalizer.scheme_
    marks = (
        Mark(frame, points, scheme.take(points, "tps10"), status if pd.isna(label) else f"{face_id}: {label}")
        for part, table in analysis.tables()
        for points, (frame, face_id, status, label) in zip(
            part.seen * [1, -1], table[["frame", "face_id", "status", "expression"]].itertuples(index=False)
        )
    )
    write_overlay(video, marks, ThinPlateSpline(scheme.take(analysis.model.neutral, "tps10")), path)
