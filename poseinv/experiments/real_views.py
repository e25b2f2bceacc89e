"""Real people photographed from several sides: train on some, normalise and classify the others."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from ..data import Pairs, has_frontal_view, pair_views
from ..landmarks import Faces, align_similarity, flatten, rmse
from ..parallel import run_all
from ..recognition import ExpressionRecognizer
from .cache import fit_pairs
from .contestants import answer_with
from .study import Methods, Size, folds, standard_methods


def _recording_columns(faces: Faces) -> tuple[str, ...]:
    """What the views of one recording share. Multi-PIE repeats an expression in several sessions."""
    return tuple(name for name in ("subject", "expression", "session", "recording") if name in faces.labels)


def pair_recordings(faces: Faces) -> Pairs:
    """Each view with the frontal view of the same recording."""
    return pair_views(faces, _recording_columns(faces))


def drop_unpaired(faces: Faces) -> Faces:
    """The views whose recording has a frontal view. A warning counts the others."""
    paired = has_frontal_view(faces, _recording_columns(faces))
    if not paired.any():
        raise ValueError("No view has a frontal view of the same subject and expression; add those at pan 0.")
    if not paired.all():
        warnings.warn(f"{(~paired).sum()} of {len(faces)} views have no frontal view, and are left out.", stacklevel=2)
    return faces[paired]


def _score(name: str, method: Any, refit: bool, train: Pairs, test: Pairs) -> pd.DataFrame:
    normalizer, labels = fit_pairs(method, train) if refit else method, test.views.labels
    if train.views.labels["expression"].nunique() > 1:
        predicted, frontal = answer_with(_recognizer(normalizer, train), test.X)
        accuracy = 100.0 * (predicted == labels["expression"].to_numpy())
    else:
        frontal, accuracy = normalizer.predict(test.X), np.full(len(test), np.nan)
    return labels[["subject", "expression", "pan", "tilt"]].assign(
        method=name,
        view=np.where(test.pose.any(axis=1), "turned", "frontal"),
        rmse=rmse(np.asarray(frontal), test.frontal),
        accuracy=accuracy,
    )


def _recognizer(normalizer: Any, train: Pairs) -> ExpressionRecognizer:
    front, reference = train[~np.any(train.pose, axis=1)], train.frontal.mean(axis=0)

    def features(rows: np.ndarray) -> np.ndarray:
        frontal = rows.reshape(len(rows), -1, 2)
        return flatten(align_similarity(frontal, reference) - reference) / np.sqrt(10)  # ten times the default penalty

    classifier = make_pipeline(FunctionTransformer(features), LogisticRegression(max_iter=2000))
    return ExpressionRecognizer(FrozenEstimator(normalizer), classifier).fit(front.X, front.views.label("expression"))


def run_real_views(faces: Faces, methods: Methods | None = None, refit: bool = True) -> pd.DataFrame:
    """RMSE against the same person's frontal photo, and the accuracy of a logistic regression trained on frontal ones.

    All subjects are used, in five folds. Without `refit`, `methods` are already fitted, on other data.
    Where everyone has the same expression, accuracy is NaN.
    """
    faces = drop_unpaired(faces)
    splits = [[pair_recordings(part) for part in fold] for fold in folds(faces, Size(len(faces), 5, True, (), 0))]
    jobs = [
        (*method, refit, *split) for method in (methods or standard_methods(faces.scheme)).items() for split in splits
    ]
    return pd.concat(run_all(_score, jobs, -1), ignore_index=True)
