"""BU-3DFE's 83 points, resampled to the iBUG 68. Written from public descriptions; not tried on real files."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from ..data import load_head
from ..errors import damaged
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

# Rows of a .bnd file.
_EYES, _BROWS, _NOSE, _NOSTRILS = slice(0, 16), slice(16, 36), slice(36, 48), slice(39, 45)
_OUTER_LIPS, _INNER_LIPS, _OUTLINE = slice(48, 60), slice(60, 68), slice(68, 83)
_BRIDGE_SIDES = [36, 37, 46, 47]
# iBUG points.
_MEASURED_FEATURES = [*range(17, 27), *range(31, 68)]
_EYE_CORNERS, _INNER_EYE_CORNERS, _NOSE_BASE = [36, 39, 42, 45], [39, 42], 33


def read_bu3dfe(paths: list[Path]) -> Faces:
    """3D faces in mm, each turned to the front, labelled with subject, expression and intensity."""
    scans, rows = [], []
    for path in paths:
        with damaged(f"{path.name} is not 83 lines of 'index x y z' named like F0012_AN01WH_F3D.bnd; remove it."):
            name, scan = _NAME.fullmatch(path.name), np.loadtxt(path, ndmin=2)
            if not name or scan.shape != (83, 4) or not np.isfinite(scan).all():
                raise ValueError
            scans.append(_face_the_front(scan[:, 1:]))
        rows.append((name[1].upper(), _EXPRESSIONS[name[2].upper()], int(name[3])))
    neutral = {subject: scan for (subject, expression, _), scan in zip(rows, scans) if expression == "neutral"}
    for at, (subject, _, _) in enumerate(rows):
        # An open mouth or raised brows would pass for a tilt, so an expression is set by what it does not move.
        if subject in neutral:
            scans[at] = _best_turn(_steady_points(scans[at]), _steady_points(neutral[subject])).apply(scans[at])
    faces = np.array([_to_ibug(scan) for scan in scans])
    faces -= faces[:, 17:].mean(axis=1, keepdims=True)
    faces *= EYE_DISTANCE / np.linalg.norm(faces[:, 45] - faces[:, 36], axis=1).mean()
    return Faces(faces, pd.DataFrame(rows, columns=["subject", "expression", "intensity"]))


def _average_face() -> np.ndarray:
    head = load_head()
    return head.mean[head.landmarks]


def _best_turn(points: np.ndarray, target: np.ndarray) -> Rotation:
    """The rotation that lays `points` over `target` by least squares (Kabsch 1976)."""
    return Rotation.align_vectors(target - target.mean(axis=0), points - points.mean(axis=0))[0]


def _face_the_front(scan: np.ndarray) -> np.ndarray:
    """Turn a scan, whose axes are undocumented and whose head was not held straight, onto the average face."""
    up = scan[_EYES].mean(axis=0) - scan[_OUTER_LIPS].mean(axis=0)
    forward = scan[_NOSE].mean(axis=0) - scan[_OUTLINE][[0, -1]].mean(axis=0)
    roughly = Rotation.align_vectors([[0, 1, 0], [0, 0, 1]], [up, forward], weights=[np.inf, 1])[0].apply(scan)
    return _best_turn(_to_ibug(roughly)[_MEASURED_FEATURES], _average_face()[_MEASURED_FEATURES]).apply(roughly)


def _steady_points(scan: np.ndarray) -> np.ndarray:
    return np.vstack([_to_ibug(scan)[[*_EYE_CORNERS, _NOSE_BASE]], scan[_BRIDGE_SIDES], scan[_OUTLINE][[0, 1, -2, -1]]])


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


def _jaw(outline: np.ndarray, eye_level: float) -> np.ndarray:
    """iBUG's jaw ends level with the eyes, where the files' outline goes on up to the temples."""
    outline, chin = _resample(outline, len(outline)), len(outline) // 2
    sides = []
    for side in outline[chin::-1], outline[chin:]:
        along = np.r_[0, np.linalg.norm(np.diff(side, axis=0), axis=1).cumsum()]
        end = np.interp(eye_level, np.maximum.accumulate(side[:, 1]), along)
        sides.append(np.column_stack([np.interp(np.linspace(0, end, 9), along, axis) for axis in side.T]))
    return np.vstack([sides[0][:0:-1], sides[1]])


def _bridge(face: np.ndarray) -> np.ndarray:
    """Points 27 to 30 are not in the files. They are put as on the average face: from the eyes down to the base."""
    average = _average_face()
    scale = np.linalg.norm(face[45] - face[36]) / np.linalg.norm(average[45] - average[36])
    top = face[_INNER_EYE_CORNERS].mean(axis=0) + scale * (average[27] - average[_INNER_EYE_CORNERS].mean(axis=0))
    tip = face[_NOSE_BASE] + scale * (average[30] - average[_NOSE_BASE])
    return np.linspace(top, tip, 4)


def _to_ibug(scan: np.ndarray) -> np.ndarray:
    eyes, brows = (sorted(np.split(scan[both], 2), key=lambda part: part[:, 0].mean()) for both in (_EYES, _BROWS))
    face = np.empty((68, 3))
    face[17:27] = np.vstack([np.mean(_arcs(brow, 5), axis=0) for brow in brows])
    face[31:36] = _resample(scan[_NOSTRILS], 5)
    face[36:48] = np.vstack([_clockwise(eye, 6) for eye in eyes])
    face[48:60], face[60:68] = _clockwise(scan[_OUTER_LIPS], 12), _clockwise(scan[_INNER_LIPS], 8)
    face[:17], face[27:31] = _jaw(scan[_OUTLINE], face[_EYE_CORNERS, 1].mean()), _bridge(face)
    return face
