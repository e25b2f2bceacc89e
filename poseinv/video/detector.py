"""Find faces in a picture and give their 68 points, with MediaPipe's two networks under OpenCV."""

import threading
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..landmarks import MESH_TO_IBUG, to_complex, to_points
from .opencv import cv2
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


class Square(NamedTuple):
    """A square of the picture, in complex pixels: its `centre`, and its top edge as a vector."""

    centre: complex
    edge: complex

    def holds(self, other: "Square", tolerance: float = 0.25) -> bool:
        """Whether their centres are within `tolerance` of the larger one's side, as for one face."""
        return abs(self.centre - other.centre) < tolerance * max(abs(self.edge), abs(other.edge))


class Detection(NamedTuple):
    """A face's `points` (68, 2) in pixels with y down, and the `square` to look in next."""

    points: np.ndarray
    square: Square


class Detector:
    """Faces in RGB pictures, all on this machine. One instance serves one thread."""

    def __init__(self) -> None:
        self._finder, self._mesh = (cv2.dnn.readNetFromTFLite(np.fromfile(path, np.uint8)) for path in weight_files())

    def detect(self, image: np.ndarray, known: list[Detection] | None = None, zoom: int = 2) -> list[Detection]:
        """Every face that is not among the `known` ones, left to right. A higher `zoom` finds smaller faces."""
        return self.search(image, tiles(image, zoom), known or [])

    def search(self, image: np.ndarray, where: list[Square], known: list[Detection]) -> list[Detection]:
        """The new faces in some squares of the picture, left to right."""
        found: list[Detection] = []
        for tile in where:
            found += self._search_tile(image, tile, known + found)
        return sorted(found, key=lambda face: face.square.centre.real)

    def _search_tile(self, image: np.ndarray, tile: Square, known: list[Detection]) -> list[Detection]:
        boxes, scores = sorted(_run(self._finder, _crop(image, tile, _FINDER_SIDE) / 127.5 - 1), key=np.size)[::-1]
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
        presence, mesh = sorted(_run(self._mesh, _crop(image, square, _MESH_SIDE) / np.float32(255)), key=np.size)
        if presence[0] < log_odds:
            return None
        z = square.centre + square.edge * (to_complex(mesh.reshape(-1, 3)[:, :2]) / _MESH_SIDE - (0.5 + 0.5j))
        direction = np.sign(z[_EYE_CORNERS[1]] - z[_EYE_CORNERS[0]])
        upright = to_points(z / direction)
        low, high = upright.min(axis=0), upright.max(axis=0)
        following = Square(complex(*(low + high) / 2) * direction, _MARGIN * (high - low).max() * direction)
        return Detection(to_points(z[MESH_TO_IBUG] - (0.5 + 0.5j)), following)


_BY_THREAD = threading.local()


def shared_detector() -> Detector:
    """This thread's detector, so that a folder of photos loads the networks once."""
    if not hasattr(_BY_THREAD, "detector"):
        _BY_THREAD.detector = Detector()
    return _BY_THREAD.detector


def tiles(image: np.ndarray, zoom: int) -> list[Square]:
    """The whole picture, then overlapping squares that halve in size: the finder misses small faces."""
    height, width = image.shape[:2]
    squares = [Square(complex(width, height) / 2, max(width, height))]
    for side in max(width, height) / 2 ** np.arange(1, zoom + 1):
        across, down = (
            np.linspace(side / 2, extent - side / 2, int(np.ceil((extent - side) / (0.7 * side))) + 1)
            if extent > side
            else [extent / 2]
            for extent in (width, height)
        )
        squares += [Square(complex(x, y), side) for y in down for x in across]
    return squares


def _crop(image: np.ndarray, square: Square, side: int) -> np.ndarray:
    step = square.edge / side
    corner = square.centre - (square.edge - step) * (0.5 + 0.5j) - (0.5 + 0.5j)
    to_image = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
    return cv2.warpAffine(image, to_image, (side, side), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def _run(network: "cv2.dnn.Net", crop: np.ndarray) -> list[np.ndarray]:
    network.setInput(np.ascontiguousarray(crop.transpose(2, 0, 1)[None], dtype=np.float32))
    return [output.ravel() for output in network.forward(network.getUnconnectedOutLayersNames())]
