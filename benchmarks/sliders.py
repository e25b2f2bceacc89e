"""Slider to paint, in Chromium, for every explorer. With a folder, also a picture of each in both themes."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tests.lab import open_lab
from tests.notebooks import NOTEBOOKS

# From a key press on the slider to the first frame after plotly has redrawn.
_WATCH = """explorer => {
    let start;
    window.moves = [];
    explorer.addEventListener('keydown', () => start = performance.now(), true);
    explorer.querySelector('.js-plotly-plot').on('plotly_afterplot', () =>
        requestAnimationFrame(() => moves.push(performance.now() - start)));
    explorer.querySelector('.noUi-handle').focus();
}"""


def slider_times(pictures: Path | None = None) -> Iterator[tuple[str, float]]:
    """Each explorer's name and median seconds."""
    for path in NOTEBOOKS:
        if "import widgets" not in (text := path.read_text()) and ", widgets" not in text:
            continue
        with open_lab() as lab:
            for number, explorer in enumerate(lab.run(path.name).all(), 1):
                name = f"{path.stem} {number}"
                explorer.scroll_into_view_if_needed()
                if explorer.locator(".noUi-handle").count():
                    explorer.evaluate(_WATCH)
                    for move in range(24):
                        lab.page.keyboard.press(("PageDown", "PageUp")[move // 2 % 2])
                        lab.page.wait_for_timeout(300)
                    yield name, float(np.median(lab.page.evaluate("moves")[4:])) / 1000
                for theme in ("Dark", "Light") if pictures else ():
                    lab.command("apputils:change-theme", theme=f"JupyterLab {theme}")
                    lab.page.wait_for_timeout(2500)
                    explorer.screenshot(path=f"{pictures}/{name} {theme}.png")


if __name__ == "__main__":
    for name, seconds in slider_times(*map(Path, sys.argv[1:2])):
        print(f"{name}: {1000 * seconds:.0f} ms", flush=True)
