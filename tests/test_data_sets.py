"""The licensed data sets are not available, so these files are made to their public descriptions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.io import savemat
from scipy.spatial.transform import Rotation

import poseinv
from poseinv import experiments
from poseinv.landmarks import IBUG68, rotate
from poseinv.plots.gallery import exhibits


def resample(line, n):
    return np.column_stack([np.interp(np.linspace(0, len(line) - 1, n), range(len(line)), axis) for axis in line.T])


def as_83_points(face):
    eyes = [resample(face[[*range(first, first + 6), first]], 9)[:8] for first in (42, 36)]
    brows = [
        np.vstack([face[first : first + 5] + [0, 1, 0], face[first : first + 5][::-1] - [0, 1, 0]])
        for first in (22, 17)
    ]
    side = face[27:30] + [6, 0, -5]
    nose = [side * [-1, 1, 1], resample(face[31:36], 6), side[::-1]]
    outline = np.vstack([face[16] + [-2, 36, 8], resample(face[16::-1], 13), face[0] + [2, 36, 8]])  # up the temples
    return np.vstack([*eyes, *brows, *nose, np.roll(face[48:60][::-1], 4, axis=0), face[60:], outline])


@pytest.mark.parametrize("axes", [np.eye(3), np.diag([1, -1, -1]), np.eye(3)[[2, 0, 1]]])
def test_bu3dfe_in_any_axes(axes, cohort, tmp_path):
    for name, face in ("F0012_HA04WH", cohort.points[16]), ("F0012_NE00WH", cohort.points[0]):
        np.savetxt(
            tmp_path / f"{name}_F3D.bnd", np.column_stack([range(83), as_83_points(face) @ axes + 40]), delimiter="\t"
        )
    faces = poseinv.read(tmp_path)
    assert faces.labels.to_numpy().tolist() == [["F0012", "happy", 4], ["F0012", "neutral", 0]]
    truth = cohort[[16, 0]].select("face39").points
    assert poseinv.rmse(poseinv.view(faces.select("face39").points, (30, 0)), poseinv.view(truth, (30, 0))).max() < 2.5


def test_bu3dfe_scans_are_turned_to_the_front_and_their_missing_points_mended(cohort, tmp_path):
    truth, rng = cohort.query("subject < 8 and intensity in [0, 4]"), np.random.default_rng(0)
    codes = {name: name[:2].upper() for name in truth.label("expression")}
    for face, (subject, expression, intensity) in zip(truth.points, truth.labels.to_numpy()):
        scan = rotate(as_83_points(face), rng.uniform(-12, 12, 3))
        np.savetxt(tmp_path / f"M{subject:04}_{codes[expression]}{intensity:02}WH_F3D.bnd", np.c_[range(83), scan])
    faces = poseinv.read(tmp_path)
    read, true = (part.points[np.lexsort([part.label("expression"), part.label("subject")])] for part in (faces, truth))
    true = true - true[:, 17:].mean(axis=1, keepdims=True)
    left = [Rotation.align_vectors(a[17:], b[17:])[0].as_rotvec(degrees=True) for a, b in zip(read, true)]
    tilt, pan, roll = np.abs(left).mean(axis=0)
    assert pan < 1 and roll < 1 and tilt < 3  # a slight tilt cannot be told from a jutting chin
    assert (read[:, 30, 2] - read[:, 33, 2] > 5).all() and np.abs(read[:, 30] - true[:, 30]).mean() < 2.5
    assert np.abs(read[:, [0, 16], 1] - read[:, 36:48, 1].mean(axis=1, keepdims=True)).max() < 3


def test_multipie_gives_table_3_whichever_way_its_cameras_count(cohort, tmp_path):
    for subject in range(10):
        person = cohort.query("subject == @subject")
        for take, expression in (("01_01", "neutral"), ("01_02", "happy"), ("02_02", "surprise"), ("03_03", "disgust")):
            for camera, pan in ("051", 0), ("050", -15), ("041", -30), ("190", -45):
                points = poseinv.view(person.peak(expression).points, (pan, 0), 0.5)[0] * [1, -1] + 200
                savemat(tmp_path / f"{subject:03}_{take}_{camera}_07_lm.mat", {"pts": points})
    savemat(tmp_path / "099_01_01_110_07_lm.mat", {"pts": np.ones((39, 2))})
    short = IBUG68.take(cohort.points[:1, :, :2], "ibug66")[0]
    savemat(tmp_path / "000_01_01_051_07_lm.mat", {"pts": short * [1, -1]})
    (tmp_path / "001_01_02_051_07_lm.mat").unlink()
    faces = poseinv.read(tmp_path)
    assert faces.labels["status"].value_counts().to_dict() == {"ok": 159, "not_68_points": 1}
    assert_allclose(faces.query("subject == '000' and pan == 0").select("ibug66").points[0], short)
    assert set(faces.label("pan")[:-1]) == {0, -15, -30, -45}
    with pytest.warns(UserWarning) as caught:
        names = [name for name, *_ in exhibits(experiments.load_faces(tmp_path), "quick")]
    assert names == ["real-views", "rudovic-table-3"]
    assert [str(warning.message)[:14] for warning in caught] == ["1 of 160 faces", "3 of 159 views"]


def test_ckplus_gives_table_5(cohort, tmp_path):
    for subject in range(10):
        for code, expression in ((1, "angry"), (3, "disgust"), (5, "happy"), (6, "sad"), (7, "surprise"), (4, "fear")):
            frames = cohort.query("subject == @subject and expression in ['neutral', @expression]").points[..., :2]
            sequence = f"S{subject:03}/{code:03}"
            for folder in "Landmarks", "Emotion":
                (tmp_path / folder / sequence).mkdir(parents=True)
            for number, face in enumerate(frames, 1):
                stem = f"{sequence}/{sequence.replace('/', '_')}_{number:08}"
                np.savetxt(tmp_path / f"Landmarks/{stem}_landmarks.txt", face * [1, -1])
            if expression != "fear":
                (tmp_path / f"Emotion/{stem}_emotion.txt").write_text(f"   {code:.7e}\n")
    faces = poseinv.read(tmp_path)
    assert faces.label("expression")[:15].tolist() == [
        "neutral",
        "",
        *["angry"] * 3,
        "neutral",
        "",
        *["disgust"] * 3,
        "neutral",
        *[""] * 4,
    ]
    assert_allclose(faces.points[:5], cohort.points[:5, :, :2])
    ((name, (_, table, _)),) = exhibits(experiments.load_faces(tmp_path), "quick")
    assert (
        name == "mccall-table-5"
        and table.query("expression == predicted and source == 'measured here'")["mean"].mean() > 60
    )


@pytest.mark.parametrize("given", [".", "Landmarks", "Landmarks/Landmarks/S005/001"])
@pytest.mark.parametrize("labels", ["Emotion_labels/Emotion", "Landmarks/Emotion", "Emotion", None])
def test_ckplus_finds_its_labels_however_it_was_unpacked(given, labels, cohort, tmp_path):
    root = tmp_path / "a/b/c/CK+"
    (root / "Landmarks/Landmarks/S005/001").mkdir(parents=True)
    for frame in 1, 2:
        np.savetxt(root / f"Landmarks/Landmarks/S005/001/S005_001_{frame:08}_landmarks.txt", cohort.points[0, :, :2])
    if labels is None:
        with pytest.warns(UserWarning, match="labels were not found"):
            poseinv.read(root / given)
    else:
        (root / labels / "S005/001").mkdir(parents=True)
        (root / labels / "S005/001/S005_001_00000002_emotion.txt").write_text("   5.0000000e+00\n")
        assert poseinv.read(root / given).label("expression").tolist() == ["neutral", "happy"]
