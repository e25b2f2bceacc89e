"""Run notebooks and save them with their figures and stills, but with nothing that needs a live kernel.

python data_prep/refresh_notebooks.py notebooks/*.ipynb
"""

import os
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from poseinv.files import written_whole
from poseinv.widgets.explorer import WITH_FRAMES

_LIVE = "application/vnd.jupyter.widget-view+json"


def refresh(path: Path) -> None:
    os.environ[WITH_FRAMES] = "1"  # the kernel inherits it
    notebook = nbformat.read(path, as_version=4)
    resources = {"metadata": {"path": path.parent}}
    NotebookClient(notebook, store_widget_state=False, record_timing=False, resources=resources).execute()
    notebook.metadata = {name: notebook.metadata[name] for name in ("kernelspec", "language_info")}
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        if warnings := [output.text for output in cell.outputs if output.get("name") == "stderr"]:
            raise RuntimeError(f"{path} warns, and warnings name local paths: {warnings}")
        cell.outputs = [output for output in cell.outputs if _LIVE not in output.get("data", {})]
    with written_whole(path) as draft:
        nbformat.write(notebook, draft)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        refresh(Path(name))
