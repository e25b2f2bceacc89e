"""Run both passes over a batch of inputs."""

import pickle
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from ..detect import shared_detector
from ..errors import blame
from ..files import PathLike
from ..landmarks import Faces
from ..landmarks.status import NO_NEUTRAL_REFERENCE, OK, UPSIDE_DOWN
from ..parallel import run_all
from ..readers import CHUNK, FOOTAGE, NO_CLOCK, Kind, Options
from .columns import is_measured, own_columns, varying_columns
from .describe import describe
from .frontalise import frontalise, refuse
from .inputs import Batch, Inputs, Source, expand, faces_in, kind, name_of
from .model import Model
from .neutral import NeutralFaces
from .smoothing import MAX_SMOOTHING, smooth

_WORTH_WORKERS = 30e6  # bytes of tables, or a tenth as many of footage, that repay starting other processes


@dataclass(frozen=True)
class Settings:
    """What the first pass does with every source."""

    model: Model
    options: Options
    window: int
    person: str | None
    neutral: NeutralFaces | None

    def check(self, faces: Faces, has_clock: bool) -> None:
        """Refuse a table that the options would give wrong answers for."""
        if self.window > 1 and not has_clock and (varying := varying_columns(faces)):
            raise ValueError(
                f"its rows look like separate pictures, which --smooth would mix: {varying[0]!r} varies, and there "
                "is no frame column or time in seconds; add one if it is a recording, or leave --smooth out."
            )
        if self.neutral:
            self.neutral.check(faces, is_stills=not has_clock)


@dataclass
class Outcome:
    """What the first pass made of one source. Its `chunks` are in memory, or in files to keep memory flat."""

    chunks: list[Faces | Path] = field(default_factory=list)
    own_columns: dict[str, None] = field(default_factory=dict)  # an ordered set
    n_rows: int = 0
    has_text_ids: bool = False
    has_sequence: bool = False
    error: Exception | None = None


def first_pass(source: Source, settings: Settings, spool: Path | None, progress: bool) -> Outcome:
    """Frontalise one source. A failure is returned, not raised, so that the batch goes on."""
    outcome, statuses = Outcome(), Counter[str]()

    def chunks() -> Iterator[Faces]:
        try:
            with blame(name_of(source)):
                for seen in faces_in(source, settings.options):
                    faces = frontalise(seen, settings.model)
                    settings.check(faces, has_clock=not seen.labels.attrs.get(NO_CLOCK))
                    statuses.update(faces.labels["status"].tolist())
                    yield faces
                if statuses[UPSIDE_DOWN] and not statuses[OK] and kind(source) not in FOOTAGE:
                    remedy = "leave out" if settings.options.y_up else "if its y axis points up, give"
                    raise ValueError(f"its faces are all upside down; {remedy} --y-up (y_up=True in Python).")
        except (ValueError, OSError, ImportError) as error:
            outcome.error = error

    with tqdm(desc=name_of(source)[-40:], unit=" rows", leave=False, disable=not progress) as bar:
        for faces in smooth(chunks(), settings.window, settings.person) if settings.window > 1 else chunks():
            outcome.own_columns |= dict.fromkeys(own_columns(faces))
            outcome.n_rows += len(faces)
            outcome.has_text_ids |= faces.labels["face_id"].dtype != "Int64"
            outcome.has_sequence |= faces.labels["frame"].nunique() > 1
            if spool is None:
                outcome.chunks.append(faces)
            else:  # pickled, as only this run can reach the folder
                outcome.chunks.append(stored := spool.with_suffix(f".{len(outcome.chunks)}"))
                stored.write_bytes(pickle.dumps(faces))
            bar.update(len(faces))
    # A video's undamaged frames are sound; rows from a table that proved unreadable may not be.
    return Outcome(error=outcome.error) if outcome.error and kind(source) is not Kind.VIDEO else outcome


class Analysis:
    """A batch of inputs after the first pass. The parameters are those of `analyze`.

    With `spool`, a private folder, chunks wait there rather than in memory.
    """

    def __init__(
        self,
        inputs: Inputs | Batch,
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
        self.model, options = Model(model), Options(y_up, image_size)
        self.neutral = None if neutral is None else NeutralFaces(neutral, person, self.model, options)
        batch = inputs if isinstance(inputs, Batch) else expand(inputs)
        self.sources, self.failures, self.notes = batch.sources, batch.failures, batch.notes
        self._outcomes = self._first_passes(
            Settings(self.model, options, smooth, person, self.neutral), spool, progress
        )
        self.failures += [outcome.error for outcome in self._outcomes if outcome.error]
        self.n_rows = sum(outcome.n_rows for outcome in self._outcomes)
        if smooth > 1 and self.n_rows and not any(outcome.has_sequence for outcome in self._outcomes):
            self.notes.append("--smooth changed nothing: it averages within a file, and each input is one picture.")
        if self.model.recognizer is None:
            self.notes.append(
                "The model is a normaliser alone, so there are no labels; save an ExpressionRecognizer for those."
            )
        elif self.neutral and self.model.recognizer.relative_classifier_ is None:
            self.notes.append(
                "--neutral changes only intensity: this model's training rows lacked someone's neutral face."
            )
        if self.neutral:
            self.neutral.learn(self.chunks())

    def _first_passes(self, settings: Settings, spool: Path | None, progress: bool) -> list[Outcome]:
        sources, footage = self.sources, {source for source in self.sources if kind(source) in FOOTAGE}
        try:
            if footage:
                shared_detector()  # here, so that its weights are fetched, or fail to be, just once
        except (OSError, ImportError) as error:
            first = name_of(next(source for source in sources if source in footage))
            others = f" and {len(footage) - 1} more photo(s) or video(s)" if len(footage) > 1 else ""
            self.failures.append(type(error)(f"{first}{others}: {error}"))
            sources = [source for source in sources if source not in footage]
        files = [source for source in sources if isinstance(source, Path) and source.is_file()]
        work = sum(20_000 + file.stat().st_size * (10 if file in footage else 1) for file in files)
        n_jobs = -1 if work > _WORTH_WORKERS and not any(isinstance(source, int) for source in sources) else 1
        alone = len(sources) == 1
        jobs = [(source, settings, spool and spool / str(at), progress and alone) for at, source in enumerate(sources)]
        return run_all(first_pass, jobs, n_jobs, "files" if progress and not alone else None)

    def chunks(self) -> Iterator[Faces]:
        """The chunks in input order. Small ones are joined, so that a folder of one-face files is handled in bulk."""
        waiting: list[Faces] = []
        rows, text_ids = 0, any(outcome.has_text_ids for outcome in self._outcomes)
        for stored in (chunk for outcome in self._outcomes for chunk in outcome.chunks):
            faces = pickle.loads(stored.read_bytes()) if isinstance(stored, Path) else stored
            waiting.append(replace(faces, labels=faces.labels.astype({"face_id": "string"})) if text_ids else faces)
            rows += len(faces)
            if rows >= CHUNK:
                yield Faces.concat(waiting)
                waiting, rows = [], 0
        if waiting:
            yield Faces.concat(waiting)

    def tables(self) -> Iterator[tuple[Faces, pd.DataFrame]]:
        """Each chunk with its rows of the output."""
        columns = list(dict.fromkeys(name for outcome in self._outcomes for name in outcome.own_columns))
        for faces in self.chunks():
            own_neutral = self.neutral.of(faces) if self.neutral else None
            if own_neutral is not None:
                faces = refuse(faces, is_measured(faces) & np.isnan(own_neutral[:, 0, 0]), NO_NEUTRAL_REFERENCE)
            yield faces, describe(faces, self.model, own_neutral, columns)

    def first_failure(self) -> Exception:
        """Why there are no rows, or not all."""
        return self.failures[0] if self.failures else ValueError("There is no input to read; name a file or folder.")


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
    ones gives a warning, and an entry in the result's `attrs["failures"]`. A warning also counts the files
    of a folder that were passed over.

    Parameters
    ----------
    inputs : landmark files, photos, videos, folders of them, or a camera's index; one or a list.
    model : a fitted `ExpressionRecognizer` or normaliser, or the path of a saved one. None is the default model.
    neutral, person : measure each person against their own neutral face; see `NeutralFaces`.
    smooth : average the frontal landmarks over this many frames, centred on each.
    y_up, image_size : as for `read`.
    """
    analysis = Analysis(inputs, model, neutral, person, smooth, y_up, image_size, progress)
    if not analysis.n_rows:
        raise analysis.first_failure()
    for message in *analysis.failures, *analysis.notes:
        warnings.warn(str(message), stacklevel=2)
    table = pd.concat([rows for _, rows in analysis.tables()], ignore_index=True)
    table.attrs["failures"] = [str(failure) for failure in analysis.failures]
    return table
