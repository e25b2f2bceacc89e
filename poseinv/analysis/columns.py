"""The labels of faces under analysis: ours, and after them the user's own."""

import numpy as np
import pandas as pd

from ..landmarks import Faces, status
from ..readers import NOT_AVAILABLE, ROW_COLUMNS

POSE_COLUMNS = ("pan_deg", "tilt_deg", "roll_deg")
QUALITY_COLUMNS = ("uncertainty_mm", "noise_mm", "points_ignored")
PLACE_COLUMNS = ("face_x_px", "face_y_px", "face_size_px")
INFERRED_COLUMNS = (*POSE_COLUMNS, *QUALITY_COLUMNS)


def is_ok(faces: Faces) -> np.ndarray:
    return (faces.labels["status"] == status.OK).to_numpy()


def is_measured(faces: Faces) -> np.ndarray:
    """Which rows have a pose and a frontal face, with or without a label."""
    return faces.labels["status"].isin(status.MEASURED).to_numpy()


def own_columns(faces: Faces) -> list[str]:
    return [name for name in faces.labels if name not in (*ROW_COLUMNS, *INFERRED_COLUMNS)]


def varying_columns(faces: Faces) -> list[str]:
    """The user's columns that differ between rows."""
    return [name for name in own_columns(faces) if faces.labels[name].nunique() > 1]


def text_in(faces: Faces, name: str) -> pd.Series:
    """The user's column `name` in any letter case, or else ours, as text with "" for an empty cell."""
    own = own_columns(faces)
    for columns, wanted in (own, name), (own, f"input_{name}"), (ROW_COLUMNS, name):
        if matches := [column for column in columns if column.lower() == wanted.lower()]:
            return faces.labels[wanted if wanted in matches else matches[0]].astype("string").fillna("")
    source = faces.labels["source"].iloc[0]
    raise ValueError(f"{source}: it has no column {name!r}; add one, or name one of {[*own, 'source']}.")


def names_in(faces: Faces, column: str) -> pd.Series:
    """A column of names or labels in one spelling: lower case, 1 for 1.0, and "" for NA and the like."""
    folded = text_in(faces, column).str.strip().str.casefold().str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    return folded.mask(folded.isin(NOT_AVAILABLE), "")
