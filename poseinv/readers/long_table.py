"""Tables with a row for each point. A face's rows need not be together, so the whole table is held in memory."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..landmarks import Faces
from ..landmarks.status import CUT_OFF, OK, SUMMARY_ROW, UNREADABLE_NUMBER
from .cells import Table
from .columns import fold, own_names
from .common import CHUNK, Options, face_points, holistic_offsets, is_numbered_from_one, wanted_points
from .numbers import NumberParser
from .rows import ROLES, assemble, is_filler, is_summary, parse_roles

_LANDMARK = ("landmark", "landmark_index", "landmark_id", "landmark_idx")
_OF_A_POINT = {*_LANDMARK, "x", "y", "z", "visibility", "presence", ""}
_BODY_PARTS = {"pose", "body", "pose_world", "left_hand", "right_hand"}  # beside "face", from MediaPipe Holistic
_MIN_SHARE_LISTED = 0.2  # of all faces' points; with fewer, the faces have been split
_MAX_LANDMARK = 10_000


def is_long(header: list[str]) -> bool:
    """Whether these cells name a landmark and its coordinates."""
    names = set(map(fold, header))
    return {"x", "y"} <= names and not names.isdisjoint(_LANDMARK)


def read_long(table: Table, source: str, options: Options) -> Iterator[Faces]:
    """The faces of a long table, in the order of their first rows."""
    parser = NumberParser()
    points, own = _read_points(table, parser)
    if points.empty:
        return
    is_no_face = (points["landmark"].isna() & (points["fault"] == "")).to_numpy()
    own = _mark_other_parts(points, own)
    n_points = _number_from_zero(points)
    face = _assign_faces(points, own, n_points, is_no_face)
    first_row = np.unique(face, return_index=True)[1]

    listed = points["landmark"].notna().to_numpy() & (points["fault"] == "").to_numpy()
    everything = np.full((len(first_row), n_points, 2), np.nan)
    everything[face[listed], points["landmark"][listed].astype(int)] = points.loc[listed, ["x", "y"]]
    status = np.full(len(first_row), OK, dtype=object)
    n_listed = np.bincount(face[listed], minlength=len(status))
    *earlier, last = np.flatnonzero(n_listed)
    if earlier and n_listed[last] < n_points == n_listed[earlier].min():  # every other face lists all its points
        status[last] = CUT_OFF
    faulty = (points["fault"] != "").to_numpy()
    status[face[faulty]] = points["fault"][faulty]

    # A column that differs within a face describes points, and has no place in a row for each face.
    codes = {name: own[name].cat.codes.to_numpy() for name in own}
    of_faces = [
        name for name in own if ((codes[name] == codes[name][first_row][face]) | (own[name] == ""))[~faulty].all()
    ]
    folded = {fold(name): name for name in reversed(of_faces)}
    roles = {role: folded[alias] for role, aliases in ROLES.items() for alias in reversed(aliases) if alias in folded}
    for start in range(0, len(first_row), CHUNK):
        chunk = slice(start, start + CHUNK)
        text = {name: own[name].iloc[first_row[chunk]].to_numpy(dtype=object) for name in of_faces}
        cells = {role: np.where(status[chunk] == SUMMARY_ROW, "", text[name]) for role, name in roles.items()}
        known = parse_roles(cells, parser, text_ids="face_id" in folded)
        yield assemble(face_points(everything[chunk]), status[chunk], known, text, start, source, options)


def _read_points(table: Table, parser: NumberParser) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each row's landmark, x, y and fault; and the user's own columns, as categories."""
    names = [fold(name) for name in table.header]
    landmark = next(names.index(name) for name in _LANDMARK if name in names)
    xy = [names.index("x"), names.index("y")]
    own = {name: at for at, name in enumerate(own_names(table.header)) if names[at] not in _OF_A_POINT}
    point_parts, own_parts = [], []
    for rows in table.chunks([landmark, *xy, *own.values()], needed=max(landmark, *xy)):
        numbers, is_text = parser.coordinates([rows.cells[at] for at in xy])
        index = parser.column(rows.cells[landmark])
        is_index = (index >= 0) & (index < _MAX_LANDMARK) & (index == index.round())
        unreadable = is_text.any(axis=1) | (~is_index & ~np.isnan(numbers).all(axis=1))
        fault = np.where((rows.fault == "") & unreadable, UNREADABLE_NUMBER, rows.fault)
        index = np.where(is_index, index, np.nan)
        kept = ~is_filler(rows, table.header, xy, np.column_stack([numbers, index]), keep_blank=False)
        columns = {
            "landmark": index,
            "x": numbers[:, 0],
            "y": numbers[:, 1],
            "fault": _category(pa.array(fault, pa.string())),
        }
        point_parts.append(pa.table(columns).filter(kept))
        own_parts.append(pa.table({name: _category(rows.cells[at].filter(kept)) for name, at in own.items()}))
    if not point_parts:
        return pd.DataFrame(), pd.DataFrame()
    points = pa.concat_tables(point_parts).to_pandas()
    labels = pa.concat_tables(own_parts).to_pandas().reindex(points.index)
    if own:
        summary = _summary_rows(labels)
        points["fault"] = points["fault"].cat.add_categories(SUMMARY_ROW).mask(summary, SUMMARY_ROW)
    return points, labels


def _category(cells: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(cells).dictionary_encode()


def _summary_rows(own: pd.DataFrame) -> np.ndarray:
    """A total is a single row, where a face is many. So only the rows with a value of their own are looked at."""
    first = own.iloc[:, 0].cat.codes.to_numpy()
    rows = np.union1d(np.flatnonzero(np.bincount(first)[first] == 1)[-CHUNK:], [0])
    summary = np.zeros(len(own), bool)
    summary[rows] = is_summary([own[name].iloc[rows].to_numpy(dtype=object) for name in own])
    return summary


def _mark_other_parts(points: pd.DataFrame, own: pd.DataFrame) -> pd.DataFrame:
    """Blank the rows of the body and hands, which still show that their frame was there, and drop their column."""
    for name in own:
        parts = {value: fold(value).removesuffix("_landmarks") for value in own[name].cat.categories}
        others = [value for value, part in parts.items() if part in _BODY_PARTS]
        if others and "face" in parts.values():
            is_other = own[name].isin(others)
            points.loc[is_other, ["landmark", "x", "y"]] = np.nan
            points.loc[is_other & (points["fault"] == UNREADABLE_NUMBER), "fault"] = ""
            return own.drop(columns=name)
    return own


def _number_from_zero(points: pd.DataFrame) -> int:
    """Renumber the landmarks in place if they count from 1, and return how many a face has."""
    numbers = points["landmark"][points["fault"] == ""].dropna()
    if numbers.empty:
        raise ValueError("its landmark column must hold whole numbers that count from 0; replace names by indices.")
    first = int(is_numbered_from_one(numbers.min(), numbers.max()))
    points["landmark"] -= first
    n_points = int(numbers.max()) + 1 - first
    if not holistic_offsets(n_points):
        wanted_points(n_points)  # refuses an unknown scheme before any memory is set aside
    return n_points


def _assign_faces(points: pd.DataFrame, own: pd.DataFrame, n_points: int, is_no_face: np.ndarray) -> np.ndarray:
    """Number each row's face, by the fewest columns that tell faces apart.

    Columns are added until no face lists a landmark twice, those first that make the fewest faces: one
    that varies from point to point makes more. Any that is then not needed is taken out again.
    """
    sound = (points["landmark"].notna() & (points["fault"] == "")).to_numpy()
    # The one empty row of a frame with no face stands for its first landmark, so that it is told apart too.
    counted = sound | is_no_face
    landmark, labels = points["landmark"][counted].fillna(0).to_numpy(dtype=np.int64), own[counted]

    def most_repeats(columns: Iterable[str]) -> pd.Series:
        """For each group of rows that agree on `columns`, how often its commonest landmark comes."""
        counts = pd.Series(_groups(labels, columns) * n_points + landmark).value_counts(sort=False)
        return counts.groupby(counts.index // n_points).max()

    def tells_apart(columns: Iterable[str]) -> bool:
        return most_repeats(columns).max() == 1

    key = [name for name in own if fold(name) in ("frame", "face_id")]
    if not tells_apart(key):
        ranked = sorted((name for name in own if name not in key), key=lambda name: most_repeats([*key, name]).sum())
        count = next((n for n in range(1, len(ranked) + 1) if tells_apart(key + ranked[:n])), 0)
        added = ranked[:count]
        for name in reversed(added[:-1]):
            if tells_apart(key + [other for other in added if other != name]):
                added.remove(name)
        key += added
    repeats = most_repeats(key)
    if repeats.max() > 1 or sound.sum() < _MIN_SHARE_LISTED * n_points * (len(repeats) - is_no_face.sum()):
        raise ValueError(
            "a face lists the same landmark twice, or few of its landmarks; add a column, such as frame, that is "
            "the same for all the points of a face and tells the faces apart."
        )
    is_total = (points["fault"] == SUMMARY_ROW).to_numpy()
    return pd.factorize(2 * _groups(own, key) + is_total)[0]


def _groups(labels: pd.DataFrame, columns: Iterable[str]) -> np.ndarray:
    """The same number for rows that agree on `columns`."""
    group = np.zeros(len(labels), np.int64)
    for name in columns:
        group = pd.factorize(group * len(labels[name].cat.categories) + labels[name].cat.codes.to_numpy())[0]
    return group
