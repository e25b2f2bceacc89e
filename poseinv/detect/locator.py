"""Find the faces in a picture and follow them, with the finders and the mesh."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .finder import FAR, NEAR, Finder
from .mesh import Fit, Mesh
from .protocol import Square, tiles, whole

_NEW_FACE = 5.0  # log odds that a new face needs; an ear can score 3
_CLEARLY_SURER = 6.0  # log odds; a mask makes the mesh unsure either way up
_NEVER_INVENTED = 15.0  # log odds; a face that the mesh invents scores up to about 10
_WELL_FRAMED = 0.06  # of a square's side: a face further off its centre is fitted again
_LARGE_PICTURE = 1600  # pixels; in one, a face of a 50th of the side can still be measured


class Locator:
    """The first half of `MeshDetector`, which gives the mesh's own answers. An instance serves one thread."""

    def __init__(self, near: Path, far: Path, mesh: Path) -> None:
        self._near, self._far, self.mesh = Finder(near, NEAR), Finder(far, FAR), Mesh(mesh)

    def follow(self, image: np.ndarray, square: Square) -> Fit | None:
        fit = self.mesh.fit(image, square)
        if fit.presence > 0 and not square.holds(fit.square, _WELL_FRAMED):
            fit = self.mesh.fit(image, fit.square)
        return fit if fit.presence > 0 else None

    def detect(self, image: np.ndarray, known: Sequence[Fit] = (), where: Sequence[Square] | None = None) -> list[Fit]:
        return self.search(image, [fit.square for fit in known], where)

    def search(
        self, image: np.ndarray, taken: Sequence[Square] = (), where: Sequence[Square] | None = None
    ) -> list[Fit]:
        """The faces outside the squares that are `taken`, left to right: in the squares `where`, or anywhere."""
        found: list[Fit] = []
        for looks in _rounds(image) if where is None else [where]:
            for tile in looks:
                found += self._search_tile(image, tile, [*taken, *(fit.square for fit in found)])
            if found or taken:
                break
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
        fit = self.mesh.fit(image, square)
        if fit.presence < _NEVER_INVENTED:
            turned = self.mesh.fit(image, square.scaled(-1))
            fit = turned if turned.presence > max(fit.presence, _NEW_FACE) + _CLEARLY_SURER else fit
        return self.mesh.fit(image, fit.square) if fit.presence > 0 else fit  # its own square frames it better


def _rounds(image: np.ndarray) -> list[list[Square]]:
    """Where to look, as each finder knows faces of some sizes only. A later round is for when no face has been found.

    The second leaves room around a face that fills the picture. The third is for one that is upside down.
    """
    finer = tiles(image, 9 / 32) if max(image.shape[:2]) > _LARGE_PICTURE else []
    usual, roomy = [whole(image), *tiles(image), *finer], whole(image).scaled(1.5)
    return [usual, [roomy], [tile.scaled(-1) for tile in (*usual, roomy)]]
