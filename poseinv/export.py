"""Write the output table as CSV."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from .parallel import for_each

_FORMULA = r"^\s*[=+\-@]"
_NUMBER = r"^\s*[+-]?[\d.,]*([eE][+-]?\d+)?$"


def write_csv(tables: Iterable[pd.DataFrame], path: Path, threads: bool = False) -> None:
    """Write chunks with the same columns to one file. Arrow does this ten times as fast as pandas.

    With `threads`, a chunk becomes text while the next is being made.
    """
    jobs = ((table, at == 0) for at, table in enumerate(tables))
    with path.open("wb") as file, closing(for_each(_as_csv, jobs, threads, reach=2)) as texts:
        file.writelines(texts)


def _as_csv(table: pd.DataFrame, with_header: bool) -> pa.Buffer:
    arrow, text = pa.Table.from_pandas(table, preserve_index=False, nthreads=1), pa.BufferOutputStream()
    columns = [_tidy(name, column) for name, column in zip(arrow.column_names, arrow.columns)]
    names = _as_text(pa.array(arrow.column_names)).to_pylist()
    csv.write_csv(pa.table(columns, names), text, csv.WriteOptions(include_header=with_header))
    return text.getvalue()


def _tidy(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_floating(column.type):
        digits = 3 if name.startswith("frontal_") else 6
        return pa.array(column.to_numpy().round(digits), from_pandas=True)
    return column if pa.types.is_integer(column.type) else _as_text(column.cast(pa.string()))


def _as_text(cells: pa.Array) -> pa.Array:
    """Put an apostrophe before anything that a spreadsheet would run as a formula."""
    risky = pc.and_not(pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _NUMBER))
    return pc.if_else(risky, pc.binary_join_element_wise("'", cells, ""), cells)
