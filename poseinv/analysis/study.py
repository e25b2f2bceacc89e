"""`poseinv analyze` for a notebook: files to keep, and a view of each input."""

import os
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd

from ..files import PathLike, as_path, printable
from .inputs import Inputs, expand
from .results import NothingRead, Targets, write_results


@dataclass(frozen=True, repr=False)
class Study:
    """What `run_study` wrote to its `files`, and any `problems`. In a notebook, it shows each input and links."""

    files: list[Path]
    problems: list[str]
    _inputs: str = ""
    _text_columns: tuple[str, ...] = ()

    @property
    def table(self) -> pd.DataFrame:
        """A row for each face in each frame, as in table.csv."""
        return self._read("table.csv")

    @property
    def events(self) -> pd.DataFrame:
        """A row for each blink and smile, as in events.csv."""
        return self._read("events.csv")

    def _read(self, name: str) -> pd.DataFrame:
        """A sheet's cells stay text, so that participants 007 and 7 stay two people."""
        for file in self.files:
            if file.name == name:
                as_text = dict.fromkeys(self._text_columns, str)
                table = pd.read_csv(file, dtype=as_text, keep_default_na=False, na_values="")
                return table.copy()  # in one block, or pandas would warn at the first new column
        return pd.DataFrame()

    def __repr__(self) -> str:
        return "\n".join([*self.problems, *(f"Wrote {printable(file)}" for file in self.files)])

    def _repr_html_(self) -> str:
        from .report.page import styled  # matplotlib is slow to import

        if not self.files:
            return styled("".join(f'<p class="failed">{escape(problem)}</p>' for problem in self.problems))
        links = ", ".join(f'<a href="{quote(os.fsencode(file.as_posix()))}">{file.name}</a>' for file in self.files)
        return styled(f"{self._inputs}<p>To keep, in {escape(printable(self.files[0].parent))}: {links}</p>")


def run_study(inputs: Inputs, folder: PathLike, thumbnails: bool = False, **options: Any) -> Study:
    """Analyse `inputs`, and write table.csv, events.csv and report.html to `folder`, which git will ignore.

    The `options` are those of `analyze`; with `smooth`, there are no events. Input that cannot be read raises
    nothing: the result says what was wrong, in its `problems`.
    """
    place = as_path(folder)
    events = None if options.get("smooth", 1) > 1 else place / "events.csv"
    targets, is_new = Targets(place / "table.csv", events, place / "report.html"), not place.exists()
    try:
        written = write_results(expand(inputs), targets, thumbnails, options.pop("progress", False), **options)
    except (ValueError, OSError, ImportError, MemoryError) as error:
        if is_new and place.is_dir():
            place.rmdir()
        return Study([], error.messages if isinstance(error, NothingRead) else [str(error)])
    if is_new:
        (place / ".gitignore").write_text("*\n", encoding="utf-8")
    own = [name for name, is_numbers in written.analysis.own_columns().items() if not is_numbers]
    problems = list(map(str, written.analysis.failures))
    return Study(list(filter(None, targets)), problems, written.inputs, tuple(set(own) - {"start", "end"}))
