"""The second, light pass: from frontal faces to the rows of the output table."""

import numpy as np
import pandas as pd

from ..expression import ThinPlateSpline
from ..landmarks import MEASURES, SCHEMES, measure
from ..readers import ROW_COLUMNS, rename_clashes
from .frontalise import POSE_COLUMNS, QUALITY_COLUMNS, Part
from .model import AnalysisModel, relative_to

NO_REFERENCE = "no_neutral_reference"
_INNER = SCHEMES["inner51"].ibug


def describe(part: Part, model: AnalysisModel, own_neutral: np.ndarray | None, own_columns: list[str]) -> pd.DataFrame:
    """Label and measure one chunk. `own_columns` are the user's, over all inputs."""
    if own_neutral is not None:
        part = part.refusing(part.ok & np.isnan(own_neutral[:, 0, 0]), NO_REFERENCE)
    scheme, table, ok = model.normalizer.scheme_, part.table, part.ok
    faces, classifier = part.frontal, model.classifier
    if own_neutral is not None:
        faces, classifier = (relative_to(faces, own_neutral, model.neutral), model.relative_classifier or classifier)
    classified = faces if classifier is model.relative_classifier else part.frontal

    probability = np.full((len(ok), len(classifier.classes_)), np.nan)
    probability[ok] = classifier.predict_proba(classified[ok], table["uncertainty_mm"].to_numpy()[ok])
    expression = np.where(ok, classifier.classes_.astype(str).astype(object)[probability.argmax(axis=1)], None)
    intensity = np.full(len(ok), np.nan)
    intensity[ok] = ThinPlateSpline(scheme.take(model.neutral, "tps10")).intensity(scheme.take(faces[ok], "tps10"))
    frontal = np.full((len(ok), 2, 68), np.nan)
    frontal[:, :, list(scheme.ibug)] = part.frontal.swapaxes(1, 2)

    scores = [*(f"p_{name}" for name in classifier.classes_), "intensity"]
    result = pd.concat(
        [
            table[[*ROW_COLUMNS, *POSE_COLUMNS]].assign(expression=pd.array(expression, dtype="string")),
            pd.DataFrame(np.column_stack([probability, intensity]), columns=scores),
            table[list(QUALITY_COLUMNS)],
            measure(part.frontal, scheme).set_axis([f"{name}_mm" for name in MEASURES], axis=1),
            pd.DataFrame(
                frontal[:, :, 17:].reshape(len(ok), -1), columns=[f"frontal_{a}_{i}" for a in "xy" for i in _INNER]
            ),
        ],
        axis=1,
    )
    own = part.own.reindex(columns=own_columns).astype("string")
    return pd.concat([result, own.set_axis(rename_clashes(own_columns, result.columns), axis=1)], axis=1)
