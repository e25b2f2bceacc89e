"""The affine template tracker of McCall and Trivedi, section 3.1."""

import numpy as np
from numpy.typing import ArrayLike

from .patches import SmoothPicture, correlations, gradients

_REACH = 8  # a template is (2 * _REACH + 1)² samples
_STEPS = 5  # of Gauss-Newton; a point that has not settled goes on in the next frame
_STIFFNESS = 0.03  # pulls each template's linear part toward that of the whole face
_DAMPING = 1e-4  # of a step along an edge, where the picture says little
_MEMORY, _ANCHOR = (0.6, 0.25)  # share of the recent look kept at each frame; share of the first frame in a template
_SEARCH = 20  # samples that the face may jump in one frame
_SURE, _MIN_MATCH = 0.8, 0.6  # correlations with the template
_MIN_LIKENESS = 0.0  # correlation with the first frame
_MAX_STRAY = 0.25  # distance from where the face puts a point, in spreads of the points


class TemplateTracker:
    """Follow `points` (P, 2), in pixels with y down, from the neutral `frame` on which they were marked.

    Each point has a template, warped by equations 10 and 11 to minimise equation 12. All are solved
    together by inverse compositional Gauss-Newton, on patches with their brightness, contrast and
    shading gradient removed. A template mixes the recent look of its point, so that it can follow a mouth
    as it opens, with the first frame's, so that it does not drift.

    `window` is a template's width in pixels; by default it follows the spread of the points.
    """

    def __init__(self, frame: np.ndarray, points: ArrayLike, window: float | None = None) -> None:
        start = np.array(points, dtype=np.float32)
        if start.ndim != 2 or start.shape[1] != 2 or not _inside(start, frame).all():
            raise ValueError(
                f"points must be (P, 2) pixel positions (x, y down) inside the {frame.shape[1::-1]} frame."
            )
        spread = np.sqrt(start.var(axis=0).sum())
        self._spacing = max(float(window or 0.37 * spread) / (2 * _REACH), 0.75)
        self._shape, self._spread = frame.shape, max(spread, _REACH * self._spacing)
        self._grid = _grid(_REACH)
        self._weight = np.exp(-(self._grid[:2] ** 2).sum(axis=0) / (0.7 * _REACH) ** 2 / 4)
        self._lighting = np.linalg.qr((self._grid * self._weight).T)[0]
        self._layout = np.column_stack([start - start.mean(axis=0), np.ones(len(start), np.float32)])
        self._warps = np.zeros((len(start), 2, 3), np.float32)  # the a0...a5 of equations 10 and 11
        self._warps[:, :, :2], self._warps[:, :, 2] = self._spacing * np.eye(2), start
        self._rigid, self._velocity = (self._warps.copy(), np.zeros(2))  # the same, were the face flat and rigid
        patches = self._prepare(frame, self._warps, _REACH).sample(self._warps, self._grid)
        if (blank := patches.std(axis=1) < 0.2).any():
            raise ValueError(f"Point {blank.argmax()} is on a blank patch, with nothing to follow; move it to an edge.")
        self._first = self._recent = patches / self._normalise(patches)[1]
        self._first_look = self._normalise(patches)[0]
        self.lost = np.zeros(len(start), bool)

    def update(self, frame: np.ndarray) -> np.ndarray:
        """The points (P, 2) in the next frame. One that cannot be found is NaN, and is marked in `lost`."""
        if frame.shape != self._shape:
            raise ValueError(f"The frame's shape changed from {self._shape} to {frame.shape}; start a new tracker.")
        n = len(self.lost)
        # Each point has two tries: its mixed template from where it was, and its first from where the face puts it.
        templates = np.concatenate([_ANCHOR * self._first + (1 - _ANCHOR) * self._recent, self._first])
        guess = np.concatenate([self._warps, self._rigid])
        guess[:, :, 2] += 0.6 * self._velocity
        warps, patches, match = self._align(frame, templates, guess)
        if (match[:n] < _SURE).sum() > n // 3:
            guess[:, :, 2] += self._search(frame, templates[:n], guess[:n])
            retry = self._align(frame, templates, guess)
            if retry[2].sum() > match.sum():
                warps, patches, match = retry

        looks, contrast = self._normalise(patches)
        likeness = np.vecdot(looks.reshape(2, n, -1), self._first_look)
        chosen = np.arange(n) + n * (likeness[1] > np.maximum(likeness[0] + 0.03, _SURE))
        warps, points = warps[chosen], warps[chosen, :, 2]
        found = (match[chosen] > _MIN_MATCH) & (likeness.ravel()[chosen] > _MIN_LIKENESS) & _inside(points, frame)
        found &= self._follow_face(points, found)
        self._warps = np.where(found[:, None, None], warps, self._rigid)
        self._recent = self._recent + np.float32(1 - _MEMORY) * found[:, None] * (
            (patches / contrast)[chosen] - self._recent
        )
        self.lost = ~found
        return np.where(found[:, None], points, np.nan).astype(np.float64)

    def _follow_face(self, points: np.ndarray, found: np.ndarray) -> np.ndarray:
        """Fit one affine map to the `found` points, and say which of them have stayed with it."""
        self._velocity = np.zeros(2)
        if len(points) < 5:  # too few to speak for a face
            self._rigid[found, :, 2] = points[found]
            return found
        layout = self._layout[found]
        face = np.linalg.solve(layout.T @ layout + 1e-3 * np.eye(3), layout.T @ points[found])
        if 2 * found.sum() < len(points) or np.linalg.det(face[:2]) < 0.05:
            return np.zeros_like(found)  # the face is covered or gone, and the few matches are chance
        self._velocity = face[2] - self._rigid[:, :, 2].mean(axis=0)
        self._rigid[:, :, :2], self._rigid[:, :, 2] = self._spacing * face[:2].T, self._layout @ face
        return np.hypot(*(points - self._rigid[:, :, 2]).T) < _MAX_STRAY * self._spread * np.linalg.norm(face[:2])

    def _prepare(self, frame: np.ndarray, warps: np.ndarray, reach: int) -> SmoothPicture:
        """As much of the frame as lies within `reach` samples of the `warps`."""
        margin = reach * float(np.abs(warps[:, :, :2]).sum(axis=2).max())
        return SmoothPicture(frame, warps[:, :, 2], margin, 0.6 * self._spacing)

    def _unlit(self, patches: np.ndarray) -> np.ndarray:
        """Windowed patches, less the plane that best fits each."""
        weighted = patches * self._weight
        return weighted - (weighted @ self._lighting) @ self._lighting.T

    def _normalise(self, patches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        unlit = self._unlit(patches)
        contrast = np.sqrt(np.vecdot(unlit, unlit))[:, None] + np.float32(1e-2)
        return unlit / contrast, contrast

    def _align(self, frame: np.ndarray, template: np.ndarray, warps: np.ndarray) -> tuple[np.ndarray, ...]:
        """Minimise equation 12 from `warps`. Returns them, the patches they see, and each one's correlation."""
        n, side = len(template), 2 * _REACH + 1
        target, contrast = self._normalise(template)
        edges = gradients((template / contrast).reshape(n, side, side)).reshape(n, 2, 1, -1)
        slopes = self._unlit((edges * self._grid).reshape(6 * n, -1)).reshape(n, 6, -1)
        stiffness = np.array([_STIFFNESS, _STIFFNESS, _DAMPING] * 2, np.float32)
        inverse = np.linalg.inv(slopes @ slopes.swapaxes(1, 2) + np.diag(stiffness))
        descent, restoring = inverse @ slopes, (inverse * stiffness)[:, :, [0, 1, 3, 4]]
        to_face, warps = np.linalg.inv(self._rigid[0, :, :2]), warps.copy()
        picture = self._prepare(frame, warps, _REACH + 4)  # with room for the steps
        for _ in range(_STEPS):
            patches = picture.sample(warps, self._grid)
            looks = self._normalise(patches)[0]
            strain = (to_face @ warps[:, :, :2] - np.eye(2, dtype=np.float32)).reshape(n, 4, 1)
            step = (descent @ (looks - target)[..., None] + restoring @ strain).reshape(n, 2, 3)
            warps -= warps[:, :, :2] @ step  # composes with the step's inverse, to first order
        return warps, patches, np.vecdot(looks, target)

    def _search(self, frame: np.ndarray, templates: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """The shift that suits all points best, for head moves that are too large for Gauss-Newton."""
        wide, side = 2 * (_REACH + _SEARCH) + 1, 2 * _REACH + 1
        areas = self._prepare(frame, warps, _REACH + _SEARCH).sample(warps, _grid(_REACH + _SEARCH))
        scores = correlations(areas.reshape(-1, wide, wide), templates.reshape(-1, side, side)).sum(axis=0)
        down, across = np.unravel_index(scores.argmax(), scores.shape)
        return self._rigid[0, :, :2] @ np.subtract([across, down], _SEARCH)


def _grid(reach: int) -> np.ndarray:
    """Rows x, y and 1 for the samples of a square patch."""
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    return np.array([x, y, np.ones_like(x)], dtype=np.float32)


def _inside(points: np.ndarray, frame: np.ndarray) -> np.ndarray:
    return np.all((points >= 0) & (points <= np.subtract(frame.shape[1::-1], 1)), axis=1)
