"""Class labels, checked once for every classifier."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import check_classification_targets

from ..landmarks import check_rows

MAX_CLASSES = 200


def encode_labels(y: ArrayLike, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels, sorted, and each row's position among them."""
    check_rows(n_rows, y=y)
    labels = np.asarray(y)
    if labels.ndim != 1 or pd.isna(labels).any():
        raise ValueError("y must hold one label for each face, with none missing; drop the unlabelled faces.")
    if labels.dtype == object:  # as pandas holds text, and sometimes numbers
        labels = np.array(labels.tolist())
    check_classification_targets(labels)
    classes, codes = np.unique(labels, return_inverse=True)
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise ValueError(f"The labels name {len(classes)} class(es); give between 2 and {MAX_CLASSES}.")
    return classes, codes
