"""One normaliser for any pose, which infers pose and noise for each face and says how sure it is."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..landmarks import SchemeLike, align_similarity, guess_pose, mirror, to_complex, to_points
from .base import Normalizer
from .depth import turned_rows
from .prior import FacePrior
from .view_model import NOISE_LEVELS, Reading, ViewModel

OK, TOO_FEW, NOT_A_FACE = "ok", "too_few_points", "not_a_face"
UPSIDE_DOWN, MIRRORED, OUT_OF_RANGE = "upside_down", "left_right_swapped", "pose_out_of_range"

_STEP, _LIMIT = 7.5, np.array([90, 75])  # degrees between view models, and the pan and tilt that they reach
_POSE_MARGIN, _MAX_ROLL, _MIN_PLAUSIBILITY = 15, 120, 1e-9
_MAX_MISPLACED, _SURPRISE, _MISPLACED_MM = 3, 50, 4  # a good face passes both about once in 10,000
_BATCH, _GAPPY_BATCH = 16384, 256


@dataclass(frozen=True, eq=False)
class Inference:
    """Everything that `ContinuousNormalizer` can say of n faces. With too few points, the numbers are NaN."""

    frontal: np.ndarray  # (n, L, 2) mm
    covariance: np.ndarray  # (n, L, 2, 2) mm², of each frontal landmark
    pose: np.ndarray  # (n, 2): pan and tilt in degrees
    roll: np.ndarray  # (n,) degrees, anticlockwise in the image
    noise: np.ndarray  # (n,) mm on each coordinate, beyond what the training views had
    misfit: np.ndarray  # (n,) χ² per degree of freedom: near 1 for a face, far above for anything else
    ignored: np.ndarray  # (n, L): points that were hidden, or set aside as misplaced
    status: np.ndarray  # (n,): "ok", or why the answer should not be used

    @property
    def uncertainty(self) -> np.ndarray:
        """The RMSE (n,) in mm that the model expects of its own answer."""
        return np.sqrt(np.trace(self.covariance, axis1=2, axis2=3).mean(axis=1))


class ContinuousNormalizer(Normalizer):
    """Normalise any pose by conditioning one Gaussian model of 3D faces, learnt from 2D pairs.

    Parameters
    ----------
    scheme : the landmarks, by name or as a `Scheme`.
    smooth, rough : mm of variation allowed beyond that of the training faces; see `FacePrior.fit`.
    symmetric : also learn from each pair's mirror image, if the scheme has mirror pairs.
    """

    def __init__(
        self, scheme: SchemeLike = "face39", smooth: float = 0.35, rough: float = 0.3, symmetric: bool = True
    ) -> None:
        self.scheme = scheme
        self.smooth = smooth
        self.rough = rough
        self.symmetric = symmetric

    def _fit(self, X: np.ndarray, frontal: np.ndarray, pose: np.ndarray) -> None:
        turned = turned_rows(pose)
        X, frontal, pose = X[turned], frontal[turned], pose[turned]
        if self.symmetric and self.scheme_.mirror:
            X = np.concatenate([X, mirror(X, self.scheme_)])
            frontal = np.concatenate([frontal, align_similarity(mirror(frontal, self.scheme_), self.mean_face_)])
            pose = np.concatenate([pose, pose * [-1, 1]])
        self.prior_ = FacePrior.fit(X, frontal, pose, self.smooth, self.rough)
        self.shape_, variance = self.prior_.shape()
        self.steadiness_ = 1 / (variance + 1)
        self.pose_range_ = np.array([pose.min(axis=0, initial=0), pose.max(axis=0, initial=0)])
        self._views: dict[int, ViewModel] = {}

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Frontal landmarks (m, L, 2) in mm. NaN marks a hidden point; `infer` also says which answers to trust."""
        return self._predict(self._check(X, hidden=True))

    def _predict(self, X: np.ndarray) -> np.ndarray:
        frontal = np.full(X.shape, np.nan)
        for rows, found in self._solve(X, full=False):
            frontal[rows] = found["frontal"]
        unusable = np.flatnonzero(np.isnan(frontal[:, 0, 0]))
        if unusable.size:
            raise ValueError(
                f"{unusable.size} faces (first: index {unusable[0]}) have all points equal, or fewer than "
                f"{self._min_points()} that are not NaN. Drop them, or call infer, which gives each face a status."
            )
        return frontal

    def infer(self, X: ArrayLike) -> Inference:
        """The frontal faces with their pose, noise, uncertainty and status."""
        faces = self._check(X, hidden=True)
        n, size = faces.shape[:2]
        shapes = (n, size, 2), (n, size, 2, 2), (n, 2), n, n, n
        blank: list[Any] = [np.full(shape, np.nan) for shape in shapes]
        blank += [np.ones((n, size), bool), np.full(n, TOO_FEW, dtype=object)]
        result = Inference(*blank)
        for rows, found in self._solve(faces, full=True):
            for field in fields(result):
                getattr(result, field.name)[rows] = found[field.name]
        return result

    def _min_points(self) -> int:
        return max(5, self.scheme_.size // 3)

    def _solve(self, X: np.ndarray, full: bool) -> Iterator[tuple[np.ndarray, dict[str, np.ndarray]]]:
        """Answers for groups of rows. Whole faces go first, in bulk; those with points to leave out follow."""
        for start in range(0, len(X), _BATCH):
            z = to_complex(X[start : start + _BATCH])
            hidden = ~np.isfinite(z)
            gappy = hidden.any(axis=1)
            yield from self._solve_rows(z, hidden, np.flatnonzero(~gappy), start, full, _MAX_MISPLACED)
            yield from self._solve_rows(z, hidden, np.flatnonzero(gappy), start, full, _MAX_MISPLACED)

    def _solve_rows(
        self, z: np.ndarray, hidden: np.ndarray, rows: np.ndarray, start: int, full: bool, retries: int
    ) -> Iterator[tuple[np.ndarray, dict[str, np.ndarray]]]:
        if not rows.size:
            return
        gaps = hidden[rows] if hidden[rows[0]].any() else None
        views, usable = _standardise(z[rows], gaps, self._min_points())
        if not usable.all():
            yield from self._solve_rows(z, hidden, rows[usable], start, full, retries)
            return
        reading, mirrored = self._read(views, gaps)
        yield start + rows, self._answer(views, gaps, reading, mirrored, full)
        misplaced = (reading.surprise > _SURPRISE) & (reading.distance > _MISPLACED_MM)
        if retries and misplaced.any():  # these are answered again, without the point
            hidden[rows[misplaced], reading.suspect[misplaced]] = True
            yield from self._solve_rows(z, hidden, rows[misplaced], start, full, retries - 1)

    def _read(self, z: np.ndarray, hidden: np.ndarray | None) -> tuple[Reading, np.ndarray]:
        """Guess the pose from the mean face, and refine it with the nearest view model. Unmirrors `z` in place."""
        pose = guess_pose(to_points(z), self.shape_, self.steadiness_ * (1 if hidden is None else ~hidden))
        mirrored = np.abs(pose[:, 0]) > 90
        if mirrored.any():  # a face seen from behind is a mirrored face seen from the front
            z[mirrored] = -z[mirrored].conj()
            pose[mirrored] = (pose[mirrored] - np.sign(pose[mirrored]) * [180, 0]) * [1, -1]
        parts = [
            (rows, view.read(z[rows], None if hidden is None else hidden[rows]))
            for view, rows in self._by_view(np.round(_grid_position(pose)), hidden is not None)
        ]
        back = np.argsort(np.concatenate([rows for rows, _ in parts]))
        return Reading(*(np.concatenate(column)[back] for column in zip(*(part for _, part in parts)))), mirrored

    def _answer(
        self, z: np.ndarray, hidden: np.ndarray | None, reading: Reading, mirrored: np.ndarray, full: bool
    ) -> dict[str, np.ndarray]:
        """Blend the three view models around each pose, so that the answer moves smoothly with the head."""
        corners, weights = _triangle(_grid_position(reading.pose))
        totals: list[np.ndarray] = []
        for view, at in self._by_view(corners.reshape(-1, 2), hidden is not None):
            rows, weight = at // 3, weights.ravel()[at]
            parts = view.condition(z[rows], None if hidden is None else hidden[rows], reading.levels[rows], full)
            totals = totals or [np.zeros((len(z), *part.shape[1:]), part.dtype) for part in parts]
            for total, part in zip(totals, parts):
                total[rows] += (part.T * weight).T
        found = {"frontal": totals[0].reshape(len(z), -1, 2)}
        if full:
            pose, roll = totals[1], np.degrees(np.angle(totals[2]))
            outside = (pose < self.pose_range_[0] - _POSE_MARGIN) | (pose > self.pose_range_[1] + _POSE_MARGIN)
            faults = (
                ~(reading.plausibility > _MIN_PLAUSIBILITY),
                np.abs(roll) > _MAX_ROLL,
                outside.any(axis=1),
                mirrored,
            )
            found |= {
                "covariance": totals[3],
                "pose": pose,
                "roll": roll,
                "noise": reading.levels @ NOISE_LEVELS,
                "misfit": reading.misfit,
                "ignored": np.zeros(z.shape, bool) if hidden is None else hidden,
                "status": np.select(faults, [NOT_A_FACE, UPSIDE_DOWN, OUT_OF_RANGE, MIRRORED], OK),
            }
        return found

    def _by_view(self, nodes: np.ndarray, gappy: bool) -> Iterator[tuple[ViewModel, np.ndarray]]:
        """Group rows by grid node (n, 2). A node's model is built when it is first needed."""
        views = self.__dict__.setdefault("_views", {})
        keys = (nodes @ [64, 1]).astype(np.int16)
        order = np.argsort(keys, stable=True)
        edges = [0, *(np.flatnonzero(keys[order[1:]] != keys[order[:-1]]) + 1), len(keys)]
        size = _GAPPY_BATCH if gappy else 2 * _GAPPY_BATCH
        for low, high in zip(edges, edges[1:]):
            key = int(keys[order[low]])
            if key not in views:
                views[key] = ViewModel(self.prior_, nodes[order[low]] * _STEP, self.pose_range_)
            for first in range(low, high, size):
                yield views[key], order[first : min(first + size, high)]


def _standardise(z: np.ndarray, hidden: np.ndarray | None, min_points: int) -> tuple[np.ndarray, np.ndarray]:
    """Centre the visible points of `z`, in place, and scale them to unit norm. Also say which faces are usable."""
    seen = np.ones(z.shape[1], bool) if hidden is None else ~hidden
    count = seen.sum(axis=-1)
    if hidden is not None:
        z[hidden] = 0
    centre = z.sum(axis=1) / np.maximum(count, 1)
    z -= centre[:, None] * (1 if hidden is None else seen)
    with np.errstate(over="ignore", invalid="ignore"):
        size = np.sqrt(np.vecdot(z, z).real)
        usable = (count >= min_points) & (size > 1e-12 * np.abs(centre)) & np.isfinite(size)
    z *= 1 / np.where(usable, size, 1)[:, None]
    return z, usable


def _grid_position(pose: np.ndarray) -> np.ndarray:
    return np.minimum(np.maximum(pose, -_LIMIT), _LIMIT) / _STEP


def _triangle(position: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The corners (n, 3, 2) of the grid triangle around each position, and their barycentric weights (n, 3)."""
    inner, side = np.trunc(position), np.where(position < 0, -1, 1)  # triangles mirror about the axes
    within = np.abs(position - inner)
    wide = within[:, :1] > within[:, 1:]
    low, high = within.min(axis=1), within.max(axis=1)
    corners = np.stack([inner, inner + side * np.hstack([wide, ~wide]), inner + side], axis=1)
    return corners, np.stack([1 - high, high - low, low], axis=1)
