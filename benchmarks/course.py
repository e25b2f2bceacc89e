"""Each notebook with an empty cache, from the start of its kernel: to its first picture, and to its end."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

from poseinv.detect.weights import weight_files
from tests.notebooks import NOTEBOOKS


def notebook_times() -> Iterator[tuple[str, float, float]]:
    weights = {"POSEINV_WEIGHTS": str(weight_files()[0].parent)}  # fetching them is no part of a run
    for path in NOTEBOOKS:
        notebook = nbformat.read(path, as_version=4)
        with TemporaryDirectory() as folder:
            client = NotebookClient(notebook, store_widget_state=False, resources={"metadata": {"path": folder}})
            start = datetime.now(UTC)
            client.execute(env=os.environ | weights | {"POSEINV_CACHE": folder})
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        drawing = next(cell for cell in code if any("image/png" in each.get("data", {}) for each in cell.outputs))
        first, last = (
            datetime.fromisoformat(cell.metadata.execution["iopub.status.idle"]) for cell in (drawing, code[-1])
        )
        yield path.stem, (first - start).total_seconds(), (last - start).total_seconds()
