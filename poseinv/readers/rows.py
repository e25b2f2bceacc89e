"""What wide and long tables share: rows that are no data, and columns that have a meaning."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..landmarks import Faces
from ..landmarks.status import OK
from .cells import Rows
from .common import NO_CLOCK, Options, make_faces, to_pixels
from .numbers import NOT_AVAILABLE, NumberParser

ROLES = {
    "frame": ("frame",),
    "face_id": ("face_id", "face"),
    "time": ("timestamp", "time"),
    "width": ("width", "framewidth", "frame_width", "image_width"),
    "height": ("height", "frameheight", "frame_height", "image_height"),
}
_SUMMARY_WORD = re.compile(
    r"((grand |sub-?)?totals?|sum|mean|average|avg|median|min|max|sd|std|stdev|count|25%|50%|75%"
    r"|summe|mittelwert|somme|moyenne):?",
    re.IGNORECASE,
)
_UNITS = "px|pixels?|mm|cm|%|s|ms"


def text_of(cells: pa.Array) -> np.ndarray:
    return pc.utf8_trim_whitespace(cells).to_numpy(zero_copy_only=False)


def is_filler(
    rows: Rows, header: list[str], coordinates: list[int], numbers: np.ndarray, keep_blank: bool
) -> np.ndarray:
    """Which rows are layout and not data: empty rows, comments, units, and repeats of the header."""
    filler = np.zeros(len(numbers), bool)
    suspects = np.flatnonzero(np.isnan(numbers).all(axis=1) & (rows.fault == ""))
    if suspects.size:
        cells = {at: pc.utf8_trim_whitespace(column.take(suspects)) for at, column in rows.cells.items()}
        filled = np.array([pc.not_equal(column, "") for column in cells.values()]).sum(axis=0)
        first, leftmost = cells[coordinates[0]], cells[min(cells)]
        is_comment = np.array(pc.starts_with(leftmost, "# ")) & (filled == 1)
        is_header = np.array(pc.equal(cells[max(coordinates)], header[max(coordinates)]))
        is_units = np.array(pc.match_substring_regex(first, rf"^[\[(]?({_UNITS})[\])]?$"))
        # Dashes also stand for no unit, unless they are a bare table's only way to write a frame with no face.
        dashes = np.all([pc.match_substring_regex(column, rf"^(|-|{_UNITS})$") for column in cells.values()], axis=0)
        filler[suspects] = is_comment | is_header | is_units | (dashes & (not keep_blank))
    return filler


def is_summary(labels: list[np.ndarray]) -> np.ndarray:
    """Which rows are totals or statistics of the others, going by the first of their `labels` columns.

    People are called Max, and pictures "average". So the word must be the only one of its kind in a column of
    numbers, or stand alone in a row whose other labels are usually filled in.
    """
    first, *others = labels
    counts = Counter(first)
    words = [word for word in counts if _SUMMARY_WORD.fullmatch(word)]
    if not words:
        return np.zeros(len(first), bool)
    rest = set(counts) - {*words, ""}
    if rest and all(re.fullmatch(r"[\d.,+-]+", other) for other in rest):
        return np.isin(first, [word for word in words if counts[word] == 1])
    is_word, has_labels = (
        np.isin(first, words),
        np.any([np.zeros(len(first), bool), *(c != "" for c in others)], axis=0),
    )
    return is_word & ~has_labels & (bool(rest) and has_labels[~is_word].all())


def parse_roles(columns: Mapping[str, np.ndarray], parser: NumberParser, text_ids: bool) -> dict[str, np.ndarray]:
    """The columns that have a role, as numbers. With `text_ids`, ids such as P01 and 007 stay as they are."""
    known = {role: parser.column(pa.array(cells, pa.string())) for role, cells in columns.items()}
    for role in {"frame", "face_id"} & set(known):
        whole = (known[role] == known[role].round()) & (np.abs(known[role]) < 2**53)
        known[role] = np.where(whole, known[role], np.nan)
    if "face_id" in known:
        given = np.array([cell.lower() not in NOT_AVAILABLE for cell in columns["face_id"]], bool)
        padded = any(re.match(r"0\d", cell) for cell in set(columns["face_id"]))
        if text_ids and (padded or np.isnan(known["face_id"][given]).any()):
            known["face_id"] = np.where(given, columns["face_id"], np.array(None))
    # A column of words only shares its name with a role: a frame may be a file's name, and a face a label.
    return {
        role: values
        for role, values in known.items()
        if values.dtype == object or not np.isnan(values).all() or not any(columns[role])
    }


def assemble(
    points: np.ndarray,
    status: np.ndarray,
    known: Mapping[str, np.ndarray],
    own: Mapping[str, np.ndarray],
    first_row: int,
    source: str,
    options: Options,
) -> Faces:
    """Faces from their `points` as the table has them, the `known` roles and the user's `own` columns."""
    size = None if options.image_size is None else np.array(options.image_size)
    if size is None and "width" in known and "height" in known:
        size = np.column_stack([known["width"], known["height"]])
    pixels = to_pixels(np.where((status == OK)[:, None, None], points, np.nan), size)
    row = {"frame": first_row + np.arange(len(points))}
    row |= {role: known[role] for role in ("frame", "face_id", "time") if role in known}
    faces = make_faces(pixels, options.y_up, own, source=source, status=status, **row)
    faces.labels.attrs[NO_CLOCK] = "frame" not in known and "time" not in known
    return faces
