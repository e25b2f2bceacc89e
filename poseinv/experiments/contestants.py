"""What takes part in the experiments of Rudovic et al.: any normaliser, and the references that it is read against."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..data import TEST_POSES, Pairs, synthesize, view
from ..expression import FrontalSVM
from ..landmarks import Faces, align_similarity, flatten
from ..normalize import NoNormalizer
from ..recognition import ExpressionRecognizer, PosewiseSVM

LIMIT, POSEWISE, FRONTAL = "known-pose limit", "pose-wise SVMs", "frontal view"


class Answer(NamedTuple):
    """A label for each view, and its frontal face from a contestant that makes one."""

    labels: np.ndarray
    frontal: np.ndarray | None = None


Answerer = Callable[[Pairs, float], Answer]  # takes test views and their noise


def fit_recognizer(normalizer: Any, pairs: Pairs) -> ExpressionRecognizer:
    """`normalizer`, and the SVM on true frontal faces that every method shares. Probabilities are not calibrated."""
    recognizer = ExpressionRecognizer(normalizer, FrontalSVM(pairs.views.scheme, n_folds=0))
    return recognizer.fit(pairs.X, pairs.views.label("expression"), pairs.frontal, pairs.pose)


def answer_with(recognizer: ExpressionRecognizer, X: np.ndarray) -> Answer:
    frontal = recognizer.normalizer_.predict(X)
    return Answer(recognizer.label(frontal), frontal)


class Contestant:
    """Learns from 3D training faces, and is then tested at its `poses`."""

    poses = TEST_POSES

    def learn(self, train: Faces) -> Answerer:
        raise NotImplementedError


@dataclass(frozen=True)
class Normalised(Contestant):
    """Algorithm 1, with a `normalizer` that has seen the 35 training poses."""

    normalizer: Any

    def learn(self, train: Faces) -> Answerer:
        recognizer = fit_recognizer(self.normalizer, synthesize(train))
        return lambda test, sigma: answer_with(recognizer, test.X)


@dataclass(frozen=True)
class FrontalView(Contestant):
    """The classifier alone, on faces that were never turned."""

    poses = np.zeros((1, 2))

    def learn(self, train: Faces) -> Answerer:
        recognizer = fit_recognizer(NoNormalizer(train.scheme), synthesize(train, self.poses))
        return lambda test, sigma: Answer(recognizer.label(test.X))


@dataclass(frozen=True)
class KnownPoseLimit(Contestant):
    """The best linear map that the training faces give, if it is told each view's true pose and noise."""

    def learn(self, train: Faces) -> Answerer:
        recognizer = fit_recognizer(NoNormalizer(train.scheme), synthesize(train, FrontalView.poses))

        def answer(test: Pairs, sigma: float) -> Answer:
            by_pose = zip(np.split(test.X, len(self.poses)), self.poses)
            frontal = np.concatenate([known_pose_limit(train, views, pose, sigma) for views, pose in by_pose])
            return Answer(recognizer.label(frontal), frontal)

        return answer


@dataclass(frozen=True)
class Posewise(Contestant):
    """An SVM for each pose, and no normalising."""

    def learn(self, train: Faces) -> Answerer:
        pairs = synthesize(train)
        svms = PosewiseSVM(train.scheme).fit(pairs.X, pairs.views.label("expression"), pairs.pose)
        return lambda test, sigma: Answer(svms.predict(test.X))


REFERENCES = {LIMIT: KnownPoseLimit(), POSEWISE: Posewise(), FRONTAL: FrontalView()}


def known_pose_limit(train: Faces, X: np.ndarray, pose: np.ndarray, sigma: float) -> np.ndarray:
    """The best linear map for views `X`, told their one true `pose` and noise, and given 3D training faces.

    A point that is NaN in any view is hidden in all.
    """
    visible = np.isfinite(X).all(axis=(0, 2))
    seen, frontal = view(train.points, pose)[:, visible], train.points[..., :2]
    inputs, outputs = (flatten(align_similarity(faces, faces.mean(axis=0))) for faces in (seen, frontal))
    size = inputs.shape[1]
    joint = np.cov(inputs.T, outputs.T)
    gain = np.linalg.solve(joint[:size, :size] + (sigma**2 + 1e-3) * np.eye(size), joint[:size, size:])
    departure = flatten(align_similarity(X[:, visible], seen.mean(axis=0))) - inputs.mean(axis=0)
    return (outputs.mean(axis=0) + departure @ gain).reshape(X.shape)
