"""Explorers of the reader's own face, from the browser's camera."""

from collections.abc import Callable

import numpy as np

from ..detect import FaceFollower, MeshDetector, largest
from ..expression import ThinPlateSpline
from ..landmarks import IBUG68, SCHEMES, level, status, to_complex
from ..normalize import ContinuousNormalizer
from ..plots.style import BLUE, colour
from .browser import Camera
from .explorer import Explorer
from .panels import centred, face, face_panel, warp_panel
from .scene import Scene
from .svg import Panel

_OFF = "The camera is off. Its pictures go only to this notebook's kernel, and none is stored."
_FLIP = [-1, 1]  # a mirror swaps left and right
Painter = Callable[[np.ndarray], Scene]  # takes 68 points in pixels, with y up and NaN for a hidden one


class Mirror(Explorer):
    """Finds the largest face in each frame, and draws it with a painter. Each start gets a `new_painter()`."""

    def __init__(self, new_painter: Callable[[], Painter], empty: list[Panel]) -> None:
        self._new_painter, self._empty, self._now = new_painter, empty, Scene(_OFF, [])
        self._running: tuple[FaceFollower, Painter] | None = None
        super().__init__(lambda: self._now, [Camera(self.receive)])

    def receive(self, event: str, image: np.ndarray | None = None, number: int = 0) -> Scene:
        """Take one event from the camera. Neither the image nor its landmarks outlive a "stop"."""
        if event == "start":
            self._now = self._start()
        elif event == "stop":
            self._running, self._now = None, Scene(_OFF, [])
        elif self._running and image is not None:
            with self._one_thread():
                self._now = self._look(image, *self._running)
        self.view.value = self._now.html() + f'<i data-answers="{number}" data-live="{bool(self._running)}"></i>'
        return self._now

    def _look(self, image: np.ndarray, follower: FaceFollower, paint: Painter) -> Scene:
        found = largest(follower.update(image).values())
        if found is None:
            return Scene("No face is in view.", self._empty)
        if found.in_profile:
            return Scene("The head is turned too far.", self._empty)
        return paint(found.seen * [1, -1])

    def _start(self) -> Scene:
        try:
            self._running = FaceFollower(MeshDetector()), self._new_painter()
        except (ImportError, OSError) as reason:
            self._running = None
            return Scene(f"The mirror needs the face detector, and the rest of the course does not: {reason}", [])
        return Scene("Waiting for the camera.", self._empty)

    def still(self) -> str:
        return self._still(Scene("A button here starts your camera, when this notebook is running.", []))

    def __repr__(self) -> str:
        return "A mirror: run the notebook to use it."


def mirror(normalizer: ContinuousNormalizer) -> Mirror:
    """The reader's landmarks as the camera sees them, beside their normalised face."""
    scheme, titles = normalizer.scheme_, ("what the camera sees", "frontal view")

    def paint(points: np.ndarray) -> Scene:
        seen = IBUG68.take(points, scheme)
        found = normalizer.infer(seen[None])
        visible = ~np.isnan(seen[:, 0])
        if visible.sum() < normalizer.min_points():
            return Scene("Too little of the face is in view.", list(map(face_panel, titles)))
        to_mm = to_complex(normalizer.mean_face_[visible]).std() / to_complex(seen[visible]).std()
        left = face_panel(titles[0], face(centred(seen * to_mm) * _FLIP, scheme, BLUE))
        if found.status[0] != status.OK:
            return Scene(f"No answer: {found.status[0].replace('_', ' ')}.", [left, face_panel(titles[1])])
        right = face_panel(titles[1], face(found.frontal[0] * _FLIP, scheme, colour("continuous")))
        (pan, tilt), roll = found.pose[0], found.roll[0]
        caption = f"Pan {pan:z.0f}°, tilt {tilt:z.0f}° and roll {roll:z.0f}°, as the camera sees you."
        guessed = "" if visible.all() else f" {(~visible).sum()} hidden points are filled in."
        return Scene(caption + guessed, [left, right])

    return Mirror(lambda: paint, list(map(face_panel, titles)))


def warp_mirror() -> Mirror:
    """The reader's warp grid. The first face after each start is taken as their neutral one."""
    ten, titles = SCHEMES["tps10"], ("your warp", "with the affine part undone")

    def new_painter() -> Painter:
        spline, to_mm = None, 1.0

        def paint(points: np.ndarray) -> Scene:
            nonlocal spline, to_mm
            seen = IBUG68.take(points, ten)
            if np.isnan(seen).any():
                return Scene("Part of the face is hidden.", list(map(face_panel, titles)))
            seen = seen - seen.mean(axis=0)
            if spline is None:
                spline = ThinPlateSpline(level(seen, ten) * _FLIP)
                to_mm = spline.neutral.std() / seen.std()
            seen = seen * to_mm * _FLIP
            panels = [warp_panel(title, spline, seen, affine) for title, affine in zip(titles, (True, False))]
            return Scene(f"Intensity {spline.intensity([seen])[0]:.4f}.", panels)

        return paint

    return Mirror(new_painter, list(map(face_panel, titles)))
