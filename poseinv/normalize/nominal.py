"""Correct training poses that are only nominal.

A camera "at 90°" may see the face at 60°. An expert for each pose does not mind what its pose is called. One 3D
model for all of them does: no rigid head explains the views at the wrong angles, and its depths blur.
"""

import numpy as np
import pandas as pd

from ..landmarks import guess_pose
from .depth import parallax, triangulate

_CELL = 15  # degrees; views whose stated poses round to the same multiple share a correction
_CLEARLY_OFF, _SETTLED = 7.0, 0.2  # degrees
_MIN_VIEWS, _MAX_VIEWS, _MAX_ROUNDS = 10, 2000, 30


def corrected_poses(X: np.ndarray, frontal: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """The poses (n, 2) at which one rigid head best explains turned views `X`; `pose` itself, unless it is clearly off.

    It takes turns: the mean 3D face from the poses, then each camera's pose from that face.
    """
    cell = pd.DataFrame(np.round(pose / _CELL)).groupby([0, 1]).ngroup().to_numpy()
    sample, corrected = np.random.default_rng(0).permutation(len(X))[:_MAX_VIEWS], pose
    for turn in range(_MAX_ROUNDS):
        misses = pd.DataFrame(_misses(X[sample], frontal[sample], corrected[sample])).groupby(cell[sample])
        offset = misses.median()[misses.size() >= _MIN_VIEWS].reindex(cell, fill_value=0).to_numpy()
        if np.abs(offset).max() < (_SETTLED if turn else _CLEARLY_OFF):
            break
        corrected = corrected + offset
    return corrected


def _misses(X: np.ndarray, frontal: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """How much further (n, 2) each view seems turned than its `pose` says."""
    depth = np.average(triangulate(X, frontal, pose).real, axis=0, weights=np.abs(parallax(pose)) ** 2)
    return guess_pose(X, np.column_stack([frontal.mean(axis=0), depth]), np.ones(len(depth))) - pose
