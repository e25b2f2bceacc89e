"""The experiments of McCall and Trivedi, for their pipeline and with the pose normalised first."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..data import pose_grid, synthesize, view
from ..expression import SplineClassifier, ThinPlateSpline
from ..landmarks import IBUG68, SCHEMES, Faces, Scheme, level
from ..normalize import ContinuousNormalizer
from ..parallel import run_all
from ..video.clips import Clip
from .cache import cached, fit_pairs
from .study import Size, folds, get_size

FIVE_EXPRESSIONS = ("happy", "angry", "sad", "disgust", "surprise")
PAPER, FROM_ALL, FROM_TEN = "spline alone", "normalised, all points", "normalised, ten points"
TURNS = [(pan, 0) for pan in (0, 10, 20, 30, 45)] + [(0, tilt) for tilt in (-30, -20, -10, 10, 20, 30)]
_TEN = SCHEMES["tps10"]
_CLIPS, _FRAMES, _TRACKING_NOISE = 10, 30, 0.5


@dataclass(frozen=True)
class SplineFeatures:
    """From views in `scheme` to rows for `SplineClassifier`, through a fitted `normalizer` if there is one."""

    scheme: Scheme
    normalizer: Any = None

    def ten_points(self, X: np.ndarray) -> np.ndarray:
        if self.normalizer is None:
            return self.scheme.take(X, _TEN)
        own = self.normalizer.scheme_
        return own.take(self.normalizer.predict(self.scheme.take(X, own)), _TEN)

    def __call__(self, X: np.ndarray, neutral: np.ndarray) -> np.ndarray:
        """Describe each view (n, L, 2) against its own frontal `neutral` face: (n, L, 2), or (L, 2) for all."""
        references, owner = np.unique(np.broadcast_to(neutral, X.shape), axis=0, return_inverse=True)
        points, rows = self.ten_points(X), np.empty((len(X), 2 * _TEN.size + 1))
        for at, reference in enumerate(level(self.ten_points(references), _TEN)):
            rows[owner == at] = ThinPlateSpline(reference).describe(points[owner == at])
        return rows


def pipelines(train: Faces) -> dict[str, SplineFeatures]:
    """The paper's pipeline and, for 3D faces, the two that normalise the pose first."""
    found = {PAPER: SplineFeatures(train.scheme)}
    for name, faces in ((FROM_ALL, train), (FROM_TEN, train.select(_TEN))) if train.points.shape[-1] == 3 else ():
        found[name] = SplineFeatures(train.scheme, fit_pairs(ContinuousNormalizer(faces.scheme), synthesize(faces)))
    return found


def strong_faces(faces: Faces) -> tuple[Faces, np.ndarray]:
    """The five expressions at intensities 3 and 4, and for each the frontal neutral face (n, L, 2) of its person."""
    strong = faces[np.isin(faces.label("expression"), FIVE_EXPRESSIONS) & (faces.label("intensity") >= 3)]
    rest = faces[faces.label("intensity") == 0]
    keys = [name for name in ("subject", "sequence") if name in faces.labels]
    partner = pd.MultiIndex.from_frame(rest.labels[keys]).get_indexer(pd.MultiIndex.from_frame(strong.labels[keys]))
    if (partner < 0).any():
        raise ValueError(
            f"Subject {strong.label('subject')[partner.argmin()]} has no neutral face; add it, or drop them."
        )
    return strong, rest.points[partner, :, :2]


def describe_clips(clips: Sequence[Clip], sigma: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows, labels and clip numbers for `SplineClassifier.fit`, from true landmarks with `sigma` mm of noise."""
    solids, rng = [IBUG68.take(clip.landmarks(), _TEN) for clip in clips], np.random.default_rng(0)
    rows = [SplineFeatures(_TEN)(view(solid, (0, 0), sigma, random_state=rng), solid[0, :, :2]) for solid in solids]
    numbers = np.repeat(range(len(clips)), list(map(len, clips)))
    return np.concatenate(rows), np.concatenate([clip.labels for clip in clips]), numbers


def _one_person(train: Faces, test: Faces) -> pd.DataFrame:
    person, rng = test[test.label("subject") == test.label("subject")[0]], np.random.default_rng(0)
    strong, neutral = strong_faces(person)
    peaks = strong[strong.label("intensity") == strong.label("intensity").max()]
    rest = person.points[person.label("intensity") == 0][0]
    labels = np.repeat(peaks.label("expression"), _CLIPS * _FRAMES)

    def record(pose: tuple[float, float]) -> np.ndarray:
        strength = np.repeat(rng.uniform(0.7, 1.1, len(labels) // _FRAMES), _FRAMES)[:, None, None]
        held = rest + strength * np.repeat(peaks.points - rest, _CLIPS * _FRAMES, axis=0)
        return view(held, pose, _TRACKING_NOISE, random_state=rng)

    training, tests, rows = record((0, 0)), {pose: record(pose) for pose in TURNS}, []
    for name, features in pipelines(train).items():
        classifier = SplineClassifier().fit(features(training, neutral[0]), labels, np.arange(len(labels)) // _FRAMES)
        for (pan, tilt), views in tests.items():
            clips = np.split(features(views, neutral[0]), len(labels) // _FRAMES)
            predicted = np.concatenate([classifier.decode(clip, "greedy") for clip in clips])
            rows.append(
                pd.DataFrame({"method": name, "pan": pan, "tilt": tilt, "expression": labels, "predicted": predicted})
            )
    return pd.concat(rows).value_counts(sort=False).reset_index()


def run_one_person(faces: Faces, size: str | Size = "quick") -> pd.DataFrame:
    """Tables 1 to 4: counts of frames by method, pose, expression and prediction.

    One held-out person holds each expression in ten frontal training clips, and in ten more at each pose.
    The clips are of landmarks, with 0.5 mm of tracking noise, and are decoded by equation 13.
    """
    return cached(_one_person, *folds(faces, size)[0])


def _last_three(faces: Faces) -> tuple[Faces, np.ndarray, np.ndarray]:
    """The last three frames of each sequence, their neutral faces, and each one's sequence number.

    A cohort has no sequences, so intensities 3 and 4 and the face halfway between them stand in.
    """
    strong, neutral = strong_faces(faces)
    keys = [name for name in ("subject", "expression", "sequence") if name in faces.labels]
    sequence = strong.labels.groupby(keys, sort=False).ngroup().to_numpy()
    if "sequence" in keys:
        return strong, neutral, sequence
    first = np.unique(sequence, return_index=True)[1]
    halfway = Faces(
        np.array([strong.points[sequence == at].mean(axis=0) for at in sequence[first]]),
        strong.labels.iloc[first],
        strong.scheme,
    )
    return (
        Faces.concat([strong, halfway]),
        np.concatenate([neutral, neutral[first]]),
        np.r_[sequence, sequence[first]],
    )


def _new_people(train: Faces, test: Faces, repeats: int) -> pd.DataFrame:
    (known, known_neutral, sequence), (new, new_neutral, _) = _last_three(train), _last_three(test)
    labels, rows = known.label("expression"), []
    views = {"frontal": new.points[..., :2]}
    if new.points.shape[-1] == 3:
        views["turned"] = view(new.points, np.random.default_rng(0).uniform([-45, -30], [45, 30], (len(new), 2)))
    for name, features in pipelines(train).items():
        rng, learnt = np.random.default_rng(0), features(known.points[..., :2], known_neutral)
        asked = np.concatenate([features(X, new_neutral) for X in views.values()])
        predicted = []
        for _ in range(repeats):
            drawn = [rng.permutation(np.unique(sequence[labels == label]))[:20] for label in FIVE_EXPRESSIONS]
            chosen = np.isin(sequence, np.concatenate(drawn))
            predicted.append(SplineClassifier().fit(learnt[chosen], labels[chosen]).predict(asked))
        truth = pd.concat([new.labels[["subject", "expression"]].assign(view=kind) for kind in views] * repeats)
        rows.append(
            truth.assign(method=name, predicted=np.concatenate(predicted)).value_counts(sort=False).reset_index()
        )
    return pd.concat(rows)


def run_new_people(faces: Faces, size: str | Size = "quick") -> pd.DataFrame:
    """Table 5: counts by method, view, subject, expression and prediction, over draws of 20 sequences an expression.

    "turned" views are at random poses within ±45° of pan and ±30° of tilt.
    """
    splits = folds(faces, size)
    return pd.concat(
        run_all(cached, [(_new_people, *fold, get_size(size).repeats // len(splits)) for fold in splits], -1)
    )


def _by_pose(train: Faces, test: Faces) -> pd.DataFrame:
    (known, known_neutral), (new, new_neutral), rows = strong_faces(train), strong_faces(test), []
    seen = synthesize(new, pose_grid(5))
    for name, features in pipelines(train).items():
        classifier = SplineClassifier().fit(features(known.points[..., :2], known_neutral), known.label("expression"))
        predicted = classifier.predict(features(seen.X, np.tile(new_neutral, (len(seen) // len(new), 1, 1))))
        scored = seen.views.labels.assign(method=name, accuracy=100.0 * (predicted == seen.views.label("expression")))
        rows.append(scored.groupby(["method", "pan", "tilt", "subject"])["accuracy"].mean().reset_index())
    return pd.concat(rows)


def run_spline_by_pose(faces: Faces, size: str | Size = "quick") -> pd.DataFrame:
    """Accuracy on new people by method, pose and subject, after training on frontal views alone."""
    return pd.concat(run_all(cached, [(_by_pose, *fold) for fold in folds(faces, size)], -1))
