"""Depth from a frontal view and one other view at a known pose."""

import numpy as np

from ..landmarks import rotation, to_complex

_MIN_TURN = np.sin(np.radians(2))


def parallax(pose: np.ndarray) -> np.ndarray:
    """How far, as x + iy, a point moves in the image at `pose` (..., 2) for each mm of its depth."""
    return to_complex(rotation(pose)[..., :2, 2])


def turned_rows(pose: np.ndarray) -> np.ndarray:
    """Which rows are turned enough to show depth."""
    turned = np.abs(parallax(pose)) > _MIN_TURN
    if turned.sum() < 5:
        raise ValueError(
            f"Too few examples are turned ({turned.sum()}); depth is learnt from 5 or more views that are over "
            "2° from frontal. Add some, and check that pose is in degrees."
        )
    return turned


def triangulate(X: np.ndarray, frontal: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """Complex depths ζ (n, L) with which each turned view is exactly `turned flat face + parallax * ζ`.

    `frontal` is centred. The real part of ζ is depth. The imaginary part is what no rigid turn explains,
    such as a detector's point sliding; the view's unknown scale and roll are those that make it least.
    """
    per_mm = parallax(pose)[:, None]
    seen = to_complex(X)
    seen = (seen - seen.mean(axis=1, keepdims=True)) / per_mm
    seen /= np.linalg.norm(seen, axis=1, keepdims=True)
    flat = to_complex(frontal @ rotation(pose)[:, :2, :2].swapaxes(1, 2)) / per_mm
    design = np.stack([seen.imag, seen.real], axis=1)  # Im(gain * seen) is linear in the two parts of gain
    gain = np.linalg.solve(design @ design.swapaxes(1, 2) + 1e-14 * np.eye(2), design @ flat.imag[..., None])
    return to_complex(gain[..., 0])[:, None] * seen - flat
