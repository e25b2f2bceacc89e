"""The bundle of fitted parts that `analyze` runs."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..expression import FrontalSVM
from ..normalize import ContinuousNormalizer
from ..recognition import ExpressionRecognizer
from ..storage import load

DEFAULT_MODEL_FILE = Path(__file__).with_name("default_model.npz")


@dataclass(frozen=True, eq=False)
class AnalysisModel:
    """A `normalizer`, a `classifier` of its output, and the average `neutral` face (L, 2).

    `relative_classifier` is for faces measured against the person's own neutral one; see `relative_to`.
    """

    normalizer: ContinuousNormalizer
    classifier: FrontalSVM
    neutral: np.ndarray
    relative_classifier: FrontalSVM | None = None


def relative_to(frontal: np.ndarray, own_neutral: np.ndarray, average_neutral: np.ndarray) -> np.ndarray:
    """Each person's expression, worn by the average face."""
    return frontal - own_neutral + average_neutral


@cache
def default_model() -> AnalysisModel:
    """The model that ships with the package: `inner51`, seven expressions, trained on synthetic faces only."""
    return load(DEFAULT_MODEL_FILE)


def as_model(model: Any) -> AnalysisModel:
    """None, a saved model's path or a fitted model, as an `AnalysisModel`."""
    if model is None:
        return default_model()
    name = f"{model}: it" if isinstance(model, str | os.PathLike) else "model"
    found = load(model) if isinstance(model, str | os.PathLike) else model
    if isinstance(found, ExpressionRecognizer) and isinstance(
        getattr(found, "normalizer_", None), ContinuousNormalizer
    ):
        found = AnalysisModel(found.normalizer_, found.classifier_, found.normalizer_.mean_face_)
    if not isinstance(found, AnalysisModel):
        raise ValueError(
            f"{name} is a {type(found).__name__}, which cannot give each face a status and a label; use a model "
            "from poseinv train, or a fitted ExpressionRecognizer with a ContinuousNormalizer."
        )
    return found
