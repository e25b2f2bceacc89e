"""Find the faces in a picture, and say which of their 68 points can be seen."""

import threading
from collections.abc import Sequence

import numpy as np

from ..errors import video_module
from ..landmarks import to_points
from .eyes import Eyelids
from .finder import FAR, NEAR, Finder
from .mesh import Fit, Mesh
from .protocol import Detection, Square, tiles, whole
from .visibility import judge
from .weights import weight_files

_NEW_FACE = 5.0  # log odds that a new face needs; an ear can score 3
_CLEARLY_SURER = 6.0  # log odds; a mask makes the mesh unsure either way up
_WELL_FRAMED = 0.06  # of a square's side: a face further off its centre is fitted again
_LARGE_PICTURE = 1600  # pixels; in one, a face of a 50th of the side can still be measured


class MeshDetector:
    """Faces in RGB pictures, with MediaPipe's networks, all on this machine. One instance serves one thread."""

    def __init__(self) -> None:
        video_module("ai_edge_litert")  # before a download that would be of no use
        near, far, mesh, iris = weight_files()
        self._near, self._far, self._eyelids = Finder(near, NEAR), Finder(far, FAR), Eyelids(iris)
        self.mesh = Mesh(mesh)

    def detect(
        self, image: np.ndarray, known: Sequence[Detection] = (), where: Sequence[Square] | None = None
    ) -> list[Detection]:
        """Every face that is not among the `known` ones, left to right: in the squares `where`, or anywhere."""
        return [self._finish(image, fit) for fit in self.search(image, [face.square for face in known], where)]

    def follow(self, image: np.ndarray, square: Square) -> Detection | None:
        """The face in `square`, where there was one in the frame before; or None."""
        fit = self.mesh.fit(image, square)
        if fit.presence > 0 and not square.holds(fit.square, _WELL_FRAMED):
            fit = self.mesh.fit(image, fit.square)
        return self._finish(image, fit) if fit.presence > 0 else None

    def search(
        self, image: np.ndarray, taken: Sequence[Square] = (), where: Sequence[Square] | None = None
    ) -> list[Fit]:
        """The first half of `detect`: the mesh's own answer for each face outside the squares that are `taken`."""
        looks, found = _everywhere(image) if where is None else where, list[Fit]()
        for tile in looks:
            found += self._search_tile(image, tile, [*taken, *(fit.square for fit in found)])
        if where is None and not found and not taken:  # the finders miss a face that is upside down
            return self.search(image, where=[tile.scaled(-1) for tile in looks])
        return sorted(found, key=lambda fit: fit.square.centre.real)

    def _search_tile(self, image: np.ndarray, tile: Square, taken: list[Square]) -> list[Fit]:
        finder, found = self._far if abs(tile.edge) < max(image.shape[:2]) else self._near, []
        for square in finder.propose(image, tile):
            if any(other.holds(square) for other in taken):
                continue
            fit = self._fit_right_way_up(image, square)
            if fit.presence > _NEW_FACE and not any(other.holds(fit.square) for other in taken):
                found.append(fit)
                taken.append(fit.square)
        return found

    def _fit_right_way_up(self, image: np.ndarray, square: Square) -> Fit:
        """On a face that is upside down, the mesh invents an upright one. It is less sure of that than of the truth."""
        fit, turned = self.mesh.fit(image, square), self.mesh.fit(image, square.scaled(-1))
        if turned.presence > max(fit.presence, _NEW_FACE) + _CLEARLY_SURER:
            fit = turned
        return self.mesh.fit(image, fit.square) if fit.presence > 0 else fit  # its own square frames it better

    def _finish(self, image: np.ndarray, fit: Fit) -> Detection:
        hidden, in_profile = judge(fit, image.shape[1::-1])
        points = self._eyelids.refine(image, fit.points) - (0.5 + 0.5j)  # from the edges of pixels to their centres
        return Detection(to_points(points), fit.square, hidden, in_profile)


def _everywhere(image: np.ndarray) -> list[Square]:
    """Each finder knows faces of some sizes only. One that fills the picture needs some room around it."""
    finer = tiles(image, 9 / 32) if max(image.shape[:2]) > _LARGE_PICTURE else []
    return [whole(image), whole(image).scaled(1.5), *tiles(image), *finer]


_BY_THREAD = threading.local()


def shared_detector() -> MeshDetector:
    """This thread's detector, so that a folder of photos loads the networks once."""
    if not hasattr(_BY_THREAD, "detector"):
        _BY_THREAD.detector = MeshDetector()
    return _BY_THREAD.detector
