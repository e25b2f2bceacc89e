"""Find the landmark tables in a file, and read each by its layout."""

from collections.abc import Iterator
from pathlib import Path

from ..landmarks import Faces
from .cells import SEPARATORS, IsHeader, Table, TextTable, open_text, sheet_tables
from .columns import is_wide
from .common import Options
from .kinds import Kind, kind_of
from .long_table import is_long, read_long
from .wide_table import read_wide


def _is_header(cells: list[str]) -> bool:
    return is_wide(cells) or is_long(cells)


def find_tables(path: Path, is_header: IsHeader = _is_header, separators: str = SEPARATORS) -> Iterator[Table]:
    """The table in a text file, or those in a workbook. Raises `NoLandmarks` if there is none."""
    if kind_of(path) is Kind.WORKBOOK:
        yield from sheet_tables(path, is_header)
    else:
        with open_text(path) as text:
            yield TextTable(text, is_header, separators)


def holds_landmarks(path: Path) -> bool:
    """Whether a file has a table with landmark columns."""
    try:
        return next(find_tables(path)) is not None
    except ValueError:
        return False


def read_tables(path: Path, options: Options) -> Iterator[Faces]:
    """The faces in a table or a workbook, a chunk at a time."""
    for table in find_tables(path):
        source = f"{path} [{table.sheet}]" if table.sheet else str(path)
        yield from (read_wide if is_wide(table.header) else read_long)(table, source, options)
