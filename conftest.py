"""Under nbval, a claim that does not hold fails its cell, and the code of each folded answer is run too."""

import os

from nbformat.v4 import new_code_cell
from nbval.plugin import IPyNbCell

from poseinv.course.checks import STRICT
from tests.notebooks import answers_after

pytest_plugins = ["pytester"]


def pytest_collection_modifyitems(items):
    with_answers = []
    for item in items:
        with_answers.append(item)
        if isinstance(item, IPyNbCell):
            os.environ[STRICT] = "1"  # the kernels inherit it
            for number, code in enumerate(answers_after(item.parent.nb, item.cell), 1):
                settings = {"cell_num": item.cell_num, "cell": new_code_cell(code), "options": item.options}
                with_answers.append(IPyNbCell.from_parent(item.parent, name=f"{item.name} answer {number}", **settings))
    items[:] = with_answers
