"""Read the course's notebooks, and the code that is folded into their answers."""

import re
from itertools import takewhile
from pathlib import Path

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


def folded_code(cell):
    """The Python blocks within a markdown cell's <details>."""
    folded = re.findall(r"<details>.*?</details>", cell.source, re.DOTALL)
    return re.findall(r"```python\n(.*?)```", "".join(folded), re.DOTALL)


def answers_after(notebook, code_cell):
    """The folded code between `code_cell` and the next one."""
    later = notebook.cells[notebook.cells.index(code_cell) + 1 :]
    return [code for cell in takewhile(lambda cell: cell.cell_type != "code", later) for code in folded_code(cell)]
