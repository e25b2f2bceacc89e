"""A whole study: sheets, baselines, events, and what is kept."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import poseinv
from poseinv.analysis import neutral
from poseinv.cli import main
from poseinv.data import load_head
from poseinv.data.render import Studio, render
from poseinv.landmarks import MEASURES
from poseinv.readers import wide_table as wide_reader
from poseinv.video.clips import stage_clip
from poseinv.video.encode import write_video
from poseinv.video.frames import Footage

from .conftest import frontal, openface, pts, save

pytestmark = pytest.mark.usefixtures("in_tmp_path")
SMILES, BLINKS = [(30, 70), (110, 150)], [10, 50, 90, 170]


def recorded(clip, name="in.csv", **columns):
    """The clip's exact landmarks, as a tracker's table at 30 frames a second."""
    frames = np.arange(len(clip))
    return save(clip.landmarks()[..., :2] * [2, -2] + 400, name, frame=frames, time=frames / 30, **columns)


@pytest.fixture
def sheet():
    """Two people, each at rest and then smiling."""
    Path("study/data").mkdir(parents=True)
    rows = []
    for person, name in enumerate(["007", "Zoë"]):
        for trial, smiles in ("baseline", []), ("joke", [(5, 35)]):
            recorded(stage_clip(40, smiles, pan=20, person=person), f"study/data/{person}{trial}.csv")
            rows.append({"file": f"data/{person}{trial}.csv", "participant": name, "trial": trial})
    return pd.DataFrame(rows)


@pytest.mark.parametrize(
    ("name", "moved", "sign"),
    [
        ("browInnerUp", {"inner_brow_height_left", "inner_brow_height_right"}, 1),
        ("browOuterUpLeft", {"outer_brow_height_left"}, 1),
        ("eyeBlinkRight", {"eye_opening_right"}, -1),
        ("mouthSmileLeft", {"lip_corner_height_left"}, 1),
        ("mouthUpperUpRight", {"upper_lip_raise_right"}, 1),
        ("jawOpen", {"lip_parting"}, 1),
    ],
)
def test_each_movement_shows_most_in_its_own_measure_and_on_the_persons_own_side(name, moved, sign):
    head = load_head().at(load_head().landmarks)
    faces = head.vertices(units=np.outer([0, 1], np.equal(head.unit_names, name)))
    change = sign * poseinv.measure(faces[..., :2], "ibug68").diff().iloc[1]
    assert (
        set(change.drop(["mouth_width", "brow_height", *({"lip_parting"} - moved)]).nlargest(len(moved)).index) == moved
    )


def test_a_sheet_measures_everyone_against_their_own_baseline(sheet):
    sheet.to_csv("study/sheet.csv", index=False)
    options = ["--person", "participant", "--neutral", "trial=baseline", "--events", "events.csv"]
    assert main(["analyze", "study/sheet.csv", "-o", "out.csv", *options]) == 0
    table = pd.read_csv("out.csv", dtype={"participant": str})
    assert table.groupby("recording_id")[list(sheet)].first().to_dict("list") == sheet.to_dict("list")
    for each in MEASURES.values():
        baseline = table[table["trial"] == "baseline"].groupby("participant")[each.column].mean()
        assert_allclose(table[each.change_column], table[each.column] - table["participant"].map(baseline), atol=1e-5)
    events = pd.read_csv("events.csv", dtype={"participant": str})
    assert events[["event", "participant", "trial"]].to_numpy().tolist() == [
        [*("smile", who, "joke")] for who in ("007", "Zoë")
    ]
    assert (events["size_mm"] > 5).all() and table["poseinv_options"][
        0
    ] == "neutral: trial=baseline; person: participant; smooth: 1"


@pytest.mark.parametrize("variant", ["semicolons", "title", "workbook", "windows", "R"])
def test_a_sheet_as_people_save_it_gives_the_same_rows(variant, sheet):
    sheet = sheet.assign(start=0.5)
    sheet.to_csv("study/clean.csv", index=False)
    name = Path("study/other.xlsx" if variant == "workbook" else "study/other.csv")
    if variant == "workbook":
        sheet.to_excel(name, index=False, startrow=2)
    elif variant == "semicolons":
        sheet.rename(columns={"file": "File", "start": "START"}).to_csv(name, index=False, sep=";", decimal=",")
    elif variant == "title":
        name.write_text("My file list\n\n" + sheet.to_csv(index=False) + ",,,\n\n", encoding="utf-16")
    elif variant == "R":
        sheet.to_csv(name, sep=" ", index_label=False, quoting=2)
    else:
        sheet.assign(file=sheet["file"].str.replace("/", "\\")).to_csv(name, index=False, encoding="utf-8-sig")
    clean, other = (
        poseinv.analyze(path)[["source", "frame", "participant", "pan_deg"]] for path in ("study/clean.csv", name)
    )
    pd.testing.assert_frame_equal(clean, other)
    assert len(clean) == 4 * 25


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,start\nin.csv,1:30", "no number; give seconds"),
        ("file,start,end\nin.csv,2,1", "does not end after"),
        ("file,trial\n,a", "names no file"),
        ("file,trial\nin.csv,a\nin.csv,a\nin.csv,a,b", "quotation marks"),
        ("file\n", "lists no files"),
        ("file,start\nin.csv,99", "no frame then"),
        ("file,start\nbare.csv,1", "no time in seconds"),
        ("file\nmy own, lost.csv", "looked for my own, lost.csv"),
    ],
)
def test_a_faulty_sheet_names_the_cause(text, message, pixels):
    recorded(stage_clip(5))
    save(pixels, "bare.csv")
    Path("sheet.csv").write_text(text + "\n")
    with pytest.raises((ValueError, OSError), match=message):
        poseinv.analyze("sheet.csv")


def test_a_sheet_is_never_overwritten_and_not_read_twice_in_its_folder(sheet):
    sheet.to_csv("study/sheet.csv", index=False)
    assert main(["analyze", "study/data", "-o", "study/sheet.csv"]) == 1
    with pytest.warns(UserWarning, match="1 sheet of recordings"):
        assert len(poseinv.analyze("study")) == 160


def test_the_median_face_is_exact_for_a_short_run_and_close_for_a_long_one(monkeypatch):
    recorded(stage_clip(300, [(100, 160)], talking=True))
    exact = poseinv.analyze("in.csv", neutral="median")
    assert_allclose(
        exact["mouth_width_change_mm"], exact["mouth_width_mm"] - exact["mouth_width_mm"].median(), atol=1e-9
    )
    monkeypatch.setattr(neutral, "_MAX_SAMPLE", 100)
    monkeypatch.setattr(wide_reader, "CHUNK", 7)
    thinned = poseinv.analyze("in.csv", neutral="median")["mouth_width_change_mm"]
    assert_allclose(thinned, exact["mouth_width_mm"] - exact["mouth_width_mm"][::4].median(), atol=1e-6)


def test_a_bystander_never_enters_a_participants_baseline(pixels):
    save(pixels[:5], frame=[0, 0, 1, 1, 2], face_id=[0, 1, 0, 1, 0])
    Path("sheet.csv").write_text("file,participant\nin.csv,P1\n")
    with pytest.raises(ValueError, match="two faces at once.*face_id column"):
        poseinv.analyze("sheet.csv", neutral="first", person="participant")
    Path("sheet.csv").write_text("file,participant,face_id\nin.csv,P1,1\n")
    table = poseinv.analyze("sheet.csv", neutral="first", person="participant")
    assert table["status"].tolist() == ["ok", "ok", "no_face"] and table["mouth_width_change_mm"][0] == 0


@pytest.mark.parametrize("source", ["landmarks", "video"])
def test_events_survive_a_turn_and_speech(source, request):
    clip = stage_clip(190, SMILES, BLINKS, talking=True, pan=35, person=41)
    if source == "video":
        request.getfixturevalue("detector")
        write_video((image for image, _ in clip.frames()), Path("in.mp4"), 30)
    events = poseinv.find_events(poseinv.analyze("in.mp4" if source == "video" else recorded(clip)))
    assert_allclose(events.query("event == 'blink'")["start_frame"].to_numpy(int), BLINKS, atol=3)
    assert_allclose(events.query("event == 'smile'")[["start_frame", "end_frame"]].to_numpy(int), SMILES, atol=5)
    assert_allclose(events[["start", "peak", "end"]], events.filter(like="_frame").to_numpy(int) / 30, atol=1e-3)


@pytest.mark.parametrize("lost", ["emptied", "left out", "left out, with only a time"])
def test_no_event_spans_a_gap(lost):
    table = pd.read_csv(recorded(stage_clip(120, [(30, 90)], [100])))
    table.loc[[60, 102], "x_0":] = np.nan
    table = table if lost == "emptied" else table.dropna()
    table.drop(columns=["frame"] * ("time" in lost)).to_csv("in.csv", index=False)
    events = poseinv.find_events(poseinv.analyze("in.csv"))
    assert events["event"].tolist() == ["smile", "smile"]
    assert_allclose([events["end"][0], events["start"][1]], [59 / 30, 61 / 30], atol=1e-6)


def test_a_wink_and_eyes_that_stay_shut_are_no_blinks_and_stills_have_no_events():
    clip, names = stage_clip(120), load_head().unit_names
    clip.units[10:14, names.index("eyeBlinkLeft")] = 1
    clip.units[40:90] = load_head().mix({"eyeBlink": 1})
    assert poseinv.find_events(poseinv.analyze(recorded(clip))).empty
    assert poseinv.find_events(poseinv.analyze(save(stage_clip(90, [(20, 60)]).landmarks()[..., :2]), y_up=True)).empty


def test_a_recording_without_events_gives_a_header(capsys):
    assert main(["analyze", recorded(stage_clip(30)), "-o", "out.csv", "--events", "events.csv"]) == 0
    assert pd.read_csv("events.csv").empty and "events: none" in capsys.readouterr().out


def test_trials_in_one_table_have_their_own_events_and_smoothing_is_refused():
    once = pd.read_csv(recorded(stage_clip(60, [(25, 70)], [10])))
    pd.concat([once, once]).to_csv("in.csv", index=False)
    assert poseinv.find_events(poseinv.analyze("in.csv"))["event"].tolist() == ["blink", "smile"] * 2
    with pytest.raises(ValueError, match="without --smooth"):
        poseinv.find_events(poseinv.analyze("in.csv", smooth=3))
    assert main(["analyze", "in.csv", "-o", "out.csv", "--events", "events.csv", "--smooth", "3"]) == 1


def test_results_with_landmarks_are_read_and_learnt_from_as_the_original_is(cohort):
    faces = cohort.query("subject < 6 and intensity in [0, 4] and expression in ['neutral', 'happy']")
    points, mine = faces.pixels + 300, np.where(faces.label("expression") == "happy", "grin", "rest")
    points[0, 17], points[1] = np.nan, np.nan
    save(points, subject=faces.label("subject"), expression=mine, p_sad="x")
    for _ in range(2):
        assert main(["analyze", "in.csv", "-o", "out.csv", "--landmarks"]) == 0
    again = poseinv.read("out.csv")
    assert_allclose(again.pixels, points, atol=1e-5)
    assert again.label("expression").tolist() == mine.tolist() and again.label("status")[1] == "no_face"
    assert_allclose(frontal(poseinv.analyze("out.csv")), frontal(poseinv.analyze("in.csv")), atol=1e-4)
    assert poseinv.train("out.csv").model.classes_.tolist() == ["grin", "rest"]


def test_each_row_says_where_its_face_is_and_what_made_it(pixels, capsys):
    openface(pixels, gaze_angle_x=np.arange(12) / 8).to_csv("in.csv", index=False)
    table = poseinv.analyze("in.csv", smooth=3)
    low, high = pixels.min(axis=1), pixels.max(axis=1)
    assert_allclose(
        table.loc[:, "face_x_px":"face_size_px"], np.column_stack([(low + high) / 2, (high - low).max(axis=1)])
    )
    assert_allclose(table[["gaze_angle_x", "pose_Rx", "AU01_r"]].mean(), [5.5 / 8, 0.1, 0.2])
    assert table["poseinv_model"][0].startswith("default (") and table["poseinv_options"][0] == "smooth: 3"
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"poseinv {table['poseinv_version'][0]}\n"


@pytest.mark.parametrize("suffix", [".pts", ".png"])
def test_training_on_a_folder_for_each_label(suffix, request):
    head = load_head()
    for person, (label, expression) in enumerate([("grin", "happy"), ("gasp", "surprise")] * 6):
        vertices = head.vertices(np.random.default_rng(person).standard_normal(50), head.prototype(expression))
        image, points = render(vertices, (5 * person - 25, 0), Studio(complexion=person // 4, supersample=1))
        (path := Path("labelled", label, f"{person}{suffix}")).parent.mkdir(parents=True, exist_ok=True)
        if suffix == ".png":
            request.getfixturevalue("detector")
            Image.fromarray(image).save(path)
        else:
            path.write_text(pts(points[head.landmarks]))
    for given in "labelled", ["labelled/grin", "labelled/gasp"]:
        result = poseinv.train(given)
        assert result.model.classes_.tolist() == ["gasp", "grin"] and result.balanced_accuracy > 0.9
        assert "Each file counts as one person" in " ".join(result.notes)


def test_training_on_a_sheet_holds_out_its_people(sheet):
    sheet.assign(start=0.4, end=0.9).to_csv("study/sheet.csv", index=False)
    result = poseinv.train("study/sheet.csv", label="trial", subject="participant")
    assert result.held_out.groupby(["subject", "label"]).size().tolist() == [15] * 4


def test_trials_cut_from_one_video_are_its_frames_and_the_overlay_joins_a_sheet(filmed, detector):
    write_video(filmed[0][:30], Path("a.mp4"), 10)
    Image.fromarray(filmed[0][0][:, 40:280]).save("b.png")
    Path("sheet.csv").write_text("file,start,end\na.mp4,2,2.5\nb.png,,\na.mp4,0.5,1\n")
    assert (
        main(["analyze", "sheet.csv", "-o", "out.csv", "--overlay", "out.mp4", "--report", "a.html", "--thumbnails"])
        == 0
    )
    table, whole = pd.read_csv("out.csv"), poseinv.analyze("a.mp4")
    assert table["frame"].tolist() == [*range(20, 25), 0, *range(5, 10)]
    assert_allclose(table["pan_deg"].drop(5), whole["pan_deg"][table["frame"].drop(5)], atol=3)
    times = [frame.time for frame in Footage("out.mp4")]
    assert len(times) == 12 and np.all(np.diff(times) > 0) and 1.8 < times[-1] < 2
    page = Path("a.html").read_text(encoding="utf-8")
    assert page.count("data:image/jpeg") == 11 and "shows people's faces" in page


def test_a_study_in_a_notebook_keeps_its_files_out_of_git_and_never_raises(sheet):
    sheet.to_csv("study/sheet.csv", index=False)
    study = poseinv.run_study("study/sheet.csv", "results")
    assert study.table["participant"].unique().tolist() == study.events["participant"].tolist() == ["007", "Zoë"]
    assert Path("results/.gitignore").read_text() == "*\n" and 'href="results/report.html"' in study._repr_html_()
    Path("notes.pdf").write_bytes(b"%PDF-1.4")
    wrong = poseinv.run_study("notes.pdf", "other")
    assert len(wrong.problems) == 1 and wrong.table.empty and "a PDF" in repr(wrong) and not Path("other").exists()
