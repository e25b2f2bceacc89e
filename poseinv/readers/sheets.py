"""A sheet: a table with a row for each recording of a study."""

from collections.abc import Iterator
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import NamedTuple

from ..errors import NoLandmarks
from ..files import as_path, printable
from .cells import Table
from .columns import fold, own_names
from .kinds import Kind, is_own_output, kind_of
from .numbers import NOT_AVAILABLE
from .rows import text_of
from .tables import find_tables, holds_landmarks


class Recording(NamedTuple):
    """A file or a camera; the seconds from `start` up to `end` of it, and perhaps one face; and its sheet's columns."""

    source: Path | int
    columns: tuple[tuple[str, str], ...] = ()
    start: float = -inf
    end: float = inf
    face_id: str = ""

    @property
    def is_excerpt(self) -> bool:
        return (self.start, self.end) != (-inf, inf)

    @property
    def name(self) -> str:
        start, end = max(self.start, 0), "the end" if self.end == inf else f"{self.end:g} s"
        return name_of(self.source) + (f", {start:g} s to {end}" if self.is_excerpt else "")


def name_of(source: Path | int) -> str:
    return f"camera {source}" if isinstance(source, int) else printable(source)


def _is_header(cells: list[str]) -> bool:
    return "file" in map(fold, cells)


def _tables(path: Path) -> Iterator[Table]:
    # Spaces come last, as a title such as "My file list" would otherwise pass for the header.
    for separators in ",;\t|", " ":
        with suppress(NoLandmarks):
            yield from find_tables(path, _is_header, separators)
            return


def is_sheet(path: Path) -> bool:
    """Whether this is a table of the user's with a `file` column and no landmarks."""
    with suppress(ValueError, OSError):  # it says why when it is read
        if kind_of(path) in (Kind.TABLE, Kind.WORKBOOK) and not is_own_output(path) and not holds_landmarks(path):
            return next(_tables(path), None) is not None
    return False


def read_sheet(path: Path) -> list[Recording]:
    """Its rows. Files are looked for beside the sheet. One faulty row refuses all, before any time is spent."""
    recordings = []
    for table in _tables(path):
        names, file_at = own_names(table.header), [*map(fold, table.header)].index("file")
        for rows in table.chunks(range(len(names)), needed=file_at):
            for fault, *cells in zip(rows.fault, *map(text_of, rows.cells.values())):
                if any(cells) and cells != table.header:
                    row = {name: cell for name, cell, heading in zip(names, cells, table.header) if heading}
                    recordings.append(_recording(row, path.parent, fault))
    if not recordings:
        raise ValueError("this sheet lists no files; add a row for each recording.")
    return recordings


def _recording(row: dict[str, str], folder: Path, fault: str) -> Recording:
    given = {fold(name): cell for name, cell in row.items() if cell.lower() not in NOT_AVAILABLE}
    which = f"the row {', '.join(row.values())[:80]!r}"
    if fault:
        raise ValueError(f"{which} does not match the header; put quotation marks around a cell that holds a comma.")
    if "file" not in given:
        raise ValueError(f"{which} names no file; fill it in, or delete the row.")
    try:
        start, end = (
            float(given.get(name, usual).replace(",", ".")) for name, usual in (("start", "-inf"), ("end", "inf"))
        )
    except ValueError:
        raise ValueError(f"{which} has a start or end that is no number; give seconds, such as 90.5.") from None
    if not start < end:
        raise ValueError(f"{which} does not end after it starts; give both in seconds from the file's beginning.")
    file = folder / as_path(given["file"].replace("\\", "/"))  # a sheet from Windows works elsewhere too
    return Recording(file, tuple(row.items()), start, end, given.get("face_id", "").removesuffix(".0"))
