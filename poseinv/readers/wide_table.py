"""Tables with a row for each face."""

from collections.abc import Iterator

import numpy as np

from ..landmarks import Faces
from ..landmarks.status import LOW_CONFIDENCE, OK, SUMMARY_ROW, TRACKER_FAILED, UNREADABLE_NUMBER
from .cells import Table
from .columns import WideLayout
from .common import CHUNK, MAX_COORDINATE, Options, face_points, holistic_offsets
from .numbers import NumberParser
from .rows import ROLES, assemble, is_filler, is_summary, parse_roles, text_of

_MIN_CONFIDENCE = 0.5
_OPENFACE_ROLES = {"success": ("success",), "confidence": ("confidence",)}


def read_wide(table: Table, source: str, options: Options) -> Iterator[Faces]:
    """The faces of a wide table, a chunk at a time."""
    layout, parser, ranks, sums = WideLayout(table.header), NumberParser(), _OrderInFrame(), _RunningSum()
    names = (
        ROLES | (_OPENFACE_ROLES if layout.is_openface else {}) | ({"status": ("status",)} if layout.is_poseinv else {})
    )
    roles = {role: at for role, aliases in names.items() if (at := layout.find(*aliases)) is not None}
    others = sorted({*roles.values(), *layout.own.values()})
    # With nothing but coordinates, a row of empty cells is the only way to write a frame with no face.
    keep_blank, done = not others and not layout.is_pyfeat, 0
    for rows in table.chunks([*layout.coordinates, *others, *layout.measures.values()], needed=layout.last_needed):
        numbers, is_text = parser.coordinates([rows.cells[at] for at in layout.coordinates])
        measures = {name: parser.column(rows.cells[at]) for name, at in layout.measures.items()}
        data = np.flatnonzero(~is_filler(rows, table.header, layout.coordinates, numbers, keep_blank))
        for start in range(0, len(data), CHUNK):
            kept = data[start : start + CHUNK]
            text = {at: text_of(rows.cells[at].take(kept)) for at in others}
            status = np.where(is_text[kept].any(axis=1), UNREADABLE_NUMBER, OK).astype(object)
            status[sums.is_total(numbers[kept])] = SUMMARY_ROW
            if others:
                status[is_summary(list(text.values()))] = SUMMARY_ROW
            status = np.where(rows.fault[kept] == "", status, rows.fault[kept])

            cells = {role: np.where(status == SUMMARY_ROW, "", text[at]) for role, at in roles.items()}
            known = parse_roles(cells, parser, text_ids=layout.find("face_id") is not None)
            own = {name: text[at] for name, at in layout.own.items() if _has_content(table.header[at], text[at], done)}
            own = {name: values[kept] for name, values in measures.items()} | own
            if layout.is_poseinv:  # a row whose points were never seen keeps its reason
                unseen = (status == OK) & np.isnan(numbers[kept]).all(axis=1)
                status[unseen] = text[roles["status"]][unseen]
            if layout.is_openface:
                _mark_lost_faces(status, cells, known)
                known.setdefault("frame", np.zeros(len(kept)))  # its photos have no frame column
            if layout.is_pyfeat and "frame" in known and "face_id" not in known:
                known["face_id"] = ranks.of(known["frame"], own.get("input", known["frame"]))

            points = numbers[kept].reshape(len(kept), -1, 2)
            points = face_points(points) if holistic_offsets(layout.n_points) else points
            yield assemble(points, status, known, own, done, source, options)
            done += len(kept)


def _has_content(heading: str, cells: np.ndarray, first_row: int) -> bool:
    """False for a column without a heading that is empty, or only counts the rows, as R's and pandas' do."""
    if heading:
        return True
    counts = (np.arange(first_row, first_row + len(cells)) + np.array([[0], [1]])).astype(str)
    return any(cells) and not (cells == counts).all(axis=1).any()


def _mark_lost_faces(status: np.ndarray, cells: dict[str, np.ndarray], known: dict[str, np.ndarray]) -> None:
    """OpenFace goes on writing landmarks after it has lost the face."""
    if "success" in cells:
        succeeded = np.greater(known.get("success", 0), 0) | np.isin(cells["success"], ["True", "TRUE", "true"])
        status[(status == OK) & ~succeeded] = TRACKER_FAILED
    status[(status == OK) & np.less(known.get("confidence", 1), _MIN_CONFIDENCE)] = LOW_CONFIDENCE


class _RunningSum:
    """Knows a spreadsheet's row of totals by its arithmetic, whatever it is called."""

    def __init__(self) -> None:
        self._sum, self._rows = np.zeros(1), 0

    def is_total(self, coordinates: np.ndarray) -> np.ndarray:
        """Which rows are the sum of the two or more faces above them."""
        sample = coordinates[:, ::9]  # some x and some y are enough
        sample = np.where(np.abs(sample) < MAX_COORDINATE, sample, 0)
        sums, counts = self._sum + sample.cumsum(axis=0), self._rows + sample.any(axis=1).cumsum()
        self._sum, self._rows = sums[-1], counts[-1]
        return np.isclose(sums - sample, sample, rtol=1e-4).all(axis=1) & sample.any(axis=1) & (counts > 2)


class _OrderInFrame:
    """py-feat has no ids, only an order among the rows of each frame. That count runs on across chunks."""

    def __init__(self) -> None:
        self._rank, self._last = 0, (None, None)

    def of(self, frames: np.ndarray, pictures: np.ndarray) -> np.ndarray:
        ranks = []
        for key in zip(frames, pictures):
            self._rank, self._last = self._rank + 1 if key == self._last else 0, key
            ranks.append(self._rank)
        return np.array(ranks)
