"""Run both passes over a batch of inputs."""

import pickle
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm.auto import tqdm

from ..files import PathLike
from ..normalize import OK, ContinuousNormalizer
from ..normalize.continuous import UPSIDE_DOWN
from ..parallel import run_all
from ..readers import CHUNK, Options, blame
from .describe import describe
from .frontalise import MAX_SMOOTHING, Part, frontalise, smooth
from .inputs import Inputs, Source, expand, faces_in, is_footage, is_video, name_of
from .model import as_model
from .neutral import NeutralFaces

_WORTH_WORKERS = 30e6  # bytes of tables, or a tenth as many of footage, that repay starting other processes


@dataclass
class Outcome:
    """What the first pass made of one source. Its `parts` are in memory, or in files to keep memory flat."""

    parts: list[Part | Path] = field(default_factory=list)
    own_columns: dict[str, None] = field(default_factory=dict)  # an ordered set
    n_rows: int = 0
    error: Exception | None = None


def first_pass(
    source: Source, normalizer: ContinuousNormalizer, options: Options, window: int, spool: Path | None, progress: bool
) -> Outcome:
    """Frontalise one source. A failure is returned, not raised, so that the batch goes on."""
    outcome, statuses = Outcome(), Counter[str]()

    def parts() -> Iterator[Part]:
        try:
            with blame(name_of(source)):
                for faces in faces_in(source, options):
                    part = frontalise(faces, normalizer)
                    statuses.update(part.table["status"].tolist())
                    yield part
                if statuses[UPSIDE_DOWN] and not statuses[OK] and not is_footage(source):
                    remedy = "leave out" if options.y_up else "if its y axis points up, give"
                    raise ValueError(f"its faces are all upside down; {remedy} --y-up (y_up=True in Python).")
        except (ValueError, OSError, ImportError) as error:
            outcome.error = error

    with tqdm(desc=name_of(source)[-40:], unit=" rows", leave=False, disable=not progress) as bar:
        for part in smooth(parts(), window) if window > 1 else parts():
            outcome.own_columns |= dict.fromkeys(part.own)
            outcome.n_rows += len(part.table)
            if spool is None:
                outcome.parts.append(part)
            else:  # pickled, as only this run can reach the folder
                outcome.parts.append(stored := spool.with_suffix(f".{len(outcome.parts)}"))
                stored.write_bytes(pickle.dumps(part))
            bar.update(len(part.table))
    # Frames before a break in a video are sound; rows from a table that proved unreadable may not be.
    return Outcome(error=outcome.error) if outcome.error and not is_video(source) else outcome


class Analysis:
    """A batch of inputs after the first pass. The parameters are those of `analyze`.

    With `spool`, a private folder, chunks wait there rather than in memory.
    """

    def __init__(
        self,
        inputs: Inputs,
        model: Any = None,
        neutral: PathLike | None = None,
        person: str | None = None,
        smooth: int = 1,
        y_up: bool = False,
        image_size: tuple[float, float] | None = None,
        progress: bool = False,
        spool: Path | None = None,
    ) -> None:
        if not 1 <= smooth <= MAX_SMOOTHING:
            raise ValueError(f"smooth is {smooth}; give a number of frames from 1 to {MAX_SMOOTHING}.")
        self.model, options = as_model(model), Options(y_up, image_size)
        normalizer = self.model.normalizer
        self._neutral = None if neutral is None else NeutralFaces(neutral, person, normalizer, options)
        self.sources, self.failures = expand(inputs)
        files = [source for source in self.sources if isinstance(source, Path) and source.is_file()]
        work = sum(20_000 + file.stat().st_size * (10 if is_footage(file) else 1) for file in files)
        n_jobs = -1 if work > _WORTH_WORKERS and not any(isinstance(source, int) for source in self.sources) else 1
        alone = len(self.sources) == 1
        jobs = [
            (source, normalizer, options, smooth, spool and spool / str(at), progress and alone)
            for at, source in enumerate(self.sources)
        ]
        self._outcomes = run_all(first_pass, jobs, n_jobs, "files" if progress and not alone else None)
        self.failures += [outcome.error for outcome in self._outcomes if outcome.error]
        self.n_rows = sum(outcome.n_rows for outcome in self._outcomes)
        if self._neutral:
            self._neutral.learn(self.parts())

    def parts(self) -> Iterator[Part]:
        """The chunks in input order. Small ones are joined, so that a folder of one-face files is handled in bulk."""
        waiting: list[Part] = []
        rows = 0
        for stored in (part for outcome in self._outcomes for part in outcome.parts):
            waiting.append(pickle.loads(stored.read_bytes()) if isinstance(stored, Path) else stored)
            rows += len(waiting[-1].table)
            if rows >= CHUNK:
                yield Part.concat(waiting)
                waiting, rows = [], 0
        if waiting:
            yield Part.concat(waiting)

    def tables(self) -> Iterator[tuple[Part, pd.DataFrame]]:
        """Each chunk with its rows of the output."""
        own_columns = list(dict.fromkeys(name for outcome in self._outcomes for name in outcome.own_columns))
        for part in self.parts():
            yield (part, describe(part, self.model, self._neutral.of(part) if self._neutral else None, own_columns))

    def raise_or_warn(self) -> None:
        """Raise if nothing could be read; otherwise warn of each input that failed."""
        if not self.n_rows:
            raise (self.failures[0] if self.failures else ValueError("No inputs were given; name a file or folder."))
        for failure in self.failures:
            warnings.warn(str(failure), stacklevel=3)


def analyze(
    inputs: Inputs,
    *,
    model: Any = None,
    neutral: PathLike | None = None,
    person: str | None = None,
    smooth: int = 1,
    y_up: bool = False,
    image_size: tuple[float, float] | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Pose, expression and frontal landmarks for every row, or every face in every frame, of `inputs`.

    A row that cannot be trusted stays, with the reason in `status` and no numbers. A bad file among good
    ones gives a warning, and an entry in the result's `attrs["failures"]`.

    Parameters
    ----------
    inputs : landmark files, photos, videos, folders of them, or a camera's index; one or a list.
    model : a model from `train`, or the path of a saved one. None is the default model.
    neutral, person : measure each person against their own neutral face; see `NeutralFaces`.
    smooth : average the frontal landmarks over this many frames, centred on each.
    y_up, image_size : as for `read`.
    """
    analysis = Analysis(inputs, model, neutral, person, smooth, y_up, image_size, progress)
    analysis.raise_or_warn()
    table = pd.concat([rows for _, rows in analysis.tables()], ignore_index=True)
    table.attrs["failures"] = [str(failure) for failure in analysis.failures]
    return table
