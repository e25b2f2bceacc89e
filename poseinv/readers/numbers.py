"""Cells of text as numbers, with a decimal point or comma, and with or without thousands separators."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

NOT_AVAILABLE = ("", "na", "n/a", "nan", "#n/a", "null", "<na>")  # how programs write an empty cell
_NO_NUMBER = pa.array([*NOT_AVAILABLE, "none", "-", ".", "-nan", "-nan(ind)", "inf", "-inf"])
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$"
_SPACES = "' \xa0\u202f"  # that group thousands


def decimal_mark(cells: Sequence[str]) -> str | None:
    """Whether a sample of coordinates writes decimals with "." or ","; None if it shows neither."""
    sample = [cell.strip().lstrip("+-") for cell in cells]
    marked = [cell for cell in sample if re.fullmatch(rf"[\d.,{_SPACES}]*[.,]\d+([eE][+-]?\d+)?", cell)]
    if not marked:
        return None
    last = [re.findall("[.,]", cell)[-1] for cell in marked]
    plain = [mark for mark, cell in zip(last, marked) if not re.fullmatch(r"[1-9]\d?[.,]\d{3}", cell)]
    if plain:
        return max(".,", key=plain.count)
    # Every mark could be a thousands separator. Beside many whole numbers in the hundreds, it is one.
    grouped = sum(bool(re.fullmatch(r"\d{3}", cell)) for cell in sample) > 0.02 * len(sample)
    return {".": ",", ",": "."}[last[0]] if grouped else last[0]


class NumberParser:
    """Parses the chunks of one file, with the decimal mark of the first chunk that shows one."""

    def __init__(self) -> None:
        self._decimal: str | None = None

    def coordinates(self, columns: Sequence[pa.Array]) -> tuple[np.ndarray, np.ndarray]:
        """Numbers (n, m), NaN where a cell holds none, and which cells (n, m) hold text instead."""
        cells = pc.ascii_trim_whitespace(pa.concat_arrays(columns))
        self._decimal = self._decimal or _mark_of(cells)
        numbers, is_text = _parse(cells, self._decimal)
        return numbers.reshape(len(columns), -1).T, is_text.reshape(len(columns), -1).T

    def column(self, cells: pa.Array) -> np.ndarray:
        """Another column's numbers. Whole pixels show no decimal mark, so the column may have to show its own."""
        cells = pc.ascii_trim_whitespace(cells)
        return _parse(cells, self._decimal or _mark_of(cells))[0]


def _mark_of(cells: pa.Array) -> str | None:
    filled = cells.filter(pc.not_equal(cells, ""))
    return decimal_mark(filled[:: len(filled) // 2000 + 1].to_pylist())


def _parse(cells: pa.Array, decimal: str | None) -> tuple[np.ndarray, np.ndarray]:
    if decimal != ",":
        with suppress(pa.ArrowInvalid):  # nearly every file ends here
            return _to_floats(cells, pc.not_equal(cells, "")), np.zeros(len(cells), bool)
    cells = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(cells, "NFKC")))  # also full-width digits
    cells = pc.replace_substring(cells, "\u2212", "-")
    group = f"[{'.' if decimal == ',' else ','}{_SPACES}]"
    is_grouped = pc.match_substring_regex(cells, rf"^[+-]?[1-9]\d{{0,2}}({group}\d{{3}})+([.,]\d*)?$")
    if is_grouped.true_count:
        cells = pc.if_else(is_grouped, pc.replace_substring_regex(cells, group, ""), cells)
    if decimal == ",":
        cells = pc.replace_substring(cells, ",", ".")
    is_number = pc.match_substring_regex(cells, _NUMBER)
    is_text = pc.invert(pc.or_(is_number, pc.is_in(cells, _NO_NUMBER)))
    return _to_floats(cells, is_number), is_text.to_numpy(zero_copy_only=False)


def _to_floats(cells: pa.Array, is_number: pa.Array) -> np.ndarray:
    return pc.if_else(is_number, cells, None).cast(pa.float64()).to_numpy(zero_copy_only=False)
