"""View synthesis, and the pairs of a view and its frontal face that normalisers learn from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..landmarks import Faces, level, project, rotate

_NAMED_PANS = {"front": 0.0, "left_3quarter": -40.0, "right_3quarter": 40.0}


def pose_grid(step: float, pan: float = 45, tilt: float = 30) -> np.ndarray:
    """Every (pan, tilt) within ±`pan` and ±`tilt`, `step` degrees apart."""
    pans, tilts = (np.arange(-limit, limit + step / 2, step) for limit in (pan, tilt))
    return np.stack(np.meshgrid(pans, tilts), axis=-1).reshape(-1, 2).astype(np.float64)


TRAIN_POSES = pose_grid(15)  # 35
TEST_POSES = pose_grid(5)  # 247


@dataclass(frozen=True, eq=False)
class Pairs:
    """2D `views`, labelled with `pan` and `tilt`, and row by row the `frontal` points (n, L, 2) in mm."""

    views: Faces
    frontal: np.ndarray

    @property
    def X(self) -> np.ndarray:
        return self.views.points

    @property
    def pose(self) -> np.ndarray:
        return self.views.labels[["pan", "tilt"]].to_numpy(dtype=np.float64)

    def __len__(self) -> int:
        return len(self.frontal)

    def __getitem__(self, rows: np.ndarray) -> "Pairs":
        return Pairs(self.views[rows], self.frontal[rows])


def view(
    points: np.ndarray,
    pose: ArrayLike,
    sigma: float = 0.0,
    distance: float | None = None,
    random_state: int | np.random.Generator = 0,
) -> np.ndarray:
    """See 3D `points` (n, L, 3) at one pose or one each, with Gaussian noise of `sigma` mm on each coordinate.

    A pose is (pan, tilt) or (pan, tilt, roll). The view is orthographic, or in perspective from `distance` mm.
    """
    if points.shape[-1] != 3:
        raise ValueError("These faces are 2D, so they cannot be turned; use pair_views for real views.")
    if sigma < 0:
        raise ValueError(f"sigma is {sigma}; a noise level is 0 or more.")
    seen = project(rotate(points, pose), distance)
    return seen + np.random.default_rng(random_state).normal(0, sigma, seen.shape) if sigma else seen


def synthesize(
    faces: Faces,
    poses: ArrayLike = TRAIN_POSES,
    sigma: float = 0.0,
    distance: float | None = None,
    random_state: int = 0,
) -> Pairs:
    """Every 3D face at every pose, pose by pose. Noise goes on the views, not on the frontal truth."""
    angles = np.atleast_2d(poses).astype(np.float64)
    rng = np.random.default_rng(random_state)
    seen = np.concatenate([view(faces.points, pose, sigma, distance, rng) for pose in angles])
    rows = np.tile(np.arange(len(faces)), len(angles))
    by_row = np.repeat(angles, len(faces), axis=0)
    labels = faces.labels.iloc[rows].assign(**dict(zip(("pan", "tilt", "roll"), by_row.T)))
    return Pairs(Faces(seen, labels, faces.scheme), project(faces.points, distance)[rows])


def pair_views(faces: Faces, match: tuple[str, ...] = ("subject", "expression")) -> Pairs:
    """Pair each real view with the frontal one that agrees with it on the `match` columns, scaled to 90 mm.

    Poses come from `pan` and `tilt` columns, or from a `view` column that holds
    front, left_3quarter (-40°) and right_3quarter (+40°).
    """
    labels, partner = _frontal_partners(faces, match)
    if (partner < 0).any():
        lonely = tuple(labels[list(match)].iloc[partner.argmin()])
        raise ValueError(f"{match} = {lonely} has no frontal view; add one, or drop those rows.")
    return Pairs(Faces(faces.points, labels, faces.scheme), level(faces.points[partner], faces.scheme))


def has_frontal_view(faces: Faces, match: tuple[str, ...]) -> np.ndarray:
    """Which rows `pair_views` can pair."""
    return _frontal_partners(faces, match)[1] >= 0


def _frontal_partners(faces: Faces, match: tuple[str, ...]) -> tuple[pd.DataFrame, np.ndarray]:
    """The labels with `pan` and `tilt` as numbers, and for each row that of its frontal view, or -1."""
    labels = faces.labels
    if "pan" not in labels and "view" in labels:
        labels = labels.assign(pan=labels["view"].str.strip().str.lower().map(_NAMED_PANS))
    pose = labels.reindex(columns=["pan", "tilt"]).apply(pd.to_numeric, errors="coerce")
    labels = labels.assign(pan=pose["pan"], tilt=pose["tilt"] if "tilt" in labels else 0.0)
    if labels[["pan", "tilt"]].isna().any(axis=None):
        raise ValueError(f"Some rows have no pose; give pan and tilt in degrees, or a view among {list(_NAMED_PANS)}.")
    keys = pd.MultiIndex.from_arrays([faces.label(name) for name in match])
    fronts = np.flatnonzero((labels["pan"] == 0) & (labels["tilt"] == 0))
    if keys[fronts].has_duplicates:
        twice = keys[fronts][keys[fronts].duplicated()][0]
        raise ValueError(f"{match} = {twice} has several frontal views; match on a column that tells them apart.")
    return labels, np.append(fronts, -1)[keys[fronts].get_indexer(keys)]
