"""Synthetic people, as detectors other than ours might mark them up."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from poseinv import view
from poseinv.data import load_head
from poseinv.data.head import Head
from poseinv.landmarks import EXPRESSIONS, IBUG68, SCHEMES, mirror

from .looks import random_units

SCHEME = SCHEMES["inner51"]
HEAD = load_head().at(load_head().landmarks[list(SCHEME.ibug)])
_DISTANCE, _DETECTOR_NOISE = 900, 0.3  # mm


def ict_head(data: Path) -> Head:
    """ICT-FaceKit's head, which was built from scans, at the same points as `HEAD`."""
    with np.load(data / "ict/model68.npz") as file:
        mean, identity, units = (IBUG68.take(file[name], SCHEME) for name in ("mean", "identity", "blendshapes"))
        return replace(HEAD, mean=mean, identity=identity, units=units, unit_names=tuple(file["blendshape_names"]))


def random_field(n: int, smooth: float, rough: float, rng: np.random.Generator) -> np.ndarray:
    """Values (n, L, 3) that points within 15 mm share (`smooth`), plus each point's own (`rough`)."""
    shared = smooth**2 * np.exp(-cdist(HEAD.mean, HEAD.mean, "sqeuclidean") / (2 * 15**2))
    root = np.linalg.cholesky(shared + (rough**2 + 1e-6) * np.eye(SCHEME.size))
    return root @ rng.normal(size=(n, SCHEME.size, 3))


def displaced_people(
    head: Head, n: int, smooth: float, rough: float, gain: float, rng: np.random.Generator, wild: float = 0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """3D faces at rest and with an expression, and its label. Each is marked up by a detector of its own.

    That detector misplaces points symmetrically by `smooth` and `rough` mm, and scales their motion by 1 ± `gain`.
    A share of the people are `wild`: they add a few units at random, each on one side only.
    """
    labels = rng.choice(EXPRESSIONS, n)
    units = np.array([random_units(head.unit_names, label, rng.uniform(0.5, 1.2), rng) for label in labels])
    units += (rng.random((n, 1)) < wild) * (rng.random(units.shape) < 0.1) * rng.uniform(0.3, 1, units.shape)
    motion = head.vertices(units=units) - head.mean
    offset, response = random_field(n, smooth, rough, rng), random_field(n, gain, 0, rng)
    rest = head.vertices(rng.normal(0, 1.1, (n, len(head.identity)))) + (offset + mirror(offset, SCHEME)) / 2**0.5
    motion *= 1 + (response + response[:, list(SCHEME.mirror)]) / 2**0.5
    stretch = rng.normal(1, [0.01, 0.03, 0.06], (n, 1, 3))
    return rest * stretch, (rest + motion) * stretch, labels


def random_poses(n: int, rng: np.random.Generator) -> np.ndarray:
    return rng.uniform([-50, -28], [50, 28], (n, 2))


def photographed(faces: np.ndarray, pose: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return view(faces, pose, _DETECTOR_NOISE, _DISTANCE, rng)
