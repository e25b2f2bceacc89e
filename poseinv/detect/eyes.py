"""Eyelids from MediaPipe's iris network. The mesh alone never quite closes an eye, and closes both alike."""

from pathlib import Path

import numpy as np

from ..landmarks import to_complex
from .crop import brightened, crop
from .network import Network
from .protocol import Square

_EYE_WIDTHS = 2.3  # across the crop that the network was trained on
# Each eye's iBUG points: outer corner, upper lid, inner corner, lower lid. Then the same in the network's outline.
_IMAGE_LEFT, _IMAGE_RIGHT = [36, 37, 38, 39, 40, 41], [45, 44, 43, 42, 47, 46]
_OUTLINE = [0, 11, 13, 8, 5, 3]


class Eyelids:
    """Looks at each eye on its own. An instance serves one thread."""

    def __init__(self, path: Path) -> None:
        self._network = Network(path, ("output_eyes_contours_and_brows",))

    def refine(self, image: np.ndarray, face: np.ndarray) -> np.ndarray:
        """The mesh's 68 complex points, with the lids drawn again. Its corners stay, as they are the steadier ones."""
        face = face.copy()
        for eye, is_mirrored in (_IMAGE_LEFT, False), (_IMAGE_RIGHT, True):  # the network knows only one of them
            outer, inner = face[eye[0]], face[eye[3]]
            square = Square((outer + inner) / 2, _EYE_WIDTHS * (outer - inner if is_mirrored else inner - outer))
            picture = brightened(crop(image, square, self._network.side))
            outline = self._network(picture[:, ::-1] if is_mirrored else picture)[0].reshape(-1, 3)
            z = to_complex(outline[_OUTLINE, :2]) / self._network.side - (0.5 + 0.5j)
            z = square.edge * (-z.conj() if is_mirrored else z)
            face[eye] = square.centre + z - (z[0] + z[3]) / 2
            face[eye[0]], face[eye[3]] = outer, inner
        return face
