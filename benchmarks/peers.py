"""Other people's implementations of the same jobs, called as their documentation says."""

import subprocess
import venv
from pathlib import Path
from typing import Any

import numpy as np


class Frontaliser:
    """Vonikakis and Winkler's linear map (ICIP 2020), for one face (68, 2) with y up."""

    def __init__(self, data: Path) -> None:
        self._weights = np.load(data / "peers/vonikakis_weights.npy")

    def __call__(self, face: np.ndarray) -> np.ndarray:
        z = face @ [1, -1j]
        z = z - z.mean()
        z = z / z.std() / np.sign(z[42:48].mean() - z[36:42].mean())
        return (np.concatenate([z.real, z.imag, [1]]) @ self._weights).reshape(2, -1).T * [1, -1]


def gpy_model(X: np.ndarray, Y: np.ndarray, like: Any = None) -> Any:
    """GPy's regression with the kernel of equation 2, or with the kernel and noise of a model `like` it."""
    import GPy

    if like is not None:
        return GPy.models.GPRegression(X, Y, like.kern.copy(), noise_var=like.likelihood.variance[0])
    d = X.shape[1]
    kernel = GPy.kern.RBF(d, lengthscale=np.full(d, 30.0), ARD=True) + GPy.kern.Linear(d, 0.01) + GPy.kern.Bias(d)
    return GPy.models.GPRegression(X, Y, kernel)


def track_with_ecc(frames: list[np.ndarray], points: np.ndarray, reach: int = 12, search: int = 8) -> np.ndarray:
    """Follow each point with its own affine `cv2.findTransformECC`, on a crop around where it last was.

    Of reaches from 8 to 16, 12 gave it the least error.
    """
    import cv2

    first = cv2.cvtColor(frames[0], cv2.COLOR_RGB2GRAY)
    templates = [cv2.getRectSubPix(first, (2 * reach + 1,) * 2, tuple(point)) for point in points]
    linear, tracks = np.tile(np.eye(2), (len(points), 1, 1)), [points]
    stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 1e-3
    for frame in frames[1:]:
        grey, moved = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), tracks[-1].copy()
        for at, template in enumerate(templates):
            crop = cv2.getRectSubPix(grey, (2 * (reach + search) + 1,) * 2, tuple(moved[at]))
            warp = np.column_stack([linear[at], reach + search - linear[at] @ [reach, reach]]).astype(np.float32)
            try:
                found = cv2.findTransformECC(template, crop, warp, cv2.MOTION_AFFINE, stop)[1]
            except cv2.error:  # it did not converge, so the point stays
                continue
            linear[at], moved[at] = found[:, :2], moved[at] + found @ [reach, reach, 1] - reach - search
            moved[at] = moved[at].clip(0, np.subtract(grey.shape[::-1], 1))
        tracks.append(moved)
    return np.array(tracks)


# MediaPipe pins numpy below 2, so it runs as a program, in an environment of its own.
FACE_MESH = """
import sys, cv2, mediapipe
video = cv2.VideoCapture(sys.argv[1])
with mediapipe.solutions.face_mesh.FaceMesh(max_num_faces=4, refine_landmarks=True) as mesh:
    while (frame := video.read()[1]) is not None:
        mesh.process(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB))
"""


def mediapipe_python(folder: Path = Path("build/mediapipe")) -> str:
    builder = venv.EnvBuilder(with_pip=True)
    if not folder.exists():
        builder.create(folder)
    python = builder.ensure_directories(folder).env_exe
    subprocess.run([python, "-m", "pip", "install", "--quiet", "mediapipe==0.10.21"], check=True)
    return python
