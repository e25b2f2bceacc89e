"""The licensed data sets are not available, so these files are made to their public descriptions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.io import savemat

import poseinv
from poseinv import experiments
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
    return np.vstack(
        [*eyes, *brows, *nose, np.roll(face[48:60][::-1], 4, axis=0), face[60:], resample(face[16::-1], 15)]
    )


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


def test_multipie_gives_table_3_whichever_way_its_cameras_count(cohort, tmp_path):
    for subject in range(10):
        person = cohort.query("subject == @subject")
        for take, expression in (("01_01", "neutral"), ("01_02", "happy"), ("02_02", "surprise"), ("03_03", "disgust")):
            for camera, pan in ("051", 0), ("050", -15), ("041", -30), ("190", -45):
                points = poseinv.view(person.peak(expression).points, (pan, 0), 0.5)[0] * [1, -1] + 200
                savemat(tmp_path / f"{subject:03}_{take}_{camera}_07_lm.mat", {"pts": points})
    savemat(tmp_path / "099_01_01_110_07_lm.mat", {"pts": np.ones((39, 2))})
    faces = poseinv.read(tmp_path)
    assert faces.labels["status"].value_counts().to_dict() == {"ok": 160, "not_68_points": 1}
    assert set(faces.label("pan")[:-1]) == {0, -15, -30, -45}
    assert [name for name, *_ in exhibits(experiments.load_faces(tmp_path), "quick")] == [
        "real-views",
        "rudovic-table-3",
    ]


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
    ((name, _, table, _),) = exhibits(experiments.load_faces(tmp_path), "quick")
    assert (
        name == "mccall-table-5"
        and table.query("expression == predicted and source == 'measured here'")["mean"].mean() > 60
    )
