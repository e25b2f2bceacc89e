"""Fit a model to the user's own labelled rows, and measure it on people that it has not seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GroupKFold

from ..data import Pairs, pair_views
from ..expression import FrontalSVM
from ..landmarks import Faces
from ..normalize import ContinuousNormalizer
from ..recognition import ExpressionRecognizer
from .columns import is_ok, names_in, own_columns, text_in
from .inputs import Batch, Inputs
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


def train(
    inputs: Inputs | Batch,
    *,
    label: str = "expression",
    subject: str = "subject",
    match: Sequence[str] = (),
    y_up: bool = False,
    image_size: tuple[float, float] | None = None,
) -> Training:
    """Learn the `label` column of landmark tables, with accuracy on held-out values of the `subject` column.

    Where rows have a pose (see `pair_views`) and each has a frontal view with the same subject, label and
    `match` columns, the normaliser is learnt too. Otherwise the default one is kept.
    """
    analysis = Analysis(inputs, y_up=y_up, image_size=image_size)
    if analysis.failures or not analysis.n_rows:
        raise analysis.first_failure()
    rows = Faces.concat(analysis.chunks())
    poses = [name for name in own_columns(rows) if name.lower() in ("pan", "tilt", "view")]
    named = {name.lower(): names_in(rows, name) for name in (*poses, *match)}
    labels = pd.DataFrame(named | {"subject": _one_spelling(rows, subject), "label": _one_spelling(rows, label)})
    usable, notes = np.ones(len(labels), bool), list(analysis.notes)
    for reason, has_it in {
        "usable face": is_ok(rows),
        "label": labels["label"] != "",
        "subject": labels["subject"] != "",
    }.items():
        if lacking := (usable & ~np.asarray(has_it, bool)).sum():
            notes.append(f"{lacking} rows with no {reason} were left out.")
        usable &= np.asarray(has_it, bool)
    faces = Faces(rows.points, labels, rows.scheme)[usable]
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


def _fit_and_test(faces: Faces, pairs: Pairs | None, notes: list[str]) -> Training:
    subjects, predicted = faces.label("subject"), np.empty(len(faces), dtype=object)
    for known, new in GroupKFold(min(5, len(set(subjects)))).split(faces.points, groups=subjects):
        predicted[new] = _fit(faces[known], pairs).predict(faces.points[new])
    return Training(_fit(faces, pairs), faces.labels[["subject", "label"]].assign(predicted=predicted), notes)


def _one_spelling(rows: Faces, column: str) -> pd.Series:
    """The column with Happy and happy both as the commoner of the two, and "" for NA and the like."""
    folded, written = names_in(rows, column), text_in(rows, column)
    commonest = written[folded != ""].groupby(folded).agg(lambda spellings: spellings.mode().iloc[-1])
    return folded.map(commonest).astype("string").fillna("")


def _fit(faces: Faces, pairs: Pairs | None) -> ExpressionRecognizer:
    """Fit to `faces`, and to those of the `pairs` that are of the same people."""
    people, normalizer = faces.label("subject"), default_model().normalizer_
    if pairs:
        pairs = pairs[np.isin(pairs.views.label("subject"), np.unique(people))]
        normalizer = ContinuousNormalizer(faces.scheme).fit(pairs.X, pairs.frontal, pairs.pose)
    recognizer = ExpressionRecognizer(FrozenEstimator(normalizer), FrontalSVM(balance=1))
    return recognizer.fit(faces.points, faces.label("label"), groups=people)
