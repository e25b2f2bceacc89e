"""A table as cells of text, from a workbook or from delimited text, whatever its separator and title rows."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from io import BytesIO, TextIOWrapper
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, Protocol, TextIO
from zipfile import ZipFile

import chardet
import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv
from python_calamine import CalamineSheet, CalamineWorkbook

from ..errors import NoLandmarks, damaged
from ..landmarks.status import CUT_OFF, WRONG_NUMBER_OF_CELLS
from .common import CHUNK
from .kinds import unknown_kind

SEPARATORS = ",;\t| "
_MAX_TITLE_LINES, _MAX_LINE, _MAX_WORKBOOK = 200, 2**20, 2**31
_FIRST_ROWS = 200  # that show how the rows are laid out
_BLOCK, _PIECES = 2**24, 256  # characters that are parsed at once, and the pieces that they are read in
_MAX_CELLS = 1000 * CHUNK  # in a chunk that is parsed row by row
_FEWEST_COORDINATES = 20  # of a face; a row with as many cells is data, however it starts
_SAMPLE = 2**16  # bytes that the encoding is told from
_ACCENTED_CELL = re.compile(rb"(?:^|[,;\t\r\n])([^,;\t\r\n\x80-\xff]*+[\x80-\xff][^,;\t\r\n]*)")

IsHeader = Callable[[list[str]], bool]


class Rows(NamedTuple):
    """Some rows: a column of text `cells` for each position asked for, and each row's `fault` or ""."""

    cells: dict[int, pa.Array]
    fault: np.ndarray


class Table(Protocol):
    """A `header` and the rows under it. `sheet` is its name, where a workbook has several."""

    header: list[str]
    sheet: str

    def chunks(self, columns: Sequence[int], needed: int) -> Iterator[Rows]:
        """The `columns` at these positions, in order. A row that does not reach column `needed` is damaged."""


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open text in UTF-8, UTF-16 or a Windows code page."""
    encoding = _encoding(path.absolute(), (about := path.stat()).st_size, about.st_mtime_ns)
    if encoding is None:
        raise unknown_kind()
    try:
        with path.open(encoding=encoding, newline="") as text:
            yield text
    except UnicodeError as error:
        raise ValueError("its text is damaged, or in several encodings; save it again as CSV UTF-8.") from error


@lru_cache(1024)
def _encoding(path: Path, size: int, modified: int) -> str | None:
    """It takes a look through the whole file, which is opened once to see if it is a sheet, and again to read it."""
    found = chardet.detect(_accented_cells(path), encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    return found["encoding"]


def _accented_cells(path: Path) -> bytes:
    """The cells that are not plain ASCII. Among thousands of digits, a few names would count for nothing."""
    sample = b""
    with path.open("rb") as file:
        while len(sample) < _SAMPLE and (block := file.read(_SAMPLE) + file.readline(_MAX_LINE)):
            if not block.isascii():
                sample += b" ".join(_ACCENTED_CELL.findall(block)) + b" "
    return sample


class TextTable:
    """The rows under the first line whose cells satisfy `is_header`."""

    sheet = ""

    def __init__(self, text: TextIO, is_header: IsHeader, separators: str) -> None:
        self._text, self._lines, self._line_number = text, _lines(text), 0
        self._find_header(is_header, separators)
        self._has_backslashes = self._separator.isspace()
        self._first_lines = list(islice(self._lines, _FIRST_ROWS))
        self._match_rows([line for line in self._requoted(self._first_lines) if line.strip()])

    def _requoted(self, lines: Iterable[str]) -> Iterator[str]:
        """R's write.table has a backslash before a quotation mark in a cell, where all others double the mark."""
        return (line.replace('\\"', '""') if self._has_backslashes else line for line in lines)

    def _find_header(self, is_header: IsHeader, separators: str) -> None:
        for line in islice(self._lines, _MAX_TITLE_LINES):
            self._line_number += 1
            if "\0" in line:
                raise unknown_kind()
            for separator in separators:
                cells = _split(line.lstrip("#% "), separator)  # numpy.savetxt starts it with #
                if is_header(cells):
                    self.header, self._separator = cells, separator
                    return
        raise no_landmarks()

    def _match_rows(self, lines: list[str]) -> None:
        """Allow for the two programs whose header is not laid out like their rows."""
        if len(self.header) == 1:  # nothing is separated, so a comma is part of a cell
            self._separator = "\t"
        elif lines and not any(self._separator in line for line in lines):  # numpy's rows have spaces by default
            self._separator = max(SEPARATORS, key=lines[0].count)
        if self._has_row_names(lines):
            self.header = ["", *self.header]

    def _has_row_names(self, lines: list[str]) -> bool:
        """R's write.table gives its row names no heading, so rows have a cell too many, and differ in the first."""
        longer = [row for line in lines if len(row := _split(line, self._separator)) == len(self.header) + 1]
        if 2 * len({row[0] for row in longer}) <= len(lines):
            return False
        # A tracker's table whose header has lost a name looks the same, as its frame numbers differ too.
        if self.header[0].lower() == "frame" and self._separator == "," and '"' not in lines[0]:
            return False
        if any(row[-1] for row in longer):
            return True
        # The extra cell may only be a separator at the end of each row. But R quotes row numbers, and no others.
        return bool(re.match(r'"\d+"', lines[0])) and lines[0].count('"') < len(self.header)

    def chunks(self, columns: Sequence[int], needed: int) -> Iterator[Rows]:
        while block := self._next_block():
            if rows := self._parse_plain(block, columns):
                yield rows
                continue
            waiting = _lines(TextIOWrapper(BytesIO(block), "utf-8", newline=""))
            while lines := list(islice(waiting, _MAX_CELLS // len(self.header) + 1)):
                yield self._parse_by_row(lines, chain(waiting, self._lines), columns, needed)

    def _next_block(self) -> bytes:
        """Whole lines, as UTF-8. They are read in pieces, as a large string is slow to make and to copy."""
        pieces, self._first_lines = [line.encode() for line in self._first_lines], []
        for _ in range(_PIECES):
            pieces.append(self._text.read(_BLOCK // _PIECES).encode())
            if not pieces[-1]:
                break
        rest_of_line = next(self._lines, "").encode()
        return b"".join([*pieces, rest_of_line])

    def _parse_plain(self, block: bytes, columns: Sequence[int]) -> Rows | None:
        """Arrow is far faster than the csv module, but forgives stray quotes and loses a ragged row's place."""
        if b'"' in block:
            return None
        names = [str(at) for at in range(len(self.header))]
        wanted = {names[at]: pa.string() for at in columns}
        try:
            table = arrow_csv.read_csv(
                pa.py_buffer(block),
                arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=2 * _BLOCK),
                arrow_csv.ParseOptions(delimiter=self._separator),
                arrow_csv.ConvertOptions(include_columns=list(wanted), column_types=wanted),
            )
        except pa.ArrowInvalid:
            return None
        n_line_feeds = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        self._line_number += n_line_feeds or len(table)  # an old Mac's lines end without one
        return Rows({at: table[names[at]].combine_chunks() for at in columns}, np.full(len(table), "", object))

    def _parse_by_row(self, lines: list[str], later: Iterator[str], columns: Sequence[int], needed: int) -> Rows:
        width, rows, faults = len(self.header), [], []
        following = self._requoted(chain(lines, later))  # a quoted cell may run on past the last of `lines`
        if self._separator == " ":
            following = (re.sub(r" +(?=[\r\n]*$)", "", line) for line in following)
        reader = csv.reader(following, delimiter=self._separator, skipinitialspace=True, strict=True)
        while (start := reader.line_num) < len(lines):
            interrupted = start == len(lines) - 1 and lines[-1][-1] not in "\r\n"
            try:
                cells = next(reader)
            except csv.Error as error:
                if not interrupted:
                    line = self._line_number + start + 1
                    raise ValueError(f"line {line} has a stray quotation mark; remove or double it.") from error
                cells = ["", "cut off inside quotes"]
            if len(cells) < width and _is_remark(cells):
                continue
            if interrupted and len(cells) < width:
                cells[-1], fault = "", CUT_OFF  # its last cell may be half a value
            else:
                fault = WRONG_NUMBER_OF_CELLS if len(cells) <= needed or "".join(cells[width:]).strip() else ""
            rows.append(cells + [""] * (width - len(cells)))
            faults.append(fault)
        self._line_number += reader.line_num
        return _as_rows(rows, columns, faults)


def _lines(text: TextIO) -> Iterator[str]:
    while line := text.readline(_MAX_LINE):
        if len(line) == _MAX_LINE:
            raise NoLandmarks(f"a line is over the limit of {_MAX_LINE} characters; check that it is a landmark table.")
        yield line


def _split(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        cells = next(csv.reader([line.strip("\r\n ")], delimiter=separator, skipinitialspace=True), [])
        return [cell.strip() for cell in cells]
    return []


def _is_remark(cells: list[str]) -> bool:
    """Whether a short line is empty, a comment, a Markdown fence or DOS's end mark."""
    text = "".join(cells).strip()
    return not text or (len(cells) < _FEWEST_COORDINATES and text.startswith(("#", "```", "\x1a")))


def _as_rows(rows: list[list[str]], columns: Sequence[int], faults: list[str]) -> Rows:
    return Rows({at: pa.array([row[at] for row in rows], pa.string()) for at in columns}, np.array(faults, object))


class SheetTable:
    """The `rows` of a worksheet that stand under its `header`."""

    def __init__(self, header: list[str], rows: Iterable[list[str]], sheet: str) -> None:
        self.header, self._rows, self.sheet = header, iter(rows), sheet

    def chunks(self, columns: Sequence[int], needed: int) -> Iterator[Rows]:
        while rows := list(islice(self._rows, CHUNK)):
            yield _as_rows(rows, columns, [""] * len(rows))


def sheet_tables(path: Path, is_header: IsHeader) -> list[Table]:
    """A table for each worksheet with a row that satisfies `is_header`."""
    message = "the workbook is damaged, or has a password; open it in Excel, and save it again without one."
    with damaged(message), ZipFile(path) as archive:
        too_large = sum(member.file_size for member in archive.infolist()) > _MAX_WORKBOOK
        if not too_large and archive.testzip():
            raise ValueError(message)
    if too_large:
        raise ValueError(f"it unpacks to over {_MAX_WORKBOOK >> 30} GB, the limit for a workbook; save it as CSV.")
    with damaged(message), path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in book.sheet_names]
    tables: list[Table] = []
    for sheet in filter(lambda sheet: sheet.height, sheets):
        rows = _sheet_rows(sheet)
        if header := next(filter(is_header, islice(rows, _MAX_TITLE_LINES)), None):
            tables.append(SheetTable(header, rows, sheet.name))
    if not tables:
        raise no_landmarks()
    if len(tables) == 1:
        tables[0].sheet = ""
    return tables


def _sheet_rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    """The rows as text. A cell that is merged downward, as pandas writes an index, counts in each of its rows."""
    _, first_column = sheet.start or (0, 0)
    continued = defaultdict(list)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in range(top + 1, min(bottom, sheet.total_height) + 1):
            continued[row].append(left - first_column)
    above: list[str] = []
    for number, cells in enumerate(sheet.iter_rows()):
        texts = [_cell_text(cell) for cell in cells]
        for column in continued.get(number, []):
            if 0 <= column < len(above):
                texts[column] = above[column]
        yield (above := texts)


def _cell_text(cell: object) -> str:
    """A workbook keeps subject 7 as 7.0."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()


def no_landmarks() -> NoLandmarks:
    return NoLandmarks(
        "it has no landmark columns (x_0, y_0, ... or landmark, x, y); export the 2D landmarks too "
        "(in OpenFace, with -2Dfp). A list of recordings needs a column called file."
    )
