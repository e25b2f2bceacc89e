"""Slider to paint, in Chromium, for every explorer. With a folder, also a picture of each in both themes."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tests.lab import NOTEBOOKS, open_lab

# From a key press on the slider to the first frame after plotly has redrawn.
_ONE_MOVE = """async ([explorer, key]) => {
    const plot = explorer.querySelector('.js-plotly-plot'), handle = explorer.querySelector('.noUi-handle');
    const drawn = new Promise((done, fail) => { plot.once('plotly_afterplot', done); setTimeout(fail, 20000); });
    const start = performance.now();
    handle.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
    await drawn;
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""


def slider_times(pictures: Path | None = None) -> Iterator[tuple[str, float]]:
    """Each explorer's name and median seconds."""
    for path in sorted(NOTEBOOKS.glob("*.ipynb")):
        if "import widgets" not in (text := path.read_text()) and ", widgets" not in text:
            continue
        with open_lab() as lab:
            for number, explorer in enumerate(lab.run(path.name).all(), 1):
                name, times = f"{path.stem} {number}", []
                explorer.scroll_into_view_if_needed()
                for move in range(24 if explorer.locator(".noUi-handle").count() else 0):
                    time.sleep(0.15)
                    key = ("ArrowRight", "ArrowLeft")[move // 4 % 2]
                    times.append(lab.page.evaluate(_ONE_MOVE, [explorer.element_handle(), key]))
                if times:
                    yield name, float(np.median(times[4:])) / 1000
                for theme in ("Dark", "Light") if pictures else ():
                    lab.command("apputils:change-theme", theme=f"JupyterLab {theme}")
                    time.sleep(3)
                    explorer.screenshot(path=f"{pictures}/{name} {theme}.png")


if __name__ == "__main__":
    for name, seconds in slider_times(*map(Path, sys.argv[1:2])):
        print(f"{name}: {1000 * seconds:.0f} ms", flush=True)
