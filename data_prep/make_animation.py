"""Draw the README's animation: `python data_prep/make_animation.py docs/turning.gif`."""

import sys

import numpy as np
from matplotlib.animation import PillowWriter

import poseinv
from poseinv.data import load_head
from poseinv.data.render import Studio, render
from poseinv.plots.shapes import outline
from poseinv.plots.style import BLUE, RED, panels, title

if __name__ == "__main__":
    head, model = load_head(), poseinv.default_model()
    vertices = head.vertices(np.random.default_rng(1000).standard_normal(len(head.identity)), head.prototype("happy"))
    figure, (picture, before, after) = panels(3, size=(2.2, 2.4))
    figure.set_layout_engine(None)
    figure.subplots_adjust(0.01, 0.02, 0.99, 0.9, 0.05)
    writer = PillowWriter(fps=12)
    with writer.saving(figure, sys.argv[1], dpi=90):
        for phase in np.linspace(0, 2 * np.pi, 36, endpoint=False):
            pose = 40 * np.sin(phase), 15 * np.sin(2 * phase)
            seen = poseinv.view(vertices[None, head.landmarks[17:]], pose)
            frontal = model.normalizer_.predict(seen)
            names = "a synthetic head", "what the camera sees", f"normalised: {model.label(frontal)[0]}"
            for axis, name in zip((picture, before, after), names):
                axis.clear()
                axis.set_axis_off()
                title(axis, name)
            picture.imshow(render(vertices, pose, Studio((230, 250), 0.85))[0])
            for axis, face, colour in (before, seen, BLUE), (after, frontal, RED):
                axis.plot(*outline(face[0], "inner51"), color=colour)
                axis.set(xlim=(-75, 75), ylim=(-80, 83), aspect="equal")
            writer.grab_frame()
