"""Build the default model from synthetic faces alone.

python data_prep/render_training_set.py build/rendered.npz
python data_prep/build_default_model.py build/rendered.npz

The normaliser learns from what two detectors report on rendered heads, and from the mesh's own points,
displaced at random as other detectors might place them. The classifiers learn from the displaced points only:
on detector output they latch on to that detector's habits.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.frozen import FrozenEstimator

from poseinv import ContinuousNormalizer, ExpressionRecognizer, FrontalSVM, save, view
from poseinv.analysis.model import DEFAULT_MODEL_FILE
from poseinv.data import load_head
from poseinv.landmarks import EXPRESSIONS, IBUG68, SCHEMES, mirror

SCHEME = SCHEMES["inner51"]
HEAD = load_head().at(load_head().landmarks[list(SCHEME.ibug)])
# Of EXPRESSIONS. Most real faces are neutral or smiling, and real smiles are often slight.
SHARES = [0.27, 0.066, 0.066, 0.066, 0.4, 0.066, 0.066]
WEAKEST_SMILE, WEAKEST_OTHER, STRONGEST = 0.15, 0.7, 1.3
DISTANCE, DETECTOR_NOISE = 900, 0.3  # mm


def random_field(n: int, smooth: float, rough: float, rng: np.random.Generator) -> np.ndarray:
    """Values (n, L, 3) that points within 15 mm share (`smooth`), plus each point's own (`rough`)."""
    covariance = smooth**2 * np.exp(-cdist(HEAD.mean, HEAD.mean, "sqeuclidean") / (2 * 15**2))
    return np.linalg.cholesky(covariance + (rough**2 + 1e-6) * np.eye(SCHEME.size)) @ rng.normal(
        size=(n, SCHEME.size, 3)
    )


def displaced_people(
    n: int, smooth: float, rough: float, gain: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """3D faces at rest and with an expression, and its label. Each is marked up by a detector of its own.

    That detector misplaces points symmetrically by `smooth` and `rough` mm, and scales their motion by 1 ± `gain`.
    """
    labels = rng.choice(EXPRESSIONS, n, p=SHARES)
    strength = rng.uniform(np.where(labels == "happy", WEAKEST_SMILE, WEAKEST_OTHER), STRONGEST)
    motion = HEAD.vertices(units=strength[:, None] * [HEAD.styled(label, rng) for label in labels]) - HEAD.mean
    offset, response = random_field(n, smooth, rough, rng), random_field(n, gain, 0, rng)
    rest = HEAD.vertices(rng.normal(0, 1.1, (n, len(HEAD.identity)))) + (offset + mirror(offset, SCHEME)) / 2**0.5
    motion *= 1 + (response + response[:, list(SCHEME.mirror)]) / 2**0.5
    stretch = rng.normal(1, [0.01, 0.03, 0.06], (n, 1, 3))
    return rest * stretch, (rest + motion) * stretch, labels


def fit_normalizer(rendered: Path, rng: np.random.Generator) -> ContinuousNormalizer:
    with np.load(rendered) as file:
        pose = file["pose"]
        sets = [IBUG68.take(file[name], SCHEME) * [1, -1] for name in ("mesh468", "mesh478")]
    faces = displaced_people(len(pose), smooth=1.5, rough=1.2, gain=0, rng=rng)[1]
    sets.append(
        np.stack([view(faces, angles, DETECTOR_NOISE, DISTANCE, rng) for angles in pose.swapaxes(0, 1)], axis=1)
    )
    views, poses = np.concatenate(sets), np.concatenate([pose] * len(sets))
    frontal = np.broadcast_to(views[:, :1], views.shape)
    found = np.isfinite(views + frontal).all(axis=(2, 3))
    return ContinuousNormalizer(SCHEME, smooth=0.8, rough=0.4).fit(views[found], frontal[found], poses[found])


def build(rendered: Path) -> ExpressionRecognizer:
    rng = np.random.default_rng(0)
    normalizer = fit_normalizer(rendered, rng)
    rest, faces, labels = displaced_people(24_000, smooth=0.8, rough=1.8, gain=0.3, rng=rng)
    pose = rng.uniform([-50, -28], [50, 28], (len(faces), 2)) * (rng.random((len(faces), 1)) < 0.5)
    views = view(faces, pose, DETECTOR_NOISE, DISTANCE, rng)
    # A real reference frame is neither quite frontal nor quite at rest.
    neutral = view(rest + random_field(len(rest), 0.4, 0.3, rng), rng.normal(0, 6, pose.shape), 0, DISTANCE)
    recognizer = ExpressionRecognizer(FrozenEstimator(normalizer), FrontalSVM(C=1e-4, balance=0))
    return recognizer.fit(views, labels, neutral=neutral)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rendered", type=Path)
    save(build(parser.parse_args().rendered), DEFAULT_MODEL_FILE)
