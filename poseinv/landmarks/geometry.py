"""Rotate, project and align landmarks. Axes: x right, y up, z to the camera; angles in degrees."""

import numpy as np
from numpy.typing import ArrayLike

from .schemes import Scheme

EYE_DISTANCE = 90.0  # mm between the outer eye corners: the project's unit of length


def to_complex(points: ArrayLike) -> np.ndarray:
    """View (..., 2) points as x + iy, in which roll and zoom are one multiplication."""
    return np.ascontiguousarray(points, dtype=np.float64).view(np.complex128)[..., 0]


def to_points(z: np.ndarray) -> np.ndarray:
    """The inverse of `to_complex`."""
    return np.ascontiguousarray(z, dtype=np.complex128)[..., None].view(np.float64)


def flatten(points: np.ndarray) -> np.ndarray:
    """(n, L, D) to (n, L * D), also when n is 0."""
    return points.reshape(len(points), points.shape[1] * points.shape[2])


def rotation(pose: ArrayLike) -> np.ndarray:
    """Matrices (..., 3, 3) for poses (..., 2 or 3): pan first, then tilt, then roll if there is a third angle.

    Written out because SciPy's Euler conversion would take a fifth of `ContinuousNormalizer.predict`.
    """
    radians = np.radians(np.asarray(pose, dtype=np.float64))
    if radians.shape[-1:] not in ((2,), (3,)):
        raise ValueError(f"pose has shape {radians.shape}; give (pan, tilt) or (pan, tilt, roll), in degrees.")
    sin, cos = np.sin(radians), np.cos(radians)
    sp, st, cp, ct = sin[..., 0], sin[..., 1], cos[..., 0], cos[..., 1]
    rows = [cp, 0 * cp, sp, -st * sp, ct, st * cp, -ct * sp, -st, ct * cp]
    turn = np.stack(rows, axis=-1).reshape(*cp.shape, 3, 3)
    if radians.shape[-1] == 2:
        return turn
    sr, cr, zero = sin[..., 2], cos[..., 2], 0 * cp
    roll = np.stack([cr, -sr, zero, sr, cr, zero, zero, zero, zero + 1], axis=-1).reshape(turn.shape)
    return roll @ turn


def rotate(points: ArrayLike, pose: ArrayLike) -> np.ndarray:
    """Turn (n, L, 3) points about the origin by one pose (2 or 3,), or by one pose each (n, 2 or 3)."""
    return np.asarray(points) @ rotation(pose).swapaxes(-1, -2)


def project(points: np.ndarray, distance: float | None = None) -> np.ndarray:
    """Drop depth: orthographic, or in perspective from a camera `distance` mm along z."""
    if distance is None:
        return points[..., :2]
    if distance <= points[..., 2].max():
        raise ValueError(f"A camera at {distance} mm is inside the head; try distance=600.")
    return points[..., :2] * (distance / (distance - points[..., 2:]))


def align_similarity(points: ArrayLike, reference: ArrayLike) -> np.ndarray:
    """Shift, rotate and scale each face (n, L, 2) onto `reference` by least squares, never mirroring it."""
    z, w = to_complex(points), to_complex(reference)
    z = z - z.mean(axis=-1, keepdims=True)
    gain = np.vecdot(z, w) / np.vecdot(z, z).real
    return to_points(gain[..., None] * z + w.mean(axis=-1, keepdims=True))


def align_affine(points: np.ndarray, reference: np.ndarray, anchors: tuple[int, ...]) -> np.ndarray:
    """Map each face by the affine transform that best takes its `anchors` onto those of `reference`."""
    if len(anchors) < 3:
        raise ValueError("Affine registration needs a scheme with 3 or more anchors; use 'similarity'.")
    stable = list(anchors)
    centred = points - points[:, stable].mean(axis=1, keepdims=True)
    centre = reference[stable].mean(axis=0)
    return centred @ (np.linalg.pinv(centred[:, stable]) @ (reference[stable] - centre)) + centre


def level(points: ArrayLike, scheme: Scheme) -> np.ndarray:
    """Centre each face, and put its outer eye corners level and 90 mm apart."""
    z = to_complex(points)
    left, right = scheme.eye_corners
    return to_points((z - z.mean(axis=-1, keepdims=True)) * (EYE_DISTANCE / (z[..., [right]] - z[..., [left]])))


def mean_shape(points: np.ndarray, scheme: Scheme) -> np.ndarray:
    """The Procrustes mean (L, 2) of faces at any position, scale and roll, levelled as by `level`."""
    z = to_complex(points)
    z = z - z.mean(axis=1, keepdims=True)
    z /= np.linalg.norm(z, axis=1, keepdims=True)
    # In complex form the mean is the leading eigenvector, with no iteration (Kent 1994).
    return level(to_points(np.linalg.eigh(z.T @ z.conj())[1][:, -1]), scheme)


def mirror(points: np.ndarray, scheme: Scheme) -> np.ndarray:
    """The same faces seen in a mirror, renumbered so that they are still valid faces."""
    return points[..., list(scheme.mirror), :] * [-1, 1, 1][: points.shape[-1]]


def guess_pose(points: np.ndarray, shape: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The pose (n, 2) at which the 3D `shape` (L, 3) looks most like each face (n, L, 2).

    `weight` is (L,) or (n, L). An affine camera is fitted by least squares, and the pose is read off its line
    of sight, so there is no local minimum. A mirrored face comes out beyond 90° of pan.
    """
    design = np.column_stack([shape, np.ones(len(shape))])
    weighted = design.T * weight[..., None, :]
    solver = np.linalg.solve(weighted @ design + 1e-9 * np.eye(4), weighted)
    camera = solver[..., :3, :] @ points
    right, up = camera[..., 0], camera[..., 1]
    x, y, z = (right[:, [1, 2, 0]] * up[:, [2, 0, 1]] - right[:, [2, 0, 1]] * up[:, [1, 2, 0]]).T  # row 3 of `rotation`
    return np.degrees(np.stack([np.arctan2(-x, z), np.arctan2(-y, np.hypot(x, z))], axis=1))
