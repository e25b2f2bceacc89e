import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

import poseinv

settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

SMALL_GRID = [(pan, tilt) for pan in (-30, -15, 0, 15, 30) for tilt in (-15, 0, 15)]


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Fits go to a temporary folder; only the detector's weights come from the real cache."""
    from poseinv.video.weights import weight_files

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POSEINV_WEIGHTS", str(weight_files()[0].parent))
        patch.setenv("POSEINV_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def cohort():
    return poseinv.make_cohort(30)


@pytest.fixture(scope="session")
def known(cohort):
    return cohort.query("subject < 24").select("face39")


@pytest.fixture(scope="session")
def new(cohort):
    return cohort.query("subject >= 24").select("face39")


@pytest.fixture(scope="session")
def pairs(known):
    return poseinv.synthesize(known.query("intensity in [0, 4]"), SMALL_GRID)


@pytest.fixture(scope="session")
def continuous(known):
    pairs = poseinv.synthesize(known)
    return poseinv.ContinuousNormalizer().fit(pairs.X, pairs.frontal, pairs.pose)


@pytest.fixture(scope="session")
def pixels(cohort):
    """Twelve turned faces of one person as a detector would give them: 68 points, y down, some beyond 1000."""
    pose = np.column_stack([np.linspace(-30, 30, 12), np.linspace(10, -10, 12)])
    return (poseinv.view(cohort.points[:24:2], pose) * [2, -2] + [980, 400]).round(2)


def wide_table(points, **columns):
    names = [f"{axis}_{i}" for axis in "xy" for i in range(points.shape[1])]
    coordinates = pd.DataFrame(points.swapaxes(1, 2).reshape(len(points), -1), columns=names)
    return pd.concat([pd.DataFrame(columns, index=range(len(points))), coordinates], axis=1)
