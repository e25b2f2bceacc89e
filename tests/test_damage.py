"""Whatever happens to a file, the result is a right answer or one line. POSEINV_CORRUPTIONS=1000 runs it in full."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scipy.io import savemat

import poseinv
from poseinv.cli import main

from .conftest import frontal, long_table, openface, pts, save, wide_table
from .footage import encode, save_photo
from .test_data_sets import as_83_points

pytestmark = pytest.mark.usefixtures("in_tmp_path")
N_CORRUPTIONS = int(os.environ.get("POSEINV_CORRUPTIONS", "16"))


def corruptions(path):
    """Damage the file anew for each seed. Half of the damage falls on its start, where the headers are."""
    sound = Path(path).read_bytes()
    for seed in range(N_CORRUPTIONS):
        rng, data = np.random.default_rng(seed), bytearray(sound)
        start = int(rng.integers(len(data) if seed % 2 else min(len(data), 600)))
        end = start + int(rng.integers(1, 40))
        match seed // 2 % 6:
            case 0 | 1:
                data[start] ^= 1 << int(rng.integers(8))
            case 2:
                del data[start:]
            case 3:
                del data[start:end]
            case 4:
                data[start:end] = rng.bytes(end - start)
            case 5:
                data[start:start] = data[start:end]
        Path(path).write_bytes(data)
        yield seed


def analyse(path, capfd, *options):
    """The rows from the damaged file, or None if it got its line. A good file beside it must not suffer."""
    code = main(["analyze", str(path), "good.csv", "-o", "out.csv", "-q", *options])
    lines = capfd.readouterr().err.splitlines()
    assert len(lines) == code and all(line.startswith(f"poseinv: {path}") for line in lines), lines
    table = pd.read_csv("out.csv")
    assert table["source"].iloc[-1] == "good.csv" and np.isfinite(frontal(table[table["status"] == "ok"])).all()
    return None if code else table[:-1]


LANDMARK_FILES = {
    "wide.csv": lambda name, pixels: save(pixels, name, note="Zoë"),
    "quoted.csv": lambda name, pixels: wide_table(pixels, note="a;b").to_csv(name, sep=";", decimal=",", index=False),
    "utf16.txt": lambda name, pixels: wide_table(pixels).to_csv(name, sep="\t", encoding="utf-16", index=False),
    "openface.csv": lambda name, pixels: openface(pixels).to_csv(name, index=False),
    "long.csv": lambda name, pixels: long_table(pixels).to_csv(name, index=False),
    "book.xlsx": lambda name, pixels: wide_table(pixels).to_excel(name, index=False),
    "face.pts": lambda name, pixels: Path(name).write_text(pts(pixels[0])),
    "faces.npy": np.save,
}


@pytest.mark.parametrize("name", LANDMARK_FILES)
def test_damaged_landmarks(name, pixels, capfd):
    save(pixels[:1], "good.csv")
    LANDMARK_FILES[name](name, pixels[::3])
    truth = frontal(analyse(name, capfd))
    for seed in corruptions(name):
        if (table := analyse(name, capfd)) is not None:
            # A changed digit is still a number, so the face may move a little; it must not become another.
            for face in frontal(table[table["status"] == "ok"]):
                assert poseinv.rmse(truth, face).min() < 2, seed


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.heic", "a.avif", "a.webp", "a.tif", "a.bmp", "a.gif"])
def test_damaged_photos(name, filmed, pixels, detector, capfd):
    save(pixels[:1], "good.csv")
    save_photo(Image.fromarray(filmed[0][0][40:200, 80:240]), name)
    assert analyse(name, capfd)["status"].tolist() == ["ok"]
    for _ in corruptions(name):
        analyse(name, capfd)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "libx264"), ("a.avi", "mpeg4"), ("a.webm", "libvpx"), ("a.mts", "libx264")]
)
def test_damaged_videos(name, codec, filmed, pixels, detector, capfd):
    save(pixels[:1], "good.csv")
    encode(name, [frame[40:200, 80:240] for frame in filmed[0][:5]], codec)
    assert analyse(name, capfd)["status"].tolist() == ["ok"] * 5
    for _ in corruptions(name):
        analyse(name, capfd)


def test_damaged_models(pixels):
    pairs = poseinv.synthesize(poseinv.make_cohort(1).select("tps10"), [(0, 0), (30, 0)])
    model = poseinv.ContinuousNormalizer("tps10").fit(pairs.X, pairs.frontal, pairs.pose)
    poseinv.save(model, "model.npz")
    for _ in corruptions("model.npz"):
        try:
            loaded = poseinv.load("model.npz")
        except ValueError as refusal:
            assert str(refusal).startswith("model.npz: it is damaged")
        else:
            assert_allclose(loaded.predict(pairs.X), model.predict(pairs.X))


DATA_SET_FILES = {
    "cohort.npz": lambda name, face: np.savez(name, points=face[None], subject=[1]),
    "F0001_NE00WH_F3D.bnd": lambda name, face: np.savetxt(name, np.c_[range(83), as_83_points(face)], "%.3f"),
    "001_01_01_051_07_lm.mat": lambda name, face: savemat(name, {"pts": face[:, :2]}, do_compression=True),
    "S001_001_00000001_landmarks.txt": lambda name, face: np.savetxt(name, face[:, :2]),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", DATA_SET_FILES)
def test_damaged_data_sets(name, cohort):
    DATA_SET_FILES[name](name, cohort.points[0])
    for _ in corruptions(name):
        try:
            assert len(poseinv.read(name)) == 1
        except ValueError as refusal:
            assert str(refusal).startswith(name) and "\n" not in str(refusal)
