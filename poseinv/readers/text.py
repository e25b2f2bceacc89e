"""Delimited text as people save it: any usual separator, title rows, empty rows and decimal commas."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import numpy as np

CUT_OFF, RAGGED = "cut_off", "wrong_number_of_cells"
_MAX_TITLE_LINES, _MAX_LINE = 200, 2**20
_MISSING = {"", "na", "n/a", "nan", "#n/a", "null", "none", "-", ".", "<na>"}


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open UTF-8 text. Other encodings are refused: a guess could silently change people's names."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as text:
            yield text
    except UnicodeError as error:
        raise ValueError("it is not UTF-8 text; save it again as CSV UTF-8.") from error


class Table:
    """The rows under the first line whose cells satisfy `is_header`."""

    def __init__(self, text: TextIO, is_header: Callable[[list[str]], bool]) -> None:
        self._text, self._line, self._ended = text, 0, True
        for line in islice(self._lines(), _MAX_TITLE_LINES):
            for self.separator in ",;\t| ":
                with suppress(csv.Error):
                    cells = next(csv.reader([line.strip("\r\n ")], delimiter=self.separator, skipinitialspace=True))
                    self.header = [cell.strip() for cell in cells]
                    if is_header(self.header):
                        return
        raise ValueError(
            "it has no landmark columns (x_0, y_0, ... or landmark, x, y); export the 2D landmarks too "
            "(in OpenFace, with -2Dfp)."
        )

    def _lines(self) -> Iterator[str]:
        while line := self._text.readline(_MAX_LINE):
            if len(line) == _MAX_LINE:
                raise ValueError(
                    f"a line is over the limit of {_MAX_LINE} characters; check that it is a landmark table."
                )
            self._line, self._ended = self._line + 1, line[-1] in "\r\n"
            yield line

    def _records(self) -> Iterator[list[str]]:
        lines = self._lines()
        for line in lines:
            if '"' not in line:  # twice as fast as the csv module, on OpenFace's 714 columns
                yield line.split() if self.separator == " " else line.rstrip("\r\n").split(self.separator)
                continue
            first = self._line
            try:
                yield next(
                    csv.reader(chain([line], lines), delimiter=self.separator, skipinitialspace=True, strict=True)
                )
            except csv.Error as error:
                if self._ended or first != self._line:
                    raise ValueError(
                        f"line {first} has a stray quotation mark ({error}); remove or double it."
                    ) from error
                yield ["cut off inside quotes"]

    def rows(self, needed: int, keep_blank: bool) -> Iterator[tuple[list[str], str]]:
        """Each row, padded to the header's width, and its fault or "". A row must reach column `needed`.

        Repeats of the header are skipped, and so are rows of empty cells unless `keep_blank`.
        """
        width = len(self.header)
        for cells in self._records():
            if len(cells) == width and cells[needed].strip() not in ("", self.header[needed]):
                yield cells, ""
                continue
            stripped = [cell.strip() for cell in cells]
            comment = cells and cells[0].startswith("#") and not any(stripped[1:]) and len(cells) <= needed
            if stripped == self.header or comment or not (any(stripped) or (keep_blank and len(cells) == width)):
                continue
            if len(cells) < width and not self._ended:
                cells[-1], fault = "", CUT_OFF  # its last cell may be half a value
            else:
                fault = RAGGED if len(cells) <= needed or any(stripped[width:]) else ""
            yield (cells + [""] * width)[:width], fault


def decimal_mark(cells: Sequence[str]) -> str | None:
    """Whether a sample of coordinates writes decimals with "." or ","; None if it shows neither."""
    sample = [cell.strip().lstrip("+-") for cell in cells]
    marked = [cell for cell in sample if re.fullmatch(r"[\d.,' \xa0\u202f]*[.,]\d+([eE][+-]?\d+)?", cell)]
    if not marked:
        return None
    last = [re.findall("[.,]", cell)[-1] for cell in marked]
    plain = [mark for mark, cell in zip(last, marked) if not re.fullmatch(r"[1-9]\d?[.,]\d{3}", cell)]
    if plain:
        return max(".,", key=plain.count)
    # Every mark could be a thousands separator. Beside many whole numbers in the hundreds, it is one.
    grouped = sum(bool(re.fullmatch(r"\d{3}", cell)) for cell in sample) > 0.02 * len(sample)
    return {".": ",", ",": "."}[last[0]] if grouped else last[0]


def parse_numbers(rows: Sequence[Sequence[str]], decimal: str | None) -> tuple[np.ndarray, np.ndarray]:
    """Numbers (n, m), NaN where missing, and which rows (n,) hold a cell that is neither."""
    numbers, unreadable = np.empty((len(rows), len(rows[0]))), np.zeros(len(rows), bool)
    group = r"[.' \xa0\u202f]" if decimal == "," else r"[,' \xa0\u202f]"
    grouped = re.compile(rf"[+-]?[1-9]\d{{0,2}}({group}\d{{3}})+([.,]\d*)?")
    for at, row in enumerate(rows):
        with suppress(ValueError):
            numbers[at] = row if decimal != "," else "\n".join(row).replace(".", "!").replace(",", ".").split("\n")
            continue
        for column, cell in enumerate(row):
            cell = cell.strip().replace("\u2212", "-")
            cell = re.sub(group, "", cell) if grouped.fullmatch(cell) else cell
            try:
                numbers[at, column] = float(cell.replace(",", ".") if decimal == "," else cell)
            except ValueError:
                numbers[at, column] = np.nan
                unreadable[at] |= cell.lower() not in _MISSING
    return numbers, unreadable
