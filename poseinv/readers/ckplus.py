"""The extended Cohn-Kanade set. Written from its README and public descriptions; not tried on real files."""

import re
import warnings
from itertools import groupby
from pathlib import Path

import numpy as np

from ..errors import damaged
from ..landmarks import Faces
from .common import make_faces
from .folders import walk

_LABEL_FILE = re.compile(r"(S\d+)_(\d+)_\d+_emotion\.txt", re.IGNORECASE)
_LEVELS_UP = 5  # from a landmark file to the top of the set, as in Landmarks/Landmarks/S005/001/
_CODES = dict(enumerate(["neutral", "angry", "contempt", "disgust", "fear", "happy", "sad", "surprise"]))


def read_ckplus(paths: list[Path]) -> Faces:
    """2D faces labelled with subject, sequence, expression and intensity.

    A sequence's first frame is neutral (intensity 0), and its last three have its label (intensity 4).
    Other frames, and sequences with no label file, have the expression "".
    """
    points, rows, labels = [], [], _find_labels(paths)
    if not labels:
        warnings.warn("CK+'s labels were not found; put its Emotion folder beside its Landmarks folder.", stacklevel=3)
    for sequence_name, group in groupby(paths, key=_sequence_of):
        frames, label = list(group), labels.get(sequence_name, "")
        for at, path in enumerate(frames):
            with damaged(f"{path.name} is damaged; copy it again from the data set."):
                points.append(np.loadtxt(path))
            if points[-1].shape != (68, 2):
                raise ValueError(f"{path.name} is not 68 lines of 'x y'; copy it again from the data set.")
            subject, sequence, frame = path.name.split("_")[:3]
            posed = ("neutral", 0) if at == 0 else (label, 4) if label and at >= len(frames) - 3 else ("", -1)
            rows.append((int(frame), subject, sequence, *posed))
    numbers, *columns = zip(*rows)
    own = dict(zip(["subject", "sequence", "expression", "intensity"], columns))
    return make_faces(np.array(points), False, own, source=paths[0].absolute().parent.parent.parent, frame=numbers)


def _sequence_of(path: Path) -> tuple[str, ...]:
    return tuple(path.name.upper().split("_")[:2])


def _find_labels(paths: list[Path]) -> dict[tuple[str, ...], str]:
    """Each sequence's expression. Archives unpack in many ways, so the nearest Emotion folder is searched whole."""
    for parent in paths[0].resolve().parents[:_LEVELS_UP]:
        folders = [folder for folder in parent.iterdir() if "emotion" in folder.name.lower() and folder.is_dir()]
        if files := [file for folder in folders for file in walk(folder) if _LABEL_FILE.fullmatch(file.name)]:
            return {_sequence_of(file): _read_label(file) for file in files}
    return {}


def _read_label(path: Path) -> str:
    with damaged(f"{path.name} is not a number from 0 to 7; copy it again from the data set."):
        return _CODES[int(float(path.read_text()))]
