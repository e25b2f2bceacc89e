"""Fitted models as arrays and JSON in one .npz file. Nothing is pickled, so loading runs no code."""

import json
from importlib import import_module
from typing import Any
from zipfile import ZipFile, ZipInfo

import numpy as np
import pandas as pd

from .errors import blame, damaged
from .files import PathLike, as_path, written_whole

FORMAT_VERSION = 1
MAX_BYTES = 8 * 2**30

# The only classes that a file can name. Their public attributes are the format: renaming one needs a migration.
_MODULES = {
    name: module
    for module, names in {
        "landmarks": "Scheme",
        "gaussians": "ClassGaussians",
        "normalize": "NoNormalizer MeanFaceNormalizer RidgeNormalizer PDM2DNormalizer PDM3DNormalizer PoseManifold "
        "Kernel GaussianProcess GPRNormalizer Coupling CGPRNormalizer ContinuousNormalizer",
        "normalize.prior": "FacePrior",
        "expression": "FrontalSVM ThinPlateSpline HoKashyap SplineClassifier",
        "recognition": "ExpressionRecognizer PosewiseSVM",
        "analysis.model": "AnalysisModel",
    }.items()
    for name in names.split()
}


def save(model: Any, path: PathLike) -> None:
    """Write a poseinv model to `path`, whole or not at all.

    GPR and CGPR models contain their training faces: treat those files as personal data.
    """
    arrays: dict[str, np.ndarray] = {}
    document = json.dumps({"format": "poseinv", "version": FORMAT_VERSION, "model": _encode(model, arrays)})
    with written_whole(path) as draft, ZipFile(draft, "w") as archive:
        archive.writestr(ZipInfo("model.json"), document)  # ZipInfo has a fixed date, so equal models give equal files
        for name, array in arrays.items():
            with archive.open(ZipInfo(name), "w") as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def load(path: PathLike) -> Any:
    """Read a model that `save` wrote, in this release or an earlier one."""
    path = as_path(path)
    message = "it is damaged, or not a poseinv model; copy it again, or make one with poseinv train."
    with blame(path), damaged(message), ZipFile(path) as archive:
        too_large = sum(member.file_size for member in archive.infolist()) > MAX_BYTES
        document = {} if too_large else json.loads(archive.read("model.json"))
        if not too_large and document["version"] <= FORMAT_VERSION:
            return _decode(document["model"], archive)
    if too_large:
        raise MemoryError(f"{path}: it unpacks to over {MAX_BYTES >> 30} GB, the limit; train a smaller model.")
    raise ValueError(
        f"{path}: it is from a newer release (format {document['version']}; this one reads up to {FORMAT_VERSION}); "
        "upgrade poseinv."
    )


def is_storable(value: Any) -> bool:
    """Whether `save` would take `value`."""
    try:
        _encode(value, {})
    except TypeError:
        return False
    return True


def _class(name: str) -> type:
    return getattr(import_module(f"{__package__}.{_MODULES[name]}"), name)


def _encode(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray):
        name = f"{len(arrays)}.npy"
        arrays[name] = value.astype(str) if value.dtype == object else value
        return {"array": name}
    if isinstance(value, list):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, tuple):
        return {"tuple": _encode(list(value), arrays)}
    if isinstance(value, dict):
        return {"dict": {key: _encode(item, arrays) for key, item in value.items()}}
    if isinstance(value, pd.DataFrame):
        return {"table": _encode({name: value[name].to_numpy() for name in value}, arrays)}
    name = type(value).__name__
    if name not in _MODULES or type(value) is not _class(name):
        raise TypeError(f"A {name} cannot be saved; only poseinv's own models can. Save its arrays with numpy.savez.")
    return {"class": name, "state": _encode({key: item for key, item in vars(value).items() if key[0] != "_"}, arrays)}


def _decode(node: Any, archive: ZipFile) -> Any:
    match node:
        case list():
            return [_decode(item, archive) for item in node]
        case {"array": name}:
            with archive.open(name) as member:
                array = np.lib.format.read_array(member, allow_pickle=False)
                if member.read():  # the checksum is tested at the member's end
                    raise ValueError(f"{name} is longer than its header says")
                return array
        case {"tuple": items}:
            return tuple(_decode(items, archive))
        case {"dict": dict(items)}:
            return {key: _decode(item, archive) for key, item in items.items()}
        case {"table": columns}:
            return pd.DataFrame(_decode(columns, archive))
        case {"class": name, "state": state}:
            model: Any = object.__new__(_class(name))
            vars(model).update(_decode(state, archive))
            return model
    return node
