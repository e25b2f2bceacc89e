"""The first, heavy pass: take the pose out of every face, and give it a status."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..landmarks import IBUG68, Faces, Scheme, status
from ..normalize import GPRNormalizer, Inference, normalise
from ..normalize.continuous import is_out_of_range
from ..readers import ROW_COLUMNS, rename_clashes
from .columns import INFERRED_COLUMNS, RECORDING, is_ok
from .model import Model


def frontalise(faces: Faces, model: Model) -> Faces:
    """The faces as 68 points, with their `frontal` points, and `INFERRED_COLUMNS` among their labels.

    Points that the file's scheme lacks count as hidden. Those that the model's scheme lacks have no frontal place.
    """
    everything = faces.widen().points
    found = model.judge.infer(IBUG68.take(everything, model.judge.scheme_), by_point=False)
    seen = IBUG68.take(everything, model.scheme)
    if model.normalizer is model.judge:
        frontal, uncertainty, verdict = found.frontal, found.uncertainty, found.status
        n_ignored = found.ignored.sum(axis=1)
    else:
        frontal, uncertainty, verdict = _normalise_whole_faces(model, seen, found)
        n_ignored = np.zeros(len(faces))
    verdict = np.where(verdict == status.OK, _what_is_hidden(seen, model.scheme), verdict)
    verdict = np.where(is_ok(faces), verdict, faces.label("status"))
    inferred = np.column_stack([found.pose, found.roll, uncertainty, found.noise, n_ignored])
    frontal, doubtful = model.scheme.widen(frontal), ~np.isin(verdict, status.MEASURED)
    inferred[doubtful] = frontal[doubtful] = np.nan

    own = faces.labels.columns[len(ROW_COLUMNS) :]
    labels = faces.labels.set_axis([*ROW_COLUMNS, *rename_clashes(own, (*INFERRED_COLUMNS, RECORDING))], axis=1)
    labels["status"] = verdict
    labels = pd.concat([labels, pd.DataFrame(inferred, columns=INFERRED_COLUMNS)], axis=1)
    return Faces(everything, labels, IBUG68, frontal)


def _what_is_hidden(seen: np.ndarray, scheme: Scheme) -> np.ndarray:
    """The status of faces that are sound. Half of a part is too little: the label would come from the filling."""
    hidden = np.isnan(seen).any(axis=2)

    def lacks(region: str) -> np.ndarray:
        points = list(scheme.regions.get(region, ()))
        return hidden[:, points].sum(axis=1) >= max(len(points) / 2, 1)

    faults = {status.MOUTH_HIDDEN: lacks("outer_lips"), status.EYES_HIDDEN: lacks("left_eye") & lacks("right_eye")}
    return np.select(list(faults.values()), list(faults), status.OK)


def _normalise_whole_faces(
    model: Model, seen: np.ndarray, found: Inference
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Frontal faces, uncertainty and status, for a normaliser that can neither fill points in nor judge a face."""
    verdict = found.status.copy()
    verdict[(verdict == status.OK) & np.isnan(seen).any(axis=(1, 2))] = status.TOO_FEW_POINTS
    if isinstance(model.normalizer, GPRNormalizer):
        verdict[(verdict == status.OK) & is_out_of_range(found.pose, model.normalizer.poses_)] = (
            status.POSE_OUT_OF_RANGE
        )
    frontal, uncertainty, usable = np.full(seen.shape, np.nan), np.zeros(len(seen)), verdict == status.OK
    if usable.any():
        frontal[usable], uncertainty[usable] = normalise(model.normalizer, seen[usable])
    return frontal, np.where(uncertainty > 0, uncertainty, np.nan), verdict


def refuse(faces: Faces, rows: np.ndarray, reason: str) -> Faces:
    """The same faces, with the status `reason` and no numbers in the masked `rows`."""
    if not rows.any():
        return faces
    labels = faces.labels.assign(status=np.where(rows, reason, faces.labels["status"]))
    labels.loc[rows, list(INFERRED_COLUMNS)] = np.nan
    return replace(faces, labels=labels, frontal=np.where(rows[:, None, None], np.nan, faces.normalised()))
