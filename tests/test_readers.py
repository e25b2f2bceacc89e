import csv

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from poseinv import read
from poseinv.landmarks import MESH_TO_IBUG
from poseinv.readers import tables

from .conftest import wide_table

UP = [1, -1]


def openface(pixels, **changes):
    n = len(pixels)
    lead = {"frame": range(1, n + 1), "face_id": 0, "timestamp": np.arange(n) / 25, "confidence": 0.98, "success": 1}
    table = wide_table(pixels, **(lead | {"eye_lmk_x_0": 5.5, "pose_Rx": 0.1} | changes))
    solid = pd.DataFrame(1.5, range(n), [f"{axis}_{i}" for axis in "XYZ" for i in range(68)])
    return pd.concat([table, solid], axis=1).assign(AU01_r=0.2, trial="007")


def long_table(pixels):
    n, size = pixels.shape[:2]
    x, y = pixels.reshape(-1, 2).T
    return pd.DataFrame(
        {"frame": np.repeat(range(n), size), "trial": "007", "landmark": np.tile(range(size), n), "x": x, "y": y}
    )


def as_mesh(pixels, size=478):
    mesh = np.full((len(pixels), size, 2), 500.0)
    mesh[:, MESH_TO_IBUG] = pixels
    return mesh


def pyfeat(pixels):
    return wide_table(pixels, frame=range(len(pixels)), FaceRectX=3.5, FaceScore=0.9).assign(
        AU01=0.1, anger=0.2, trial="007"
    )


def grouped(table, thousands, decimal):
    def written(value):
        return f"{value:,.2f}".translate({ord(","): thousands, ord("."): decimal})

    return table.to_csv(index=False, sep=";", float_format=written)


LAYOUTS = {
    "openface": openface,
    "pyfeat": pyfeat,
    "wide": lambda pixels: wide_table(pixels, trial="007"),
    "long": long_table,
}
SAVED = {
    "clean": lambda table: table.to_csv(index=False),
    "spaces and CRLF": lambda table: table.to_csv(index=False, lineterminator="\r\n").replace(",", ", "),
    "old Mac line ends": lambda table: table.to_csv(index=False, lineterminator="\r"),
    "BOM and tabs": lambda table: "\ufeff" + table.to_csv(index=False, sep="\t"),
    "decimal commas": lambda table: "sep=;\n" + table.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": lambda table: table.to_csv(index=False, decimal=",", quoting=csv.QUOTE_ALL),
    "thousands, English": lambda table: grouped(table, ",", "."),
    "thousands, German": lambda table: grouped(table, ".", ","),
    "title rows": lambda table: 'Study 4; "pilot,,\n\n,,,\n' + table.to_csv(index=False),
    "empty rows": lambda table: table.to_csv(index=False).replace("\n", "\n\n" + "," * (table.shape[1] - 1) + "\n"),
    "no last line end": lambda table: table.to_csv(index=False).rstrip(),
    "trailing separators": lambda table: table.to_csv(index=False).replace("\n", ",\n"),
    "upper case": lambda table: table.rename(columns=lambda name: name if name == "trial" else name.upper()).to_csv(
        index=False
    ),
    "case swapped": lambda table: table.rename(
        columns=lambda name: name if name == "trial" else name.swapcase()
    ).to_csv(index=False),
    "columns reversed": lambda table: table.iloc[:, ::-1].to_csv(index=False),
    "header repeated": lambda table: table[:5].to_csv(index=False) + table[5:].to_csv(index=False),
}


def read_text(tmp_path, text, name="faces.csv", **options):
    (tmp_path / name).write_bytes(text.encode())
    return read(tmp_path / name, **options)


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_table_reads_the_same_however_it_was_saved(layout, saved, pixels, tmp_path):
    faces = read_text(tmp_path, SAVED[saved](LAYOUTS[layout](pixels)))
    assert_allclose(faces.points, pixels * UP)
    assert (faces.labels["status"] == "ok").all() and (faces.labels["trial"] == "007").all()
    assert faces.labels["frame"].tolist() == list(range(layout == "openface", 12 + (layout == "openface")))
    assert set(faces.labels.columns[5:]) - {"input_frame", "FRAME"} == {"trial"}


def test_chunks_join_up(pixels, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "CHUNK", 5)
    faces = read_text(tmp_path, pyfeat(pixels).assign(frame=np.arange(12) // 3).to_csv(index=False))
    assert faces.labels["face_id"].tolist() == [0, 1, 2] * 4
    shuffled = long_table(pixels).sort_values(["landmark", "frame"])
    assert_allclose(read_text(tmp_path, shuffled.to_csv()).points, pixels * UP)


def test_failed_rows_stay_with_their_reason(pixels, tmp_path):
    table = openface(pixels).astype({"x_30": object})
    table.loc[1, "success"], table.loc[2, "confidence"], table.loc[3, "x_30"] = 0, 0.2, "#REF!"
    table.loc[4, "x_0":"y_67"], table.loc[5, "x_0":"y_67"], table.loc[6, "x_30"] = 0, np.nan, np.nan
    lines = table.to_csv(index=False).splitlines()
    lines[8] = "1," + lines[8]
    faces = read_text(tmp_path, "\n".join(lines)[:-1200])
    expected = (
        "ok tracker_failed low_confidence unreadable_number no_face no_face ok wrong_number_of_cells ok ok ok cut_off"
    )
    assert faces.labels["status"].tolist() == expected.split()
    assert np.isnan(faces.points[faces.label("status") != "ok"]).all() and np.isnan(faces.points[6]).sum() == 1


def test_an_empty_row_of_a_bare_table_is_a_frame_with_no_face(pixels, tmp_path):
    table = wide_table(pixels[:3])
    table.loc[1] = np.nan
    assert read_text(tmp_path, table.to_csv(index=False)).labels["status"].tolist() == ["ok", "no_face", "ok"]


@pytest.mark.parametrize("prefix", ["mesh_", "Mesh "])
def test_pyfeat_2_is_rebuilt_from_its_mesh(prefix, pixels, tmp_path):
    table = pd.concat([pyfeat(pixels + 9), wide_table(as_mesh(pixels)).add_prefix(prefix)], axis=1)
    assert_allclose(read_text(tmp_path, table.to_csv(index=False)).points, pixels * UP)


@pytest.mark.parametrize("size", [468, 478])
def test_mediapipe_fractions_need_the_image_size(size, pixels, tmp_path):
    fractions = as_mesh(pixels, size) / [1920, 1080]
    assert_allclose(read_text(tmp_path, wide_table(fractions, width=1920, height=1080).to_csv()).points, pixels * UP)
    np.save(tmp_path / "mesh.npy", fractions)
    assert_allclose(read(tmp_path / "mesh.npy", image_size=(1920, 1080)).points, pixels * UP)
    with pytest.raises(ValueError, match="mesh.npy: .*--image-size"):
        read(tmp_path / "mesh.npy")


def pts(face):
    return f"version: 1\nn_points:  {len(face)}\n{{\n" + "".join(f"{x + 1} {y + 1}\n" for x, y in face) + "}"


def test_a_folder_is_read_in_natural_order_across_schemes(pixels, tmp_path):
    (tmp_path / "f10.PTS").write_text(pts(pixels[1]))
    (tmp_path / "._f10.pts").write_text("left by a Mac")
    (tmp_path / "notes.txt").write_text("not landmarks")
    np.save(tmp_path / "f9.npy", pixels[0, 17:])
    faces = read(tmp_path)
    assert_allclose(faces.points[:, 17:], pixels[:2, 17:] * UP)
    assert np.isnan(faces.points[0, :17]).all()
    assert_allclose(read(tmp_path / "f9.npy", y_up=True).points[0], pixels[0, 17:])


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("a.csv", lambda pixels: "frame,AU01_r\n1,0.5\n", "no landmark columns"),
        ("a.csv", lambda pixels: "", "no landmark columns"),
        ("a.csv", lambda pixels: wide_table(pixels)[:0].to_csv(), "no rows"),
        ("a.csv", lambda pixels: wide_table(pixels[:, :19]).to_csv(), "19 points"),
        ("a.csv", lambda pixels: wide_table(pixels).drop(columns="y_7").to_csv(), "y_7 is missing"),
        ("a.csv", lambda pixels: wide_table(pixels).to_csv().replace("\n3,", '\n"3,'), "line 5 .*quotation"),
        ("a.csv", lambda pixels: long_table(pixels).drop(columns="frame").to_csv(), "same landmark twice"),
        (
            "a.csv",
            lambda pixels: long_table(pixels).assign(score=lambda t: t.index).to_csv(),
            "differs from point to point",
        ),
        ("a.pts", lambda pixels: pts(pixels[0, :19]), "19 points"),
        ("a.pts", lambda pixels: pts(pixels[0])[:300], "cut off"),
        ("a.npy", lambda pixels: "text", "not a plain array"),
        ("a.xlsx", lambda pixels: "PK", "save the landmarks as CSV"),
    ],
)
def test_refusals_name_the_file_and_the_cause(name, make, message, pixels, tmp_path):
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        read_text(tmp_path, make(pixels), name)


def test_pickled_arrays_are_not_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}], dtype=object))
    with pytest.raises(ValueError, match="not a plain array"):
        read(tmp_path / "a.npy")
