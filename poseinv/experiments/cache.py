"""Fits and results, kept in the user's cache folder under their data, their parameters and the package's source."""

import hashlib
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import joblib
import numpy as np
from sklearn.base import clone

from ..data import Pairs
from ..files import cache_folder
from ..landmarks import Faces
from ..storage import is_storable, load, save
from .study import Size

T = TypeVar("T")
_KEEP_SECONDS = 86400  # for what other versions of the source left


@cache
def _source_digest() -> str:
    files = sorted(path for path in Path(__file__).parents[1].rglob("*") if path.suffix in (".py", ".npz"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:16]


def _folder() -> Path:
    folder = cache_folder() / "fits" / _source_digest()
    if not folder.exists():
        for old in folder.parent.glob("*"):
            if time.time() - old.stat().st_mtime > _KEEP_SECONDS:
                shutil.rmtree(old, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def _fingerprint(value: Any) -> Any:
    """`value` in a form whose hash depends on its content alone."""
    if isinstance(value, Pairs):
        return _fingerprint(value.views), _fingerprint(value.frontal)
    if isinstance(value, Faces):
        return _fingerprint(value.points), value.labels.to_csv(), repr(vars(value.scheme))
    if isinstance(value, np.ndarray):
        return np.ascontiguousarray(value.astype(str) if value.dtype == object else value)
    if hasattr(value, "get_params"):
        return type(value).__name__, [(name, _fingerprint(item)) for name, item in value.get_params(deep=False).items()]
    return repr(vars(value)) if hasattr(value, "__dict__") else repr(value)


def cached(work: Callable[..., T], *arguments: Any) -> T:
    """`work(*arguments)`, or its stored result. A user's own estimator is never cached, as its source may change."""
    if not all(isinstance(argument, Faces | Pairs | Size) or is_storable(argument) for argument in arguments):
        return work(*arguments)
    key = "".join(joblib.hash(_fingerprint(argument)) or "" for argument in (work.__qualname__, *arguments))
    path = _folder() / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.npz"
    with suppress(FileNotFoundError, ValueError):
        return load(path)
    result = work(*arguments)
    save(result, path)
    return result


def fit_pairs(model: Any, pairs: Pairs) -> Any:
    """A copy of the normaliser `model`, fitted to `pairs`."""
    model = clone(model, safe=False)
    model.fit(pairs.X, pairs.frontal, pose=pairs.pose)
    return model


def fitted(model: Any, pairs: Pairs) -> Any:
    """`fit_pairs`, from the cache if it has been done before."""
    return cached(fit_pairs, model, pairs)
