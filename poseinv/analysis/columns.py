"""The labels of faces under analysis: ours, and the user's own."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..landmarks import Faces, status
from ..readers import NOT_AVAILABLE, ROW_COLUMNS

POSE_COLUMNS = ("pan_deg", "tilt_deg", "roll_deg")
QUALITY_COLUMNS = ("uncertainty_mm", "noise_mm", "points_ignored")
PLACE_COLUMNS = ("face_x_px", "face_y_px", "face_size_px")
RECORDING = "recording_id"  # counts the inputs, and the rows of sheets, from 1
INFERRED_COLUMNS = (*POSE_COLUMNS, *QUALITY_COLUMNS)


def is_ok(faces: Faces) -> np.ndarray:
    return faces.label("status") == status.OK


def is_measured(faces: Faces) -> np.ndarray:
    """Which rows have a pose and a frontal face, with or without a label."""
    return faces.labels["status"].isin(status.MEASURED).to_numpy()


def own_columns(faces: Faces) -> list[str]:
    return [name for name in faces.labels if name not in (*ROW_COLUMNS, *INFERRED_COLUMNS, RECORDING)]


def varying_columns(faces: Faces) -> list[str]:
    """The user's columns that differ between rows. The only numbers among them are another tool's measures."""
    text = [name for name in own_columns(faces) if faces.labels[name].dtype != float]
    return [name for name in text if faces.labels[name].nunique() > 1]


def shared_cells(own: Mapping[str, pd.Series]) -> dict[str, str]:
    """The cell of each column of text that is the same in every row, such as a participant."""
    text = {name: cells for name, cells in own.items() if cells.dtype != float and not cells.hasnans}
    return {name: cells.iloc[0] for name, cells in text.items() if (cells == cells.iloc[0]).all()}


def _find(faces: Faces, name: str) -> str | None:
    own = own_columns(faces)
    for columns, wanted in (own, name), (own, f"input_{name}"), (ROW_COLUMNS, name):
        if matches := [column for column in columns if column.lower() == wanted.lower()]:
            return wanted if wanted in matches else matches[0]
    return None


def has_column(faces: Faces, name: str) -> bool:
    return _find(faces, name) is not None


def text_in(faces: Faces, name: str) -> pd.Series:
    """The user's column `name` in any letter case, or else ours, as text with "" for an empty cell."""
    if (column := _find(faces, name)) is None:
        source, known = faces.labels["source"].iloc[0], [*own_columns(faces), "source"]
        raise ValueError(f"{source}: it has no column {name!r}; add one, or name one of {known}.")
    return faces.labels[column].astype("string").fillna("")


def names_in(faces: Faces, column: str) -> pd.Series:
    """A column of names or labels in one spelling: lower case, 1 for 1.0, and "" for NA and the like."""
    folded = text_in(faces, column).str.strip().str.casefold().str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    return folded.mask(folded.isin(NOT_AVAILABLE), "")
