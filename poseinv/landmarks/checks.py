"""Checks on arrays, made once where they enter."""

import numpy as np
from numpy.typing import ArrayLike

from .schemes import SCHEMES, Scheme


def check_points(points: ArrayLike, scheme: Scheme | int, name: str = "X", hidden: bool = False) -> np.ndarray:
    """Return `points` as (n, L, 2) floats, or say why they are not faces.

    `scheme` may be a bare number of points. With `hidden`, NaN and collapsed faces are left to the caller.
    """
    faces = np.asarray(points, dtype=np.float64)
    size = scheme if isinstance(scheme, int) else scheme.size
    if faces.ndim != 3 or faces.shape[-1] != 2:
        raise ValueError(
            f"{name} has shape {faces.shape}; expected (n_faces, {size}, 2). For one face pass {name}[None]; "
            f"for flat rows, {name}.reshape(n, -1, 2); for 3D points, project them first."
        )
    if faces.shape[1] != size:
        fits = [known.name for known in SCHEMES.values() if known.size == faces.shape[1]]
        expects = "the model" if isinstance(scheme, int) else f"scheme {scheme.name!r}"
        remedy = f"use scheme={fits[0]!r}, or select" if fits else "define a Scheme for them, or select"
        raise ValueError(
            f"{name} has {faces.shape[1]} points per face, but {expects} has {size}; {remedy} the right "
            "points with Faces.select or Scheme.take."
        )
    if hidden:
        return faces
    if not np.isfinite(faces).all():
        bad = np.flatnonzero(~np.isfinite(faces).all(axis=(1, 2)))
        raise ValueError(
            f"{name} has NaN or inf in {bad.size} of {len(faces)} faces (first: index {bad[0]}). Drop those "
            "faces, or predict with ContinuousNormalizer, which fills hidden points in."
        )
    collapsed = np.flatnonzero((faces == faces[:, :1]).all(axis=(1, 2)))
    if collapsed.size:
        raise ValueError(
            f"All points are equal in {collapsed.size} faces of {name} (first: index {collapsed[0]}), as when "
            "a tracker writes zeros for a lost face. Drop those faces."
        )
    return faces


def check_pose(pose: ArrayLike | None, n_faces: int) -> np.ndarray:
    """Return `pose` as (n_faces, 2) degrees."""
    if pose is None:
        raise ValueError("fit needs each face's pose; pass pose=, an (n_faces, 2) array of pan and tilt in degrees.")
    angles = np.asarray(pose, dtype=np.float64)
    if angles.shape != (n_faces, 2):
        raise ValueError(f"pose has shape {angles.shape}; give one (pan, tilt) row per face: ({n_faces}, 2).")
    if not (np.abs(angles) <= 90).all():
        raise ValueError("pose holds NaN or an angle beyond ±90; give degrees, with 0 for frontal.")
    return angles


def check_rows(n_faces: int, **columns: ArrayLike) -> None:
    """Refuse any of `columns` that does not have one row per face."""
    for name, column in columns.items():
        if np.shape(column)[:1] != (n_faces,):
            raise ValueError(
                f"X has {n_faces} faces but {name} has shape {np.shape(column)}; row i of each must describe "
                "the same face, so repeat a row for each of its views."
            )


def check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    """Refuse a `value` that is not among `choices`."""
    if value not in choices:
        raise ValueError(f"{name}={value!r} is unknown; use one of {', '.join(map(repr, choices))}.")
