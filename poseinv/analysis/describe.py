"""The second, light pass: from frontal faces to the rows of the output table."""

import numpy as np
import pandas as pd

from ..landmarks import IBUG68, MEASURES, SCHEMES, Faces, measure
from ..readers import ROW_COLUMNS, rename_clashes
from .columns import PLACE_COLUMNS, POSE_COLUMNS, QUALITY_COLUMNS, is_ok
from .model import Model

_REPORTED = SCHEMES["inner51"]  # the jaw line is a silhouette, and has no frontal position


def describe(faces: Faces, model: Model, own_neutral: np.ndarray | None, own_columns: list[str]) -> pd.DataFrame:
    """Label and measure one chunk. `own_columns` are the user's, over all inputs."""
    labels, frontal = faces.labels, faces.normalised()
    points = IBUG68.take(faces.scheme.widen(frontal), _REPORTED).swapaxes(1, 2).reshape(len(faces), -1)
    result = pd.concat(
        [
            labels[list(ROW_COLUMNS)],
            _place(faces),
            labels[list(POSE_COLUMNS)],
            _read_out(faces, model, own_neutral),
            labels[list(QUALITY_COLUMNS)],
            measure(frontal, faces.scheme, faces.hidden).rename(columns=lambda name: MEASURES[name].column),
            pd.DataFrame(points, columns=[f"frontal_{axis}_{i}" for axis in "xy" for i in _REPORTED.ibug]),
        ],
        axis=1,
    )
    own = labels.reindex(columns=own_columns).astype("string")
    return pd.concat([result, own.set_axis(rename_clashes(own_columns, result.columns), axis=1)], axis=1)


def _place(faces: Faces) -> pd.DataFrame:
    """The middle and the longer side of the box around each face's visible points, in the picture's pixels."""
    low, high = np.fmin.reduce(faces.pixels, axis=1), np.fmax.reduce(faces.pixels, axis=1)
    return pd.DataFrame(np.column_stack([(low + high) / 2, (high - low).max(axis=1)]), columns=PLACE_COLUMNS)


def _read_out(faces: Faces, model: Model, own_neutral: np.ndarray | None) -> pd.DataFrame:
    """The expression, each class's probability, and the intensity. A normaliser alone leaves them empty."""
    recognizer, ok, spline = model.recognizer, is_ok(faces), model.spline()
    classes = [] if recognizer is None else recognizer.classes_.astype(str).tolist()
    expression, intensity = np.full(len(faces), None), np.full(len(faces), np.nan)
    probability = np.full((len(faces), len(classes)), np.nan)
    if recognizer and ok.any():
        frontal, reference = faces.normalised()[ok], None if own_neutral is None else own_neutral[ok]
        uncertainty = np.nan_to_num(faces.label("uncertainty_mm")[ok])
        probability[ok] = recognizer.probabilities(frontal, uncertainty, reference)
        expression[ok] = np.take(classes, probability[ok].argmax(axis=1))
        if spline:
            intensity[ok] = spline.intensity(faces.scheme.take(recognizer.refer(frontal, reference), "tps10"))
    scores = {f"p_{name}": column for name, column in zip(classes, probability.T)}
    return pd.DataFrame({"expression": pd.array(expression, dtype="string"), **scores, "intensity": intensity})
