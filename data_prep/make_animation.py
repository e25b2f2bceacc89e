"""Film the tour's explorer in JupyterLab, for the README: `python -m data_prep.make_animation docs/explorer.gif`."""

import sys
from io import BytesIO

from PIL import Image

from tests.lab import open_lab

_MOVES = ["PageDown"] * 13 + ["PageUp"] * 16 + ["PageDown"] * 3  # of the pan slider: to one side, the other, and back

if __name__ == "__main__":
    with open_lab() as lab:
        explorer, frames = lab.run("00-tour.ipynb").first, []
        explorer.scroll_into_view_if_needed()
        lab.page.wait_for_timeout(5000)  # for the tour's own scrolling to end
        explorer.locator(".noUi-handle").first.focus()
        for key in _MOVES:
            lab.page.keyboard.press(key)
            lab.page.wait_for_timeout(300)
            frames.append(Image.open(BytesIO(explorer.screenshot())).convert("RGB"))
    palette = frames[0].quantize(255, kmeans=1)  # one for all, so that only what moves is stored
    first, *others = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(sys.argv[1], save_all=True, append_images=others, duration=150, loop=0)
