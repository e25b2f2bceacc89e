"""Export the notebooks, with their saved figures, as a static site.

python data_prep/export_course.py notebooks site
"""

import re
import sys
from pathlib import Path

import nbformat
from nbconvert import HTMLExporter

from poseinv.files import written_whole


def export(course: Path, site: Path) -> None:
    """One page for each notebook, with links between pages. The first is also the index."""
    exporter = HTMLExporter(exclude_input_prompt=True, exclude_output_prompt=True, require_js_url="", mermaid_js_url="")
    for at, path in enumerate(sorted(course.glob("*.ipynb"))):
        notebook = nbformat.read(path, as_version=4)
        notebook.cells = [cell for cell in notebook.cells if not cell.metadata.get("jupyter", {}).get("source_hidden")]
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = re.sub(r"\]\(([\w-]+)\.ipynb\)", r"](\1.html)", cell.source)
            for output in cell.get("outputs", []):
                if "image/png" in output.get("data", {}):
                    output.metadata["image/png"] = {"alt": "The figure that the code above draws"}
        title = notebook.cells[0].source.splitlines()[0].lstrip("# ")
        page, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": title}})
        for name in [path.stem, "index"] if at == 0 else [path.stem]:
            with written_whole(site / f"{name}.html") as draft:
                draft.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    export(*map(Path, sys.argv[1:3]))
