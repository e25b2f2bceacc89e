"""The extended Cohn-Kanade set. Written from its README and public descriptions; not tried on real files."""

from itertools import groupby
from pathlib import Path

import numpy as np

from ..landmarks import Faces
from .common import make_faces

_CODES = ("neutral", "angry", "contempt", "disgust", "fear", "happy", "sad", "surprise")


def read_ckplus(paths: list[Path]) -> Faces:
    """2D faces labelled with subject, sequence, expression and intensity.

    A sequence's first frame is neutral (intensity 0), and its last three have its label (intensity 4).
    Other frames, and sequences with no label file, have the expression "".
    """
    points, rows = [], []
    for folder, group in groupby(paths, key=lambda path: path.parent):
        frames = list(group)
        labelled = sorted(
            Path(folder.resolve().parents[2], "Emotion", *folder.resolve().parts[-2:]).glob("*_emotion.txt")
        )
        label = _CODES[round(float(labelled[0].read_text()))] if labelled else ""
        for at, path in enumerate(frames):
            points.append(np.loadtxt(path))
            if points[-1].shape != (68, 2):
                raise ValueError(f"{path.name} is not 68 lines of 'x y'; copy it again from the data set.")
            subject, sequence, frame = path.name.split("_")[:3]
            posed = ("neutral", 0) if at == 0 else (label, 4) if label and at >= len(frames) - 3 else ("", -1)
            rows.append((int(frame), subject, sequence, *posed))
    numbers, *columns = zip(*rows)
    own = dict(zip(["subject", "sequence", "expression", "intensity"], columns))
    return make_faces(np.array(points), False, own, source=paths[0].parents[2], frame=numbers)
