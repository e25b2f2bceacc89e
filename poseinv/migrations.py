"""Bring models from files of an earlier format up to date, so that they give the answers that they gave."""

from typing import Any

from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from .normalize import CGPRNormalizer, ContinuousNormalizer, GPRNormalizer, Kernel
from .recognition import ExpressionRecognizer


class _AnalysisModel:
    """In format 1, the recogniser that `train` made."""

    normalizer: Any
    classifier: Any
    neutral: Any
    relative_classifier: Any


FORMAT_1_CLASSES: dict[str, type] = {"AnalysisModel": _AnalysisModel}


def from_format_1(model: Any) -> Any:
    """Update one object, whose parts have been updated already."""
    state = vars(model)
    match model:
        case Kernel():
            state["profile"] = "rbf"
        case ContinuousNormalizer():
            state.update(n_sides=4, correct_poses=False)
        case GPRNormalizer():
            state["interpolate"] = None if isinstance(model, CGPRNormalizer) else False
            if "experts_" in state:
                model.interpolations_ = [_interpolation(model, k) for k in range(len(model.poses_))]
        case ExpressionRecognizer() if "classes_" in state:
            # Its neutral face was not kept, and the mean of all its faces is the nearest thing.
            model.scheme_, model.neutral_ = model.classifier_.scheme_, model.normalizer_.mean_face_
            model.relative_classifier_ = None
        case _AnalysisModel():
            recognizer = ExpressionRecognizer(FrozenEstimator(model.normalizer), clone(model.classifier))
            recognizer.normalizer_, recognizer.scheme_ = model.normalizer, model.normalizer.scheme_
            recognizer.classifier_, recognizer.relative_classifier_ = model.classifier, model.relative_classifier
            recognizer.neutral_, recognizer.classes_ = model.neutral, model.classifier.classes_
            return recognizer
    return model


def _interpolation(model: GPRNormalizer, k: int) -> Any:
    """The blend interpolated between the poses that it was coupled to, and took every face to be off its pose."""
    if not (isinstance(model, CGPRNormalizer) and model.coupling == "blend"):
        return model.interpolation(k)
    coupled = [link.source for link in model.active_couplings() if link.target == k]
    return model.interpolation(k, coupled, share_on_pose=0)
