"""Who each row is of. Averaging over time and a neutral reference must never mix two people."""

import re
from collections.abc import Hashable

import pandas as pd

from ..landmarks import Faces
from .columns import names_in, own_columns

_PERSON_COLUMN = re.compile(
    r"(subject|subj|participant|person|patient|speaker|actor)([-_. ]?(id|nr|no))?", re.IGNORECASE
)


def person_columns(faces: Faces) -> list[str]:
    """The user's columns whose names say that they tell people apart."""
    return [name for name in own_columns(faces) if _PERSON_COLUMN.fullmatch(name)]


def tracks(faces: Faces) -> pd.DataFrame:
    """What stays the same while one face is followed: its file, its id, and any column such as subject."""
    keys = {"source": faces.labels["source"], "face_id": faces.labels["face_id"].astype("string").fillna("")}
    return pd.DataFrame(keys | {name: names_in(faces, name) for name in person_columns(faces)})


def people(faces: Faces, person: str | None) -> list[Hashable]:
    """For each row, the value of the `person` column, or else its track. It is "" where the person is not known."""
    if person is not None:
        return names_in(faces, person).tolist()
    # Inputs differ in their columns, so one that is empty must count the same as one that is absent.
    return [tuple(filter(None, key)) for key in tracks(faces).itertuples(index=False, name=None)]
