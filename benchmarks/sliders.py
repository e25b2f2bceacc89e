"""Slider to paint for every explorer, and the mirror's frame rate, in Chromium.

With a folder as its argument, this also saves a picture of each explorer in both themes.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from poseinv.data.render import Studio
from poseinv.video.clips import make_clip
from tests.lab import open_lab
from tests.notebooks import NOTEBOOKS

# From a key press on the slider to the end of the first frame that shows the new scene.
_WATCH = """explorer => {
    let start;
    window.moves = [];
    const painted = () => requestAnimationFrame(() => setTimeout(() => moves.push(performance.now() - start)));
    explorer.addEventListener('keydown', () => start = performance.now(), true);
    new MutationObserver(painted).observe(explorer.querySelector('.poseinv-scene'), {childList: true, subtree: true});
    explorer.querySelector('.noUi-handle').focus();
}"""
# Scenes with a face in them, each second.
_COUNT = """explorer => new Promise(resolve => {
    let count = 0;
    const scene = explorer.querySelector('.poseinv-scene');
    new MutationObserver(() => count += !!scene.querySelector('[data-corners] path'))
        .observe(scene, {childList: true, subtree: true});
    setTimeout(() => resolve(count / 10), 10_000);
})"""


def slider_times(pictures: Path | None = None) -> Iterator[tuple[str, float]]:
    """Each explorer's name and median seconds. A mirror's camera gives 30 frames a second."""
    clip = make_clip(["happy"], n_frames=60, random_state=20)
    film = [image for image, _ in replace(clip, studio=Studio(size=(640, 480), zoom=1.5, supersample=1)).frames()]
    for path in (
        path for path in NOTEBOOKS if "widgets." in path.read_text(encoding="utf-8").replace("ipywidgets.", "")
    ):
        with open_lab(film) as lab:
            lab.page.context.grant_permissions(["camera"])
            for number, explorer in enumerate(lab.run(path.name).all(), 1):
                name = f"{path.stem} {number}"
                explorer.scroll_into_view_if_needed()
                if explorer.locator(".noUi-handle").count():
                    explorer.evaluate(_WATCH)
                    for move in range(24):
                        lab.page.keyboard.press(("PageUp", "PageDown")[move // 2 % 2])
                        lab.page.wait_for_timeout(150)
                    yield f"slider to paint, {name}", float(np.median(lab.page.evaluate("moves")[4:])) / 1000
                elif explorer.locator("canvas").count():
                    explorer.get_by_text("Start the camera").click()
                    explorer.locator("[data-corners] path").first.wait_for(state="attached")
                    yield f"a frame of the mirror, {name}", 1 / explorer.evaluate(_COUNT)
                for theme in ("Dark", "Light") if pictures else ():
                    lab.command("apputils:change-theme", theme=f"JupyterLab {theme}")
                    lab.page.wait_for_timeout(2000)
                    explorer.screenshot(path=f"{pictures}/{name} {theme}.png")
            if problems := lab.log() + lab.problems:
                raise RuntimeError(f"{path.name} has errors in the browser: {problems}")


if __name__ == "__main__":
    for name, seconds in slider_times(*map(Path, sys.argv[1:2])):
        print(f"{name}: {1000 * seconds:.0f} ms", flush=True)
