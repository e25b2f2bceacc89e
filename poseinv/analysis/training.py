"""Fit a model to the user's own labelled rows, and measure it on people that it has not seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import GroupKFold

from ..data import Pairs, pair_views
from ..expression import FrontalSVM
from ..landmarks import Faces
from ..normalize import ContinuousNormalizer
from ..recognition import normalise, roughen
from .frontalise import Part
from .inputs import Batch, Inputs
from .model import AnalysisModel, default_model, relative_to
from .run import Analysis


class Training(NamedTuple):
    """The `model` fitted to all rows, each row's label as predicted with its subject `held_out`, and `notes`."""

    model: AnalysisModel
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
    rows, normalizer = Part.concat(list(analysis.parts())), default_model().normalizer
    poses = [name for name in rows.own if name.lower() in ("pan", "tilt", "view")]
    named = {name.lower(): rows.names(name) for name in (*poses, *match)}
    labels = pd.DataFrame(named | {"subject": _one_spelling(rows, subject), "label": _one_spelling(rows, label)})
    usable, notes = np.ones(len(labels), bool), list(analysis.notes)
    for reason, has_it in {
        "usable face": rows.ok,
        "label": labels["label"] != "",
        "subject": labels["subject"] != "",
    }.items():
        if lacking := (usable & ~np.asarray(has_it, bool)).sum():
            notes.append(f"{lacking} rows with no {reason} were left out.")
        usable &= np.asarray(has_it, bool)
    faces = Faces(rows.seen, labels, normalizer.scheme_)[usable]
    people = faces.labels["subject"].nunique()
    if people < 2:
        raise ValueError(f"The usable rows are of {people} subjects; label two or more, so that one can be held out.")
    pairs = None
    if poses:
        try:
            pairs = pair_views(
                faces[np.isfinite(faces.points).all(axis=(1, 2))], ("subject", "label", *map(str.lower, match))
            )
            clone(normalizer).fit(pairs.X, pairs.frontal, pairs.pose)
        except ValueError as reason:
            pairs = None
            notes.append(f"The views could not be paired: {reason}")
    notes.append("The normaliser was learnt from the paired views." if pairs else "The default normaliser was kept.")

    predicted = np.empty(len(faces), dtype=object)
    for known, new in GroupKFold(min(5, people)).split(faces.points, groups=faces.label("subject")):
        model = _fit(faces[known], pairs)
        predicted[new] = model.classifier.predict(model.normalizer.predict(faces.points[new]))
    return Training(_fit(faces, pairs), faces.labels[["subject", "label"]].assign(predicted=predicted), notes)


def _one_spelling(rows: Part, column: str) -> pd.Series:
    """The column with Happy and happy both as the commoner of the two, and "" for NA and the like."""
    folded, written = rows.names(column), rows.column(column).astype("string")
    commonest = written[folded != ""].groupby(folded).agg(lambda spellings: spellings.mode().iloc[-1])
    return folded.map(commonest).astype("string").fillna("")


def _fit(faces: Faces, pairs: Pairs | None) -> AnalysisModel:
    """Fit to `faces`, and to those of the `pairs` that are of the same people."""
    people, labels, normalizer = faces.label("subject"), faces.label("label"), default_model().normalizer
    if pairs:
        pairs = pairs[np.isin(pairs.views.label("subject"), np.unique(people))]
        normalizer = ContinuousNormalizer(faces.scheme).fit(pairs.X, pairs.frontal, pairs.pose)
    frontal = normalizer.predict(faces.points)
    noisy, uncertainty = normalise(normalizer, roughen(faces.points, normalizer.mean_face_))
    classifier = FrontalSVM(faces.scheme, balance=1).fit(frontal, labels, people, (noisy, uncertainty))
    at_rest = (faces.labels["label"].str.lower() == "neutral").to_numpy(dtype=bool)
    neutral = frontal[at_rest if at_rest.any() else slice(None)].mean(axis=0)
    own = pd.DataFrame(frontal[at_rest].reshape(-1, neutral.size)).groupby(people[at_rest]).mean().reindex(people)
    if own.isna().any(axis=None):
        return AnalysisModel(normalizer, classifier, neutral)
    reference = own.to_numpy().reshape(frontal.shape)
    degraded = relative_to(noisy, reference, neutral), uncertainty
    return AnalysisModel(
        normalizer,
        classifier,
        neutral,
        clone(classifier).fit(relative_to(frontal, reference, neutral), labels, people, degraded),
    )
