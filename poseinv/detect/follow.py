"""Keep an id on each face through a clip."""

import numpy as np

from .protocol import Detection, Detector, Square, tiles

_SEARCH_EVERY = 4  # frames between looks for newcomers, each at one tile of the picture
_PATIENCE = 150  # frames for which a face that vanished can reclaim its id, by coming back to where it was


class FaceFollower:
    """Follow each face with the mesh network alone, and spread the search for new ones over the frames.

    Ids go by position, not by appearance: nobody is recognised.
    """

    def __init__(self, detector: Detector) -> None:
        self._detector, self._frame, self._next_id = detector, -1, 0
        self._faces: dict[int, Detection] = {}
        self._gone: dict[int, tuple[Square, int]] = {}

    def update(self, image: np.ndarray) -> dict[int, np.ndarray]:
        """The 68 points, in pixels with y down, of each face in the next frame, by id."""
        self._frame += 1
        before, self._faces = self._faces, {}
        for face_id, last in before.items():
            face = self._detector.follow(image, last.square)
            if face and not last.square.holds(face.square, 0.06):  # it moved fast, so the crop was poor
                face = self._detector.follow(image, face.square)
            if face and not any(other.square.holds(face.square) for other in self._faces.values()):
                self._faces[face_id] = face
            else:
                self._gone[face_id] = last.square, self._frame
        self._gone = {face_id: seen for face_id, seen in self._gone.items() if self._frame - seen[1] <= _PATIENCE}
        for face in self._newcomers(image, thorough=self._frame == 0 or len(self._faces) < len(before)):
            self._faces[self._claim_id(face.square)] = face
        return {face_id: self._faces[face_id].points for face_id in sorted(self._faces)}

    def _newcomers(self, image: np.ndarray, thorough: bool) -> list[Detection]:
        if thorough:
            return self._detector.detect(image, list(self._faces.values()))
        every = tiles(image)
        turn, wait = divmod(self._frame, _SEARCH_EVERY) if self._faces else (self._frame, 0)
        looks = [square._replace(edge=2 * abs(square.edge)) for square, _ in self._gone.values()][-1:]
        if not wait:
            looks += [every[0], every[1 + turn % (len(every) - 1)]]
        return self._detector.detect(image, list(self._faces.values()), looks)

    def _claim_id(self, square: Square) -> int:
        near = [face_id for face_id, (last, _) in self._gone.items() if last.holds(square, 0.7)]
        if near:
            face_id = min(near, key=lambda candidate: abs(self._gone[candidate][0].centre - square.centre))
            del self._gone[face_id]
            return face_id
        self._next_id += 1
        return self._next_id - 1
