import csv

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from poseinv import read
from poseinv.landmarks import IBUG68, MESH_TO_IBUG, SCHEMES
from poseinv.readers import cells
from poseinv.readers import wide_table as wide_reader

from .conftest import long_table, openface, pts, wide_table

UP = [1, -1]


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
    "numpy's header": lambda table: "# " + table.to_csv(index=False),
    "numpy's header, with commas over spaces": lambda table: (
        f"# {','.join(table)}\n" + table.to_csv(index=False, header=False, sep=" ")
    ),
    "aligned with spaces": lambda table: table.to_string(index=False).replace("\n", " \n"),
    "R's write.table": lambda table: table.set_axis((table.index + 1).astype(str)).to_csv(
        sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC
    ),
    "a row of units": lambda table: table.to_csv(index=False).replace(
        "\n", "\n" + "px," * (table.shape[1] - 1) + "px\n", 1
    ),
    "dashes for units": lambda table: table.to_csv(index=False).replace(
        "\n", "\n" + "-," * (table.shape[1] - 1) + "\n", 1
    ),
    "a code fence and a comment": lambda table: f"```csv\n{table.to_csv(index=False)}# the end, at last\n```\n",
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
    own = faces.labels.iloc[:, 5:]
    assert set(own.select_dtypes(exclude=float)) - {"input_frame", "FRAME"} == {"trial"}
    assert ("au01" in str(list(own.select_dtypes(float).dropna(axis=1))).lower()) == layout.startswith(("open", "py"))


def test_chunks_join_up(pixels, tmp_path, monkeypatch):
    monkeypatch.setattr(wide_reader, "CHUNK", 5)
    monkeypatch.setattr(cells, "_BLOCK", 9000)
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


def test_a_folder_is_read_in_natural_order_across_schemes(pixels, tmp_path):
    (tmp_path / "f10.PTS").write_text(pts(pixels[1]))
    (tmp_path / "._f10.pts").write_text("left by a Mac")
    (tmp_path / "notes.txt").write_text("not landmarks")
    np.save(tmp_path / "f9.npy", pixels[0, 17:])
    with pytest.warns(UserWarning, match="passed over 2 files: 1 hidden, 1 .txt without landmarks"):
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
            lambda pixels: long_table(pixels).assign(frame=lambda table: table.index).to_csv(),
            "few of its landmarks",
        ),
        ("a.csv", lambda pixels: openface(pixels).drop(columns="x_36").to_csv(), "x_36 is missing"),
        ("a.pts", lambda pixels: pts(pixels[0]) + pts(pixels[1]), "several faces"),
        ("a.pts", lambda pixels: pts(pixels[0, :19]), "19 points"),
        ("a.pts", lambda pixels: pts(pixels[0])[:300], "cut off"),
        ("a.npy", lambda pixels: "text", "not a plain array"),
        ("a.xlsx", lambda pixels: "PK", "workbook is damaged"),
    ],
)
def test_refusals_name_the_file_and_the_cause(name, make, message, pixels, tmp_path):
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        read_text(tmp_path, make(pixels), name)


def test_pickled_arrays_are_not_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}], dtype=object))
    with pytest.raises(ValueError, match="not a plain array"):
        read(tmp_path / "a.npy")


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["répété"]),
        ("cp1252", ["Søren", "Muñoz", "colère"]),
        ("cp1250", ["Łukasz", "Małgorzata"]),
        ("cp1251", ["радость", "грусть"]),
        ("cp932", ["笑顔", "悲しみ"]),
        ("utf-16", ["Zoë", "田中"]),
        ("utf-8", ["Zoë", "田中"]),
    ],
)
def test_accents_survive_every_encoding_also_far_down_the_file(encoding, names, pixels, tmp_path):
    column = ["plain"] * (240 - len(names)) + names
    wide_table(np.tile(pixels, (20, 1, 1)), name=column).to_csv(tmp_path / "a.csv", encoding=encoding, index=False)
    faces = read(tmp_path / "a.csv")
    assert faces.labels["name"].tolist() == column
    assert_allclose(faces.points[-12:], pixels * UP)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_workbook_reads_like_its_csv(layout, pixels, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"note": ["read me"]}).to_excel(book, sheet_name="About")
        LAYOUTS[layout](pixels[:3]).assign(subject=7, name="Zoë").to_excel(book, index=False, startrow=2, startcol=1)
    faces = read(tmp_path / "a.xlsx")
    assert_allclose(faces.points, pixels[:3] * UP)
    assert faces.labels[["trial", "subject", "name"]].drop_duplicates().to_numpy().tolist() == [["007", "7", "Zoë"]]


def test_every_sheet_of_landmarks_is_read(pixels, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for name, part in ("before", pixels[:2]), ("after", pixels[2:3]):
            wide_table(part).to_excel(book, sheet_name=name, index=False)
    sources = read(tmp_path / "a.xlsx").labels["source"]
    assert [source.split(".xlsx ")[1] for source in sources] == ["[before]", "[before]", "[after]"]


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("form", ["wide", "long", "npy"])
def test_fractions_ask_for_the_image_size_in_every_scheme(scheme, form, pixels, tmp_path):
    points, path = IBUG68.take(pixels, scheme), tmp_path / ("a.npy" if form == "npy" else "a.csv")
    if form == "npy":
        np.save(path, points / [1280, 720])
    else:
        LAYOUTS[form](points / [1280, 720]).to_csv(path)
    with pytest.raises(ValueError, match="--image-size"):
        read(path)
    assert_allclose(read(path, image_size=(1280, 720)).points, points * UP)


def test_a_shape_scaled_to_unit_size_is_not_taken_for_fractions(pixels, tmp_path):
    shapes = (pixels - pixels.mean(axis=1, keepdims=True)) / 300
    assert_allclose(read_text(tmp_path, wide_table(shapes).to_csv()).points, shapes * UP)


@pytest.mark.parametrize("keys", [["frame"], ["photo"], ["subject", "take"]])
@pytest.mark.parametrize("per_point", ["rare flag", "by landmark", "all different"])
@pytest.mark.parametrize("share_listed", [1, 0.8])
def test_a_column_that_varies_by_point_never_splits_a_face(keys, per_point, share_listed, pixels, tmp_path):
    table, rng = long_table(pixels), np.random.default_rng(0)
    face = table["frame"]
    table = table.assign(photo="p" + face.astype(str), subject=face // 4, take=face % 4, mood=face % 2)
    extra = {"rare flag": table.index == 100, "by landmark": table["landmark"] > 40, "all different": rng.random(816)}
    listed = rng.random(816) < share_listed
    table = table.assign(extra=extra[per_point])[listed][["extra", "mood", *keys, "landmark", "x", "y"]]
    faces = read_text(tmp_path, table.to_csv(index=False))
    assert_allclose(faces.points, np.where(listed.reshape(12, 68, 1), pixels * UP, np.nan))
    assert faces.labels["mood"].tolist() == ["0", "1"] * 6


def test_a_long_tables_empty_and_damaged_rows_keep_their_place(pixels, tmp_path):
    lines = long_table(pixels[:5]).to_csv(index=False).splitlines()
    lines[69:137] = ["1,007,,,"]
    lines[100] = lines[100].rsplit(",", 1)[0] + ",#REF!"
    faces = read_text(tmp_path, "\n".join(lines)[:-9])
    assert faces.labels["status"].tolist() == ["ok", "no_face", "unreadable_number", "ok", "cut_off"]


@pytest.mark.parametrize(
    "own",
    [
        {"confidence": "0.2", "face": "a", "yaw": "3"},
        {"success": "0", "confidence": "0.1"},
        {"x1": "3", "y1": "4", "x2": "5", "y2": "6"} | {f"V{i}": "1" for i in range(1, 21)},
    ],
)
def test_a_users_columns_are_not_taken_for_another_tools(own, pixels, tmp_path):
    labels = read_text(tmp_path, wide_table(pixels, **own).to_csv(index=False)).labels
    assert (labels["status"] == "ok").all() and labels.iloc[0, 5:].to_dict() == own


def test_columns_added_to_a_tools_table_are_kept(pixels, tmp_path):
    added = {"face": "left", "valence": "3", "Anger": "7"}
    for table in openface(pixels), pyfeat(pixels):
        labels = read_text(tmp_path, table.assign(**added).to_csv(index=False)).labels
        assert labels.iloc[0, -3:].to_dict() == added


@pytest.mark.parametrize("ids", [["P01", "P02"], ["07", "7"], ["1", "b"]])
def test_text_ids_are_kept(ids, pixels, tmp_path):
    for table in wide_table(pixels[:2], face_id=ids), long_table(pixels[:2]).assign(face_id=np.repeat(ids, 68)):
        assert read_text(tmp_path, table.to_csv(index=False)).labels["face_id"].tolist() == ids


def holistic(pixels, order):
    """x, y, z and visibility for each part, as fractions of a picture of 1920 x 1080."""
    rng = np.random.default_rng(0)
    parts = {name: rng.random((len(pixels), size, 4)) for name, size in order.items()}
    parts["face"][..., :2] = pixels[:, rng.integers(68, size=order["face"])] / [1920, 1080]
    parts["face"][:, MESH_TO_IBUG, :2] = pixels / [1920, 1080]
    parts["face"][3] = np.nan
    return parts


@pytest.mark.parametrize(
    "order",
    [
        {"pose": 33, "face": 468},
        {"pose": 33, "face": 468, "left_hand": 21, "right_hand": 21},
        {"face": 478, "left_hand": 21, "pose": 33, "right_hand": 21},
    ],
)
@pytest.mark.parametrize("naming", ["{axis}{running}", "{part}_{number}_{axis}", "{axis}_{part}_{number}", "long"])
def test_mediapipe_holistic_tables(order, naming, pixels, tmp_path):
    parts = holistic(pixels, order)
    points = [(part, number) for part, size in order.items() for number in range(size)]
    values = np.concatenate(list(parts.values()), axis=1)
    if naming == "long":
        table = pd.DataFrame(values.reshape(-1, 4), columns=["x", "y", "z", "visibility"])
        table[["type", "landmark_index"]] = points * 12
        table = table.assign(take=table.index // len(points), row_id=table.index)
    else:
        names = [
            naming.format(axis=axis, part=part, number=number, running=running)
            for running, (part, number) in enumerate(points, 1)
            for axis in ("x", "y", "z", "v" if "running" in naming else "visibility")
        ]
        table = pd.concat(
            [pd.DataFrame({"take": range(12)}), pd.DataFrame(values.reshape(12, -1), columns=names)], axis=1
        )
    faces = read_text(tmp_path, table.to_csv(index=False), image_size=(1920, 1080))
    assert_allclose(np.delete(faces.points, 3, axis=0), np.delete(pixels, 3, axis=0) * UP)
    assert faces.labels["status"][3] == "no_face" and list(faces.labels)[5:] == ["take"]


@pytest.mark.parametrize("label", ["Total", "Mean", ""])
@pytest.mark.parametrize("layout", ["wide", "openface"])
def test_a_total_row_is_not_a_face(layout, label, pixels, tmp_path):
    table = wide_table(pixels, frame=range(12)) if layout == "wide" else openface(pixels).drop(columns="trial")
    below = (table.mean() if label == "Mean" else table.sum()).astype(object)
    below.iloc[0] = label
    faces = read_text(tmp_path, pd.concat([table, below.to_frame().T]).to_csv(index=False))
    assert faces.labels["status"].tolist() == ["ok"] * 12 + ["summary_row"]


def test_a_picture_called_average_is_a_face(pixels, tmp_path):
    table = wide_table(pixels[:3], subject=["a", "b", "c"], morph=["wide", "average", "narrow"])
    assert (read_text(tmp_path, table.to_csv(index=False)).labels["status"] == "ok").all()


@pytest.mark.parametrize(
    "own",
    [
        {"subject": ["Max", "Anna"] * 6, "frame": range(12)},
        {"level": ["25", "50", "max"] * 4},
        {"level": ["min", "max"] * 6},
    ],
)
def test_max_is_a_name_or_a_condition_when_it_labels_data(own, pixels, tmp_path):
    assert (read_text(tmp_path, wide_table(pixels, **own).to_csv(index=False)).labels["status"] == "ok").all()


@pytest.mark.parametrize("layout", ["wide", "long"])
def test_cells_merged_downward_count_in_each_row(layout, pixels, tmp_path):
    table = LAYOUTS[layout](pixels[:4])
    table = table.assign(subject=np.repeat(["a", "b"], len(table) // 2), take=np.repeat([1, 2, 1, 2], len(table) // 4))
    table.set_index(["subject", "take", "trial"]).to_excel(tmp_path / "a.xlsx", startrow=2, startcol=1)
    labels = read(tmp_path / "a.xlsx").labels
    assert (labels["subject"] + labels["take"]).tolist() == ["a1", "a2", "b1", "b2"]


@pytest.mark.parametrize(("separator", "quote"), [(" ", '"'), ("\t", '"'), ("\t", ""), (",", ""), (";", "")])
def test_rs_row_names_with_any_separator_and_a_last_column_that_is_mostly_empty(separator, quote, pixels, tmp_path):
    note, table = r'"said \"hi\" twice"' if quote else "late", wide_table(pixels)
    empty = "NA" if separator == " " else ""
    lines = [[f"{quote}{name}{quote}" for name in [*table, "note"]]]
    lines += [
        [f"{quote}{at + 1}{quote}", *map(str, row), note if at == 7 else empty]
        for at, row in enumerate(table.to_numpy())
    ]
    faces = read_text(tmp_path, "".join(separator.join(line) + "\n" for line in lines))
    assert_allclose(faces.points, pixels * UP)
    assert faces.labels["note"][7] == ('said "hi" twice' if quote else "late")


def test_a_long_table_keeps_a_person_who_was_never_seen_and_a_label_written_once(pixels, tmp_path):
    table = long_table(pixels[:2]).assign(subject="a", condition=(["calm"] + [""] * 67) * 2)
    unseen = pd.DataFrame({"frame": [0, 1], "trial": "007", "subject": "b", "condition": "tense"})
    labels = read_text(tmp_path, pd.concat([table, unseen]).to_csv(index=False)).labels
    assert (labels["subject"] + " " + labels["condition"] + " " + labels["status"]).tolist() == ["a calm ok"] * 2 + [
        "b tense no_face"
    ] * 2


def test_a_wide_table_without_the_jaw_keeps_its_numbering(pixels, tmp_path):
    table = wide_table(pixels).drop(columns=[f"{axis}_{i}" for axis in "xy" for i in range(17)])
    assert_allclose(read_text(tmp_path, table.to_csv(index=False)).points, pixels[:, 17:] * UP)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("block", [256, 2560, 2**24])
def test_a_block_may_end_anywhere(block, end, pixels, tmp_path, monkeypatch):
    monkeypatch.setattr(cells, "_BLOCK", block)
    monkeypatch.setattr(cells, "_FIRST_ROWS", 2)
    monkeypatch.setattr(cells, "_MAX_CELLS", 200)
    notes = ["é"] * 7 + [f"one{end}" * 400 + "more"] + ["ü"] * 4
    text = wide_table(pixels, note=notes).to_csv(index=False, lineterminator=end)
    faces = read_text(tmp_path, text)
    assert_allclose(faces.points, pixels * UP)
    assert [len(note.split()) for note in faces.label("note")] == [len(note.split()) for note in notes]
    with pytest.raises(ValueError, match="line 414 has a stray"):
        read_text(tmp_path, f'{text}"a"b,1{end}')


def test_a_file_that_is_saved_again_in_another_encoding_is_read_in_that(pixels, tmp_path):
    for encoding in "utf-8", "utf-16":
        wide_table(pixels, name="Zoë").to_csv(tmp_path / "faces.csv", index=False, encoding=encoding)
        assert set(read(tmp_path / "faces.csv").label("name")) == {"Zoë"}
