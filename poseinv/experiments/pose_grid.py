"""The main experiment of Rudovic et al.: train at 35 poses, then normalise and classify new people at 247."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..data import TEST_POSES, TRAIN_POSES, synthesize, view
from ..expression import FrontalSVM
from ..landmarks import MEASURES, SCHEMES, Faces, align_similarity, flatten, measure, rmse
from ..normalize import ContinuousNormalizer, PoseManifold
from ..parallel import run_all
from ..recognition import PosewiseSVM
from .cache import cached, fit_pairs
from .study import Methods, Size, folds, get_size, standard_methods

LIMIT, POSEWISE, FRONTAL = "known-pose limit", "pose-wise SVMs", "frontal view"
TRAINED, UNSEEN = "trained", "unseen"


class GridResults(NamedTuple):
    """`errors`: rmse, accuracy and the drift of each measure, by method, sigma, pose and subject.

    `confusion`: the count of each expression and prediction, by method, sigma, kind of pose and subject.
    """

    errors: pd.DataFrame
    confusion: pd.DataFrame


def pose_kind(pose: np.ndarray) -> np.ndarray:
    return np.where((pose[:, None] == TRAIN_POSES).all(axis=2).any(axis=1), TRAINED, UNSEEN)


def known_pose_limit(train: Faces, X: np.ndarray, pose: np.ndarray, sigma: float) -> np.ndarray:
    """The best linear map for views `X`, told their one true `pose` and noise, and given 3D training faces."""
    seen, frontal = view(train.points, pose), train.points[..., :2]
    inputs, outputs = (flatten(align_similarity(faces, faces.mean(axis=0))) for faces in (seen, frontal))
    size = inputs.shape[1]
    joint = np.cov(inputs.T, outputs.T)
    gain = np.linalg.solve(joint[:size, :size] + (sigma**2 + 1e-3) * np.eye(size), joint[:size, size:])
    departure = flatten(align_similarity(X, seen.mean(axis=0))) - inputs.mean(axis=0)
    return (outputs.mean(axis=0) + departure @ gain).reshape(X.shape)


def _sample(test: Faces, size: Size) -> Faces:
    if size.every_intensity:
        return test
    return test[np.sort(test.labels.groupby(["subject", "expression"]).sample(random_state=0).index)]


def _answerer(
    name: str, method: Any, train: Faces
) -> Callable[[np.ndarray, float], tuple[np.ndarray | None, np.ndarray]]:
    """A function from views at every test pose, and their noise, to frontal faces (if any) and labels."""
    pairs = synthesize(train)
    if name == POSEWISE:
        posewise = PosewiseSVM(train.scheme).fit(pairs.X, pairs.views.label("expression"), pairs.pose)
        return lambda X, sigma: (None, posewise.predict(X))
    svm = FrontalSVM(train.scheme, n_folds=0).fit(train.points[..., :2], train.label("expression"))
    model = None if method is None else fit_pairs(method, pairs)

    def answer(X: np.ndarray, sigma: float) -> tuple[np.ndarray | None, np.ndarray]:
        if name == FRONTAL:
            return None, svm.predict(X)
        if name == LIMIT:
            by_pose = zip(np.split(X, len(TEST_POSES)), TEST_POSES)
            frontal = np.concatenate([known_pose_limit(train, views, pose, sigma) for views, pose in by_pose])
        else:
            assert model is not None
            frontal = model.predict(X)
        return frontal, svm.predict(frontal)

    return answer


def _score(name: str, method: Any, train: Faces, test: Faces, size: Size) -> tuple[pd.DataFrame, pd.DataFrame]:
    answer, test = _answerer(name, method, train), _sample(test, size)
    poses = np.zeros((1, 2)) if name == FRONTAL else TEST_POSES
    errors, confusion = [], []
    for sigma in size.sigmas:
        pairs = synthesize(test, poses, sigma)
        frontal, predicted = answer(pairs.X, sigma)
        rows = pairs.views.labels[["pan", "tilt", "subject", "expression"]].assign(
            method=name, sigma=float(sigma), poses=pose_kind(pairs.pose), predicted=predicted
        )
        scores = pd.DataFrame({"accuracy": 100.0 * (predicted == pairs.views.label("expression"))})
        if frontal is not None:
            scores["rmse"] = rmse(frontal, pairs.frontal)
        if frontal is not None and set(SCHEMES["face39"].ibug) - {8} <= set(test.scheme.ibug):
            measures = measure(frontal, test.scheme)
            facing = measures[~pairs.pose.any(axis=1)].to_numpy()
            scores[list(MEASURES)] = (measures - np.tile(facing, (len(poses), 1))).abs()
        keys = ["method", "sigma", "poses", "subject"]
        errors.append(scores.groupby([rows[key] for key in [*keys, "pan", "tilt"]], sort=False).mean().reset_index())
        confusion.append(rows.value_counts([*keys, "expression", "predicted"], sort=False).reset_index())
    return pd.concat(errors), pd.concat(confusion)


def run_pose_grid(
    faces: Faces, size: str | Size = "quick", methods: Methods | None = None, progress: bool = False
) -> GridResults:
    """Score `methods` (by default, the standard ones and the three references) on 3D `faces`.

    Drift is pose leakage: how far a measure is from what the same method says of the same face seen from the front.
    """
    chosen = methods or standard_methods(faces.scheme) | dict.fromkeys([LIMIT, POSEWISE, FRONTAL])
    jobs = [(_score, *method, *fold, get_size(size)) for method in chosen.items() for fold in folds(faces, size)]
    parts = run_all(cached, jobs, -1, "methods and folds" if progress else None)
    return GridResults(*(pd.concat(tables, ignore_index=True) for tables in zip(*parts)))


def _score_pose(train: Faces, test: Faces, size: Size) -> pd.DataFrame:
    pairs, rows = synthesize(train), []
    estimators: dict[str, Callable[[np.ndarray], np.ndarray]] = {
        f"LDA, {n} dimensions": PoseManifold(train.scheme, n).fit(pairs.X, pairs.pose).predict for n in (2, 6)
    }
    continuous = fit_pairs(ContinuousNormalizer(train.scheme), pairs)
    estimators["continuous"] = lambda X: continuous.infer(X).pose
    for sigma in size.sigmas:
        seen = synthesize(_sample(test, size), TEST_POSES, sigma)
        for name, estimate in estimators.items():
            pose = estimate(seen.X)
            nearest = [
                np.linalg.norm(angles[:, None] - TRAIN_POSES, axis=2).argmin(axis=1) for angles in (pose, seen.pose)
            ]
            scores = pd.DataFrame(np.abs(pose - seen.pose), columns=["pan_error", "tilt_error"])
            scores["accuracy"] = 100.0 * (nearest[0] == nearest[1])
            rows.append(
                scores.groupby(seen.views.labels["subject"])
                .mean()
                .reset_index()
                .assign(method=name, sigma=float(sigma))
            )
    return pd.concat(rows)


def run_pose_accuracy(faces: Faces, size: str | Size = "quick") -> pd.DataFrame:
    """How often the nearest training pose is picked, and the error in degrees, by method, sigma and subject."""
    return pd.concat(run_all(cached, [(_score_pose, *fold, get_size(size)) for fold in folds(faces, size)], -1))
