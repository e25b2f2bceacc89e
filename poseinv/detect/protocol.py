"""What the rest of the package asks of a face detector."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np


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


class Detector(Protocol):
    """Anything that finds 68 points in RGB pictures."""

    def detect(
        self, image: np.ndarray, known: Sequence[Detection] = (), where: Sequence[Square] | None = None
    ) -> list[Detection]:
        """The faces that are not among the `known` ones, left to right. `where` says which squares are worth a look."""

    def follow(self, image: np.ndarray, square: Square) -> Detection | None:
        """The face in `square`, where there was one in the frame before; or None."""


def tiles(image: np.ndarray, zoom: int = 2) -> list[Square]:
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
