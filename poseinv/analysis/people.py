"""Who each row is of. Averaging over time and a neutral reference must never mix two people."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd

from ..landmarks import Faces
from .columns import is_measured, is_ok, names_in, own_columns, varying_columns

_PERSON_COLUMN = re.compile(
    r"(subject|subj|participant|person|patient|speaker|actor)([-_. ]?(id|nr|no|number|name|code))?", re.IGNORECASE
)


def person_columns(faces: Faces) -> list[str]:
    """The user's columns whose names say that they tell people apart."""
    return [name for name in own_columns(faces) if _PERSON_COLUMN.fullmatch(name)]


def tracks(faces: Faces) -> pd.DataFrame:
    """What stays the same while one face is followed: its file, its id, and any column such as subject."""
    keys = {"source": faces.labels["source"], "face_id": faces.labels["face_id"].astype("string").fillna("")}
    origins = [name for name in own_columns(faces) if name == "input_source"]  # in results that are read again
    return pd.DataFrame(keys | {name: names_in(faces, name) for name in (*origins, *person_columns(faces))})


def people(faces: Faces, person: str | None) -> list[Hashable]:
    """For each row, the value of the `person` column, or else its track. It is "" where the person is not known."""
    if person is not None:
        return names_in(faces, person).tolist()
    keys = tracks(faces)
    # Inputs differ in their columns, so one that is empty must count the same as one that is absent.
    who: list[Hashable] = [tuple(filter(None, key)) for key in keys.itertuples(index=False, name=None)]
    for name in person_columns(faces):
        named = keys[name] != ""
        for row in np.flatnonzero(~named & named.groupby(keys["source"]).transform("any")):
            who[row] = ""
    return who


def shares_a_frame(faces: Faces, person: str) -> bool:
    """Whether two faces in one frame have the same value of the `person` column."""
    rows = tracks(faces).assign(who=names_in(faces, person), frame=faces.labels["frame"])
    rows = rows[is_measured(faces) & (rows["who"] != "").to_numpy(dtype=bool)].drop_duplicates()
    return bool(rows.drop(columns="face_id").duplicated().any())


def may_be_several(faces: Faces, is_stills: bool, ignoring: str) -> bool:
    """Whether rows that count as one person's may be of several. The column `ignoring` says something else."""
    usable = faces.labels.assign(who=pd.factorize(pd.Series(people(faces, None)))[0])[is_ok(faces)]
    steps = usable.groupby("who")[["frame", "time"]].diff().astype(float)
    if (steps["frame"] == 0).any():  # two faces in one frame
        return True
    if person_columns(faces) or usable["face_id"].nunique() > 1:
        return False
    varying = {name.casefold() for name in varying_columns(faces)} - {ignoring.casefold(), "input_frame", "input_time"}
    starts_again = (steps < 0).any(axis=None)
    return bool(varying & {"id", "pid", "name"} or varying and (is_stills or starts_again))
