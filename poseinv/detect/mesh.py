"""Find faces in a picture and give their 68 points, with MediaPipe's two networks."""

import threading
from collections.abc import Sequence

import numpy as np
from PIL import Image
from scipy.special import expit

from ..errors import video_module
from ..landmarks import MESH_TO_IBUG, to_complex, to_points
from .network import Network
from .protocol import Detection, Square, tiles
from .weights import weight_files

_FINDER_SIDE, _MESH_SIDE = 128, 192  # the networks' input sizes
_MARGIN = 1.5  # the mesh network expects a square this many times the size of the face
_NEW_FACE = 5.0  # log odds that a new face needs; an ear can score 3
_EYE_CORNERS = MESH_TO_IBUG[36], MESH_TO_IBUG[45]
_ANCHORS = np.concatenate(
    [
        np.repeat(((np.arange(cells) + 0.5) + 1j * (np.arange(cells)[:, None] + 0.5)).ravel() / cells - (0.5 + 0.5j), n)
        for cells, n in ((16, 2), (8, 6))
    ]
)


class MeshDetector:
    """Faces in RGB pictures, all on this machine. One instance serves one thread."""

    def __init__(self) -> None:
        video_module("ai_edge_litert")  # before a download that would be of no use
        self._finder, self._mesh = map(Network, weight_files())

    def detect(
        self, image: np.ndarray, known: Sequence[Detection] = (), where: Sequence[Square] | None = None
    ) -> list[Detection]:
        """Every face that is not among the `known` ones, left to right: in the squares `where`, or in all `tiles`."""
        found: list[Detection] = []
        for tile in tiles(image) if where is None else where:
            found += self._search_tile(image, tile, [*known, *found])
        return sorted(found, key=lambda face: face.square.centre.real)

    def _search_tile(self, image: np.ndarray, tile: Square, known: list[Detection]) -> list[Detection]:
        boxes, scores = self._finder(_crop(image, tile, _FINDER_SIDE) / np.float32(127.5) - 1)
        likely = np.flatnonzero(scores > 0)
        likely = likely[np.argsort(-scores[likely])]
        boxes = to_complex(boxes.reshape(-1, 8, 2)[likely]) / _FINDER_SIDE  # centre, size, then keypoints
        centres, weights = _ANCHORS[likely] + boxes[:, 0], expit(scores[likely])
        found: list[Detection] = []
        while weights.any():
            best = weights.argmax()
            same = weights * (np.abs(centres - centres[best]) < 0.4 * abs(boxes[best, 1]))
            weights = weights - same
            centre, box = np.average(centres, weights=same), np.average(boxes, axis=0, weights=same)
            edge = _MARGIN * max(box[1].real, box[1].imag) * np.sign(box[3] - box[2])
            square = Square(tile.centre + tile.edge * centre, tile.edge * edge)
            if any(other.square.holds(square) for other in known + found):
                continue
            face = self.follow(image, square)
            face = face and self.follow(image, face.square, _NEW_FACE)  # its own square frames it better
            if face and not any(other.square.holds(face.square) for other in known + found):
                found.append(face)
        return found

    def follow(self, image: np.ndarray, square: Square, log_odds: float = 0.0) -> Detection | None:
        """The face in `square`, or None unless the network's `log_odds` of there being one are reached."""
        mesh, presence = self._mesh(_crop(image, square, _MESH_SIDE) / np.float32(255))
        if presence[0] < log_odds:
            return None
        z = square.centre + square.edge * (to_complex(mesh.reshape(-1, 3)[:, :2]) / _MESH_SIDE - (0.5 + 0.5j))
        direction = np.sign(z[_EYE_CORNERS[1]] - z[_EYE_CORNERS[0]])
        upright = to_points(z / direction)
        low, high = upright.min(axis=0), upright.max(axis=0)
        following = Square(complex(*(low + high) / 2) * direction, _MARGIN * (high - low).max() * direction)
        return Detection(to_points(z[MESH_TO_IBUG] - (0.5 + 0.5j)), following)


_BY_THREAD = threading.local()


def shared_detector() -> MeshDetector:
    """This thread's detector, so that a folder of photos loads the networks once."""
    if not hasattr(_BY_THREAD, "detector"):
        _BY_THREAD.detector = MeshDetector()
    return _BY_THREAD.detector


def _crop(image: np.ndarray, square: Square, side: int) -> np.ndarray:
    """The `square` of the picture, upright and `side` pixels across, and black where it reaches outside."""
    corners = to_points(square.centre + square.edge * np.array([-1 - 1j, 1 - 1j, -1 + 1j, 1 + 1j]) / 2)
    # Pillow copies what it is given, so it is given only the part that it will read.
    left, top = np.clip(corners.min(axis=0) - 2, 0, np.subtract(image.shape[1::-1], 1)).astype(int)
    right, bottom = np.maximum(corners.max(axis=0) + 3, [left + 1, top + 1]).astype(int)
    part, step, (x, y) = Image.fromarray(image[top:bottom, left:right]), square.edge / side, corners[0] - [left, top]
    to_image = step.real, -step.imag, x, step.imag, step.real, y
    return np.asarray(part.transform((side, side), Image.Transform.AFFINE, to_image, Image.Resampling.BILINEAR))
