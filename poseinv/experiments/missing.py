"""Table 3 of Rudovic et al.: one expression is missing from one pose."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ..data import Pairs, synthesize
from ..expression import FrontalSVM
from ..landmarks import Faces, rmse
from ..normalize import CGPRNormalizer, GPRNormalizer
from ..parallel import run_all
from .cache import cached, fit_pairs
from .pose_grid import FRONTAL
from .real_views import drop_unpaired, pair_recordings
from .study import Methods, Size, folds, standard_methods

FOUR_EXPRESSIONS, PANS, GAPS = ("disgust", "happy", "surprise", "neutral"), (0, -15, -30, -45), (-30, -45)
COMPLETE, LITERAL = "GPR, nothing missing", "CGPR, literal"


def four_views(faces: Faces, random_state: int = 0) -> Pairs:
    """Four expressions at four pans, like the paper's part of Multi-PIE.

    3D faces are taken at full intensity, with 1 mm of noise on every view and on the frontal truth.
    """
    faces = faces[np.isin(faces.label("expression"), FOUR_EXPRESSIONS)]
    if faces.points.shape[-1] == 2:
        pairs = pair_recordings(faces)
        return pairs[np.isin(pairs.pose[:, 0], PANS)]
    faces = faces[np.isin(faces.label("intensity"), (0, faces.label("intensity").max()))]
    pairs = synthesize(faces, [(pan, 0) for pan in PANS], sigma=1, random_state=random_state)
    return Pairs(pairs.views, np.tile(pairs.X[: len(faces)], (len(PANS), 1, 1)))


def is_case(pairs: Pairs, expression: str, pan: float) -> np.ndarray:
    return (pairs.views.label("expression") == expression) & (pairs.pose[:, 0] == pan)


def _score(name: str, method: Any, train: Pairs, test: Pairs) -> pd.DataFrame:
    front = train[train.pose[:, 0] == 0]
    svm = FrontalSVM(train.views.scheme, n_folds=0).fit(front.frontal, front.views.label("expression"))
    complete = fit_pairs(method, train) if name == COMPLETE else None
    rows = []
    for expression, pan in product(FOUR_EXPRESSIONS, GAPS):
        if not len(asked := test[is_case(test, expression, pan)]):
            continue
        frontal = asked.frontal
        if name != FRONTAL:
            frontal = (complete or fit_pairs(method, train[~is_case(train, expression, pan)])).predict(asked.X)
        error = np.nan if name == FRONTAL else rmse(frontal, asked.frontal)
        scores = {"method": name, "rmse": error, "accuracy": 100.0 * (svm.predict(frontal) == expression)}
        rows.append(asked.views.labels[["subject", "expression", "pan"]].assign(**scores))
    return pd.concat(rows)


def run_missing(faces: Faces, size: str | Size = "quick", methods: Methods | None = None) -> pd.DataFrame:
    """RMSE and accuracy on each removed expression and pan, by method and subject."""
    faces, scheme = drop_unpaired(faces) if faces.points.shape[-1] == 2 else faces, faces.scheme
    references = {LITERAL: CGPRNormalizer(scheme, "literal"), COMPLETE: GPRNormalizer(scheme), FRONTAL: None}
    splits = [(four_views(train), four_views(test, random_state=1)) for train, test in folds(faces, size)]
    jobs = [
        (_score, *method, *split)
        for method in (methods or standard_methods(scheme) | references).items()
        for split in splits
    ]
    return pd.concat(run_all(cached, jobs, -1), ignore_index=True)
