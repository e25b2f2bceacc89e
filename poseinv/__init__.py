"""Read facial expressions while the head moves."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .analysis import AnalysisModel, analyze, default_model, train
    from .data import TEST_POSES, TRAIN_POSES, make_cohort, pair_views, synthesize, view
    from .expression import FrontalSVM, HoKashyap, SplineClassifier, ThinPlateSpline
    from .landmarks import Faces, Scheme, align_similarity, get_scheme, level, measure, rmse
    from .normalize import CGPRNormalizer, ContinuousNormalizer, GPRNormalizer, PoseManifold
    from .readers import read
    from .recognition import ExpressionRecognizer
    from .storage import load, save

# Names load on first use, so that `poseinv --help` does not wait for scikit-learn.
_HOMES = {
    name: module
    for module, names in {
        "analysis": "AnalysisModel analyze default_model train",
        "data": "TEST_POSES TRAIN_POSES make_cohort pair_views synthesize view",
        "expression": "FrontalSVM HoKashyap SplineClassifier ThinPlateSpline",
        "landmarks": "Faces Scheme align_similarity get_scheme level measure rmse",
        "normalize": "CGPRNormalizer ContinuousNormalizer GPRNormalizer PoseManifold",
        "readers": "read",
        "recognition": "ExpressionRecognizer",
        "storage": "load save",
    }.items()
    for name in names.split()
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'poseinv' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
