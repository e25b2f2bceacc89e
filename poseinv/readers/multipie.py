"""CMU Multi-PIE's landmark files. Written from public descriptions; not tried on real files."""

import re
from pathlib import Path

import numpy as np
import scipy

from ..errors import damaged
from ..landmarks import SCHEMES, Faces
from ..landmarks.status import OK
from .common import make_faces

_SCHEMES = {(68, 2): SCHEMES["ibug68"], (66, 2): SCHEMES["ibug66"]}
_NAME = re.compile(r"(\d+)_(\d+)_(\d+)_(\d{3})_\d+_lm\.mat", re.IGNORECASE)
_CAMERAS = dict(
    zip(["110", "120", "090", "080", "130", "140", "051", "050", "041", "190", "200", "010", "240"], range(-90, 91, 15))
)
_POSED = {(1, 2): "happy", (3, 2): "happy", (2, 2): "surprise", (2, 3): "squint", (3, 3): "disgust", (4, 3): "scream"}


def read_multipie(paths: list[Path]) -> Faces:
    """2D faces labelled with subject, expression, session, recording, pan and tilt."""
    points, rows, status = np.full((len(paths), 68, 2), np.nan), [], []
    for at, path in enumerate(paths):
        with damaged(f"{path.name} is damaged; copy it again from the data set."), path.open("rb") as file:
            name, found = _NAME.fullmatch(path.name), scipy.io.loadmat(file, variable_names=["pts"]).get("pts")
        if not name or found is None:
            raise ValueError(f"{path.name} is not named like 108_02_01_051_17_lm.mat with a variable pts; remove it.")
        session, recording = int(name[2]), int(name[3])
        rows.append(
            (name[1], _POSED.get((session, recording), "neutral"), session, recording, _CAMERAS.get(name[4], np.nan))
        )
        scheme = _SCHEMES.get(np.shape(found))
        status.append("not_68_points" if scheme is None else OK if name[4] in _CAMERAS else "overhead_camera")
        if scheme and status[-1] == OK:
            points[at, scheme.ibug] = found
    own = dict(zip(["subject", "expression", "session", "recording", "pan"], map(np.array, zip(*rows))))
    # Which way the cameras count is undocumented, so the nose settles it.
    if np.nansum(own["pan"] * (points[:, 30, 0] - points[:, [36, 45], 0].mean(axis=1))) < 0:
        own["pan"] = 0 - own["pan"]
    return make_faces(
        points, False, own | {"tilt": 0.0}, source=paths[0].parent, frame=np.arange(len(paths)), status=status
    )
