"""BU-3DFE's 83 points, resampled to the iBUG 68. Written from public descriptions; not tried on real files."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from ..landmarks import EYE_DISTANCE, Faces

_EXPRESSIONS = {
    "NE": "neutral",
    "AN": "angry",
    "DI": "disgust",
    "FE": "fear",
    "HA": "happy",
    "SA": "sad",
    "SU": "surprise",
}
_NAME = re.compile(rf"([FM]\d+)_({'|'.join(_EXPRESSIONS)})(\d\d)\w*\.bnd", re.IGNORECASE)


def read_bu3dfe(paths: list[Path]) -> Faces:
    """3D faces in mm, labelled with subject, expression and intensity."""
    points, rows = [], []
    for path in paths:
        name, scan = _NAME.fullmatch(path.name), np.loadtxt(path, ndmin=2)
        if not name or scan.shape != (83, 4):
            raise ValueError(
                f"{path.name} is not 83 lines of 'index x y z' named like F0012_AN01WH_F3D.bnd; remove it."
            )
        points.append(_to_ibug(_orient(scan[:, 1:])))
        rows.append((name[1].upper(), _EXPRESSIONS[name[2].upper()], int(name[3])))
    faces = np.array(points)
    faces -= faces[:, 17:].mean(axis=1, keepdims=True)
    faces *= EYE_DISTANCE / np.linalg.norm(faces[:, 45] - faces[:, 36], axis=1).mean()
    return Faces(faces, pd.DataFrame(rows, columns=["subject", "expression", "intensity"]))


def _orient(scan: np.ndarray) -> np.ndarray:
    """The files' axes are undocumented: up is from mouth to eyes, and forward from the jaw's ends to the nose."""

    def nearest_axis(direction: np.ndarray) -> np.ndarray:
        return np.sign(direction) * (np.arange(3) == np.abs(direction).argmax())

    up = nearest_axis(scan[:16].mean(axis=0) - scan[48:68].mean(axis=0))
    forward = nearest_axis((scan[36:48].mean(axis=0) - scan[[68, 82]].mean(axis=0)) * (up == 0))
    return scan @ np.array([np.cross(up, forward), up, forward]).T


def _resample(line: np.ndarray, n: int) -> np.ndarray:
    """`n` points along `line`, from image left to right, evenly spaced in its own numbering."""
    line = line if line[0, 0] < line[-1, 0] else line[::-1]
    return np.column_stack([np.interp(np.linspace(0, len(line) - 1, n), range(len(line)), axis) for axis in line.T])


def _arcs(loop: np.ndarray, n: int) -> list[np.ndarray]:
    """The upper and lower sides of a closed outline, each as `n` points from corner to corner."""
    loop = np.roll(loop, -loop[:, 0].argmin(), axis=0)
    right = loop[:, 0].argmax()
    sides = _resample(loop[: right + 1], n), _resample(np.vstack([loop[right:], loop[:1]]), n)
    return sorted(sides, key=lambda side: -side[:, 1].mean())


def _clockwise(loop: np.ndarray, n: int) -> np.ndarray:
    upper, lower = _arcs(loop, n // 2 + 1)
    return np.vstack([upper, lower[-2:0:-1]])


def _to_ibug(scan: np.ndarray) -> np.ndarray:
    eyes, brows = (sorted(np.split(both, 2), key=lambda part: part[:, 0].mean()) for both in (scan[:16], scan[16:36]))
    base = _resample(scan[39:45], 5)
    bridge = np.linspace(scan[[36, 47]].mean(axis=0), base[2], 5)[:4]  # not in the files, so inferred
    return np.vstack(
        [
            _resample(scan[68:], 17),
            *(np.mean(_arcs(brow, 5), axis=0) for brow in brows),
            bridge,
            base,
            *(_clockwise(eye, 6) for eye in eyes),
            _clockwise(scan[48:60], 12),
            _clockwise(scan[60:68], 8),
        ]
    )
