"""Refuse an output that would destroy something. After `-o *.jpg`, the shell names a photo as the output."""

from collections.abc import Iterable
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from ..errors import blame, damaged
from ..readers import holds_landmarks, is_own_output, is_sheet

TABLE, PAGE, VIDEO, MODEL = (".csv",), (".html", ".htm"), (".mp4", ".mov", ".m4v"), (".npz",)


def check_output(path: Path, suffixes: tuple[str, ...], inputs: Iterable[Path | int | None]) -> None:
    """Raise unless `path` ends in one of `suffixes`, and is neither an input nor the user's own data."""
    with blame(path):
        if path.suffix.lower() not in suffixes:
            raise ValueError(f"this output is written as {suffixes[0]}; give a name that ends so.")
        if not path.is_file():
            return
        if any(isinstance(source, Path) and source.exists() and path.samefile(source) for source in inputs):
            raise ValueError("it is one of the inputs; write the output under another name.")
        if path.stat().st_size and _is_users_data(path, suffixes):
            raise ValueError("it holds data that poseinv did not write; give another name, or delete it first.")


def _is_users_data(path: Path, suffixes: tuple[str, ...]) -> bool:
    if suffixes == TABLE:
        return not is_own_output(path) and (holds_landmarks(path) or is_sheet(path))
    if suffixes == MODEL and is_zipfile(path):
        with damaged("it is damaged; give another name, or delete it first."), ZipFile(path) as archive:
            return "model.json" not in archive.namelist()
    return suffixes == VIDEO and not is_own_output(path)
