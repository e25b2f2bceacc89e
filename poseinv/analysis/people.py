"""Who each row is of. Averaging over time and a neutral reference must never mix two people."""

import re
from collections.abc import Hashable

import pandas as pd

from .frontalise import Part

_PERSON_COLUMN = re.compile(
    r"(subject|subj|participant|person|patient|speaker|actor)([-_. ]?(id|nr|no))?", re.IGNORECASE
)


def person_columns(part: Part) -> list[str]:
    """The user's columns whose names say that they tell people apart."""
    return [name for name in part.own if _PERSON_COLUMN.fullmatch(name)]


def tracks(part: Part) -> pd.DataFrame:
    """What stays the same while one face is followed: its file, its id, and any column such as subject."""
    keys = {"source": part.table["source"], "face_id": part.table["face_id"].astype("string").fillna("")}
    return pd.DataFrame(keys | {name: part.names(name) for name in person_columns(part)})


def people(part: Part, person: str | None) -> list[Hashable]:
    """For each row, the value of the `person` column, or else its track. It is "" where the person is not known."""
    if person is not None:
        return part.names(person).tolist()
    # Inputs differ in their columns, so one that is empty must count the same as one that is absent.
    return [tuple(filter(None, key)) for key in tracks(part).itertuples(index=False, name=None)]


def varying_columns(part: Part) -> list[str]:
    """The user's columns that differ between rows."""
    return [name for name in part.own if part.own[name].nunique() > 1]
