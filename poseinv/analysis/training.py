"""Fit a model to the user's own labelled rows, and measure it on people that it has not seen."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import sklearn
from sklearn.frozen import FrozenEstimator

from ..data import Pairs, pair_views
from ..expression import FrontalSVM
from ..files import printable
from ..landmarks import Faces
from ..normalize import ContinuousNormalizer
from ..recognition import ExpressionRecognizer
from .columns import RECORDING, has_column, is_ok, names_in, own_columns, text_in
from .inputs import Batch, Inputs, Source, expand
from .model import default_model
from .run import Analysis


class Training(NamedTuple):
    """The `model` fitted to all rows, each row's label as predicted with its subject `held_out`, and `notes`."""

    model: ExpressionRecognizer
    held_out: pd.DataFrame  # subject, label, predicted
    notes: list[str]

    @property
    def accuracy(self) -> float:
        return float((self.held_out["label"] == self.held_out["predicted"]).mean())

    @property
    def balanced_accuracy(self) -> float:
        """The mean of the labels' recalls."""
        return float(
            (self.held_out["label"] == self.held_out["predicted"]).groupby(self.held_out["label"]).mean().mean()
        )


def train(
    inputs: Inputs | Batch,
    *,
    label: str = "expression",
    subject: str = "subject",
    match: Sequence[str] = (),
    y_up: bool = False,
    image_size: tuple[float, float] | None = None,
    progress: bool = False,
) -> Training:
    """Learn the `label` column of landmark tables or of a sheet, with accuracy on held-out values of `subject`.

    Files in a folder that have no such column take the name of their folder as their label. In photos and videos
    only the largest face of a frame counts, and without a `subject` each file is taken for a person of its own.

    Where rows have a pose (see `pair_views`) and each has a frontal view with the same subject, label and
    `match` columns, the normaliser is learnt too. Otherwise the default one is kept.
    """
    batch = inputs if isinstance(inputs, Batch) else expand(inputs)
    analysis = Analysis(batch, y_up=y_up, image_size=image_size, progress=progress)
    if analysis.failures or not analysis.n_rows:
        raise analysis.first_failure()
    rows, notes = Faces.concat(analysis.chunks()), list(analysis.notes)
    poses = [name for name in own_columns(rows) if name.lower() in ("pan", "tilt", "view")]
    named = {name.lower(): names_in(rows, name) for name in (*poses, *match)}
    sources = {number: outcome.recording.source for number, outcome in analysis.outcomes.items()}
    is_filmed = rows.labels[RECORDING].map({number: file in analysis.footage for number, file in sources.items()})
    folders = rows.labels[RECORDING].map({number: _folder_of(file, batch) for number, file in sources.items()})
    if by_folder := not has_column(rows, label) and folders.nunique() > 1:
        rows = replace(rows, labels=rows.labels.assign(**{f"input_{label}": folders}))
        notes.append("Each file's label is the name of its folder.")
    if not has_column(rows, subject) and (by_folder or is_filmed.all()):
        subject = "source"
        notes.append(
            "Each file counts as one person. If people recur, accuracy is too high: use a sheet with a subject."
        )
    labels = pd.DataFrame(named | {"subject": _one_spelling(rows, subject), "label": _one_spelling(rows, label)})
    usable = np.ones(len(labels), bool)
    for lack, has_it in {
        "no usable face": is_ok(rows),
        "a larger face beside them": ~is_filmed | _is_largest(rows),
        "no label": labels["label"] != "",
        "no subject": labels["subject"] != "",
    }.items():
        if lacking := (usable & ~np.asarray(has_it, bool)).sum():
            notes.append(f"{lacking} rows with {lack} were left out.")
        usable &= np.asarray(has_it, bool)
    faces = Faces(rows.points, labels)[usable].select(analysis.model.scheme)
    people = faces.labels["subject"].nunique()
    if people < 2:
        raise ValueError(f"The usable rows are of {people} subjects; label two or more, so that one can be held out.")
    if poses:
        try:
            whole = faces[np.isfinite(faces.points).all(axis=(1, 2))]
            pairs = pair_views(whole, ("subject", "label", *map(str.lower, match)))
            return _fit_and_test(faces, pairs, [*notes, "The normaliser was learnt from the paired views."])
        except ValueError as reason:
            notes.append(f"No normaliser could be learnt from the views: {reason}")
    return _fit_and_test(faces, None, [*notes, "The default normaliser was kept."])


def _folder_of(file: Source, batch: Batch) -> str | None:
    """The name of the top folder that a file is in, below the one that was given; or else of that one."""
    for given in batch.given:
        if isinstance(file, Path) and isinstance(given, Path) and given in file.parents:
            *below, _ = file.relative_to(given).parts
            return printable(below[0] if below else given.resolve().name)
    return None


def _is_largest(rows: Faces) -> pd.Series:
    size = pd.Series(np.fmax.reduce(rows.points[..., 1], axis=1) - np.fmin.reduce(rows.points[..., 1], axis=1))
    return size == size.groupby([rows.labels[RECORDING], rows.labels["frame"]]).transform("max")


def _fit_and_test(faces: Faces, pairs: Pairs | None, notes: list[str]) -> Training:
    subjects, predicted = faces.label("subject"), np.empty(len(faces), dtype=object)
    folds = sklearn.model_selection.GroupKFold(min(5, len(set(subjects))))
    for known, new in folds.split(faces.points, groups=subjects):
        predicted[new] = _fit(faces[known], pairs, n_folds=0).predict(faces.points[new])
    held_out = faces.labels[["subject", "label"]].assign(predicted=predicted)
    return Training(_fit(faces, pairs, n_folds=5), held_out, notes)


def _one_spelling(rows: Faces, column: str) -> pd.Series:
    """The column with Happy and happy both as the commoner of the two, and "" for NA and the like."""
    folded, written = names_in(rows, column), text_in(rows, column)
    commonest = written[folded != ""].groupby(folded).agg(lambda spellings: spellings.mode().iloc[-1])
    return folded.map(commonest).astype("string").fillna("")


def _fit(faces: Faces, pairs: Pairs | None, n_folds: int) -> ExpressionRecognizer:
    """Fit to `faces`, and to those of the `pairs` that are of the same people. Only probabilities need `n_folds`."""
    people, normalizer = faces.label("subject"), default_model().normalizer_
    if pairs:
        pairs = pairs[np.isin(pairs.views.label("subject"), np.unique(people))]
        normalizer = ContinuousNormalizer(faces.scheme).fit(pairs.X, pairs.frontal, pairs.pose)
    recognizer = ExpressionRecognizer(FrozenEstimator(normalizer), FrontalSVM(balance=1, n_folds=n_folds))
    return recognizer.fit(faces.points, faces.label("label"), groups=people)
