"""Checks that answer a reader in a sentence, and fail a test run."""

import os

import numpy as np
from numpy.typing import ArrayLike

STRICT = "POSEINV_STRICT"  # with this environment variable set, a check that does not hold raises


def largest_difference(mine: ArrayLike, expected: ArrayLike) -> float:
    """Between two arrays of one shape. A NaN that only one of them has is an infinite difference."""
    first, second = np.asarray(mine, dtype=np.float64), np.asarray(expected, dtype=np.float64)
    same = (first == second) | (np.isnan(first) & np.isnan(second))
    gaps = np.abs(first[~same] - second[~same])
    return float(np.where(np.isnan(gaps), np.inf, gaps).max(initial=0))


def how_closely(tolerance: float) -> str:
    return f"to within {tolerance:g}" if tolerance else "exactly"


def check(mine: ArrayLike, packaged: ArrayLike, what: str, tolerance: float = 1e-9) -> None:
    """Say whether the array that a notebook computed, called `what`, is the package's to within `tolerance`."""
    if np.shape(mine) != np.shape(packaged):
        _does_not_hold(f"{what}: ours has shape {np.shape(mine)}, and the package's has {np.shape(packaged)}.")
    elif (difference := largest_difference(mine, packaged)) > tolerance:
        _does_not_hold(f"{what}: differs from the package's by up to {difference:.2g}, where we allow {tolerance:g}.")
    else:
        print(f"✓ {what}: the same as the package's, {how_closely(tolerance)}.")


def claim(holds: bool | np.bool_, sentence: str) -> None:
    """Say whether a `sentence` of the text is true of the values that the notebook ran with."""
    if holds:
        print(f"✓ {sentence}")
    else:
        _does_not_hold(f'With your settings, this no longer holds: "{sentence}"')


def _does_not_hold(message: str) -> None:
    if os.environ.get(STRICT):
        raise AssertionError(message)
    print(f"✗ {message}")
