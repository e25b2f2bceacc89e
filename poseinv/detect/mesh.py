"""Fit MediaPipe's face mesh in a square of a picture."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..landmarks import MESH_TO_IBUG, to_complex, to_points
from .crop import brightened, crop
from .network import Network
from .protocol import MARGIN, Square

_MESH, _PRESENCE = "conv2d_21", "conv2d_31"
_INNER_LAYERS = "p_re_lu_6", "p_re_lu_9", "p_re_lu_12", "p_re_lu_15", "p_re_lu_17"
_IBUG = np.array(MESH_TO_IBUG)


class Fit(NamedTuple):
    """The network's answer for one square. It draws a whole face there, whatever it can see of one."""

    points: np.ndarray  # (68,) complex pixels
    presence: float  # the log odds that there is a face
    looked_in: Square
    square: Square  # the one that frames this face best
    layers: list[np.ndarray]  # activations (cells, cells, channels) inside the network


class Mesh:
    """The mesh network. An instance serves one thread."""

    def __init__(self, path: Path) -> None:
        self._network = Network(path, (_MESH, _PRESENCE, *_INNER_LAYERS))

    def fit(self, image: np.ndarray, square: Square) -> Fit:
        side = self._network.side
        mesh, presence, *layers = self._network(brightened(crop(image, square, side)))
        z = square.centre + square.edge * (to_complex(mesh.reshape(-1, 3)[:, :2]) / side - (0.5 + 0.5j))
        points = z[_IBUG]
        along_eyes = np.sign(points[45] - points[36])
        upright = to_points(z / along_eyes)
        low, high = upright.min(axis=0), upright.max(axis=0)
        framing = Square(complex(*(low + high) / 2) * along_eyes, MARGIN * (high - low).max() * along_eyes)
        return Fit(points, presence.item(), square, framing, layers)
