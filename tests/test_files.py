"""What is read from a folder, and what is left on the disk afterwards."""

import os
import shutil
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import poseinv
from poseinv.analysis import results
from poseinv.cli import main
from poseinv.files import private_folder, written_whole
from poseinv.parallel import run_all

from .conftest import PORTRAIT, pts, save, wide_table

pytestmark = pytest.mark.usefixtures("in_tmp_path")
posix_only = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX signals, links or rights")


def names():
    return sorted(path.name for path in Path().iterdir())


def test_a_folder_accounts_for_every_file(pixels, capsys):
    Path("study").mkdir()
    save(pixels[:1], "study/a.CSV")
    wide_table(pixels[:2]).to_csv("study/from_r.txt", sep=" ", index=False)
    wide_table(pixels[:3]).to_excel("study/b.xlsx", index=False)
    pd.DataFrame({"age": [31]}).to_excel("study/participants.xlsx")
    for name in "a.pdf", "b.PDF", "notes.txt", "LICENCE", "~$b.xlsx":
        Path("study", name).write_text("other")
    assert main(["analyze", "study", "-o", "out.csv", "-q"]) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert len(pd.read_csv("out.csv")) == 6 and "passed over 6 files: 2 .pdf" in line
    assert all(kind in line for kind in ("1 .txt without", "1 .xlsx without", "1 without a suffix", "1 hidden"))


@pytest.mark.parametrize("name", ["paper.pdf", "paper.csv", "paper"])
@pytest.mark.parametrize("content", [b"%PDF-1.4\n1 0 obj\n", b"PK\3\4" + bytes(40), bytes(range(256)) * 9])
def test_another_kind_of_file_is_told_so(name, content):
    Path(name).write_bytes(content)
    with pytest.raises(ValueError, match="no kind that poseinv reads") as refusal:
        poseinv.analyze(name)
    assert "CSV" not in str(refusal.value) and ("a PDF" in str(refusal.value)) == content.startswith(b"%PDF")


def test_a_file_that_is_named_goes_by_its_content(pixels):
    np.save("array.npy", pixels[:1])
    wide_table(pixels[:1]).to_excel("book.xlsx")
    Path("points").write_text(pts(pixels[0]))
    inputs = [
        Path("array.npy").rename("a.csv"),
        Path("book.xlsx").rename("b.csv"),
        "points",
        save(pixels[:1], "c.dat", BMI=22),
    ]
    table = poseinv.analyze(inputs)
    assert len(table) == 4 and np.ptp(table["pan_deg"]) < 1e-6


@pytest.mark.parametrize(
    "name", ["~draft.csv", "a b%d [1].csv", "田中.csv", "n" * 240 + ".csv", os.fsdecode(b"caf\xe9.csv")]
)
def test_any_file_name_works(name, pixels):
    try:
        save(pixels, f"./{name}")
    except OSError:
        pytest.skip("this file system forbids the name")
    assert main(["analyze", name, "-o", f"to_{name}", "--report", "page.html"]) == 0
    assert pd.read_csv(f"to_{name}")["source"][0] == name.replace("\udce9", r"\xe9")


def test_a_tilde_is_the_home_folder(pixels, tmp_path, monkeypatch):
    Path("home").mkdir()
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    save(pixels, "home/in.csv")
    save(pixels[:1], "home/rest.csv")
    poseinv.save(poseinv.default_model(), "~/model.npz")
    assert main(["analyze", "~/in.csv", "-o", "~/out.csv", "--neutral", "~/rest.csv", "--model", "~/model.npz"]) == 0
    assert len(poseinv.read("~/in.csv")) == len(pd.read_csv("home/out.csv")) == 12 and names() == ["home"]


@pytest.mark.parametrize("reader", [poseinv.read, poseinv.analyze, poseinv.load])
def test_a_missing_file_says_where_it_was_looked_for(reader, tmp_path):
    with pytest.raises(FileNotFoundError) as refusal:
        reader("data/absent.csv")
    assert f"looked for absent.csv in {tmp_path / 'data'}" in str(refusal.value)


def test_a_second_run_passes_over_its_own_output(pixels):
    save(pixels)
    for inputs, output in (".", "a.csv"), (".", "a.csv"), (".", "b.csv"), ("a.csv b.csv in.csv", "b.csv"):
        assert main(["analyze", *inputs.split(), "-o", output, "--report", "page.html"]) == 0
        assert pd.read_csv(output)["source"].tolist() == ["in.csv"] * 12


@pytest.mark.parametrize(
    "arguments",
    [
        "analyze in.csv -o ./in.csv",
        "analyze . -o in.csv",
        "analyze in.csv -o other.csv",
        "analyze -o photo.jpg in.csv",
        "analyze in.csv -o new.xlsx",
        "analyze in.csv -o new.csv --report photo.jpg",
        "analyze in.csv -o new.csv --overlay film.mp4",
        "train in.csv -o photo.jpg",
        "train in.csv -o cohort.npz",
    ],
)
def test_the_users_files_are_never_overwritten(arguments, pixels, capsys):
    save(pixels, subject=range(12), expression=["a", "b"] * 6)
    save(pixels, "other.csv")
    shutil.copy(PORTRAIT, "photo.jpg")
    Path("film.mp4").write_bytes(b"\0\0\0\x18ftypmp42")
    np.savez("cohort.npz", points=pixels)
    before = {name: Path(name).read_bytes() for name in names()}
    assert main(arguments.split()) == 1
    assert {name: Path(name).read_bytes() for name in names()} == before
    assert "name" in capsys.readouterr().err


@posix_only
def test_links_neither_hide_an_input_nor_loop(pixels):
    Path("study/inner").mkdir(parents=True)
    Path("link.csv").symlink_to(save(pixels, "study/inner/in.csv"))
    Path("study/inner/back").symlink_to("..")
    assert main(["analyze", "study", "-o", "link.csv"]) == 1 and len(poseinv.analyze("study")) == 12


def test_a_failure_while_writing_leaves_the_old_output(pixels, monkeypatch):
    def fail(tables, path, threads):
        path.write_text("half")
        raise OSError("disk full")

    monkeypatch.setattr(results, "write_csv", fail)
    Path("out.csv").write_text("old")
    assert main(["analyze", save(pixels), "-o", "out.csv"]) == 1
    assert Path("out.csv").read_text() == "old" and names() == ["in.csv", "out.csv"]


@posix_only
def test_an_output_has_the_rights_of_any_file_in_its_folder(tmp_path):
    Path("usual").touch()
    Path("private").touch(0o600)
    for name, like in ("new", "usual"), ("private", "private"):
        mode = stat.S_IMODE(Path(like).stat().st_mode)
        with written_whole(name) as draft:
            assert draft.parent == tmp_path  # on Windows, a file keeps the rights of the folder that it was made in
            assert stat.S_IMODE(draft.stat().st_mode) == mode
        assert stat.S_IMODE(Path(name).stat().st_mode) == mode


def test_a_run_leaves_the_drafts_of_a_running_one_alone(tmp_path):
    Path(".poseinv-notes").mkdir()
    with private_folder(tmp_path) as folder, written_whole("a") as draft:
        with written_whole("b"):
            pass
        assert folder.is_dir() and draft.is_file()
    assert names() == [".poseinv-notes", "a", "b"]


def test_workers_follow_the_caller_into_another_folder(tmp_path, monkeypatch):
    for name in "ab":
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        Path("same.txt").write_text(name)
        assert run_all(Path.read_text, [(Path("same.txt"),)] * 4, 2) == [name] * 4


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_stopped_run_leaves_no_faces_and_no_workers(name, pixels):
    np.save("many.npy", np.tile(pixels.astype(np.float32), (4000, 1, 1)))
    command = [sys.executable, "-m", "poseinv", "analyze", *["many.npy"] * 40, "-o", "out.csv"]
    run = psutil.Popen(
        command, stderr=subprocess.DEVNULL, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
    )
    wait_until(lambda: len({path.stem for path in Path().glob(".poseinv-*/*")}) > 1)
    workers = run.children(recursive=True)
    run.send_signal(getattr(signal, name))
    assert run.wait(60) != 0 and (workers or os.cpu_count() == 1)
    wait_until(lambda: all(map(has_ended, workers)))
    assert (names() == ["many.npy"]) == (name != "SIGKILL")
    assert main(["analyze", save(pixels), "-o", "next.csv"]) == 0 and names() == ["in.csv", "many.npy", "next.csv"]


def run_without(modules, *arguments):
    script = f"import sys; sys.modules.update(dict.fromkeys({modules})); from poseinv.cli import main; sys.exit(main())"
    return subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)


def test_tables_need_no_video_extra_and_photos_say_once_that_they_do(pixels):
    for name in "a.jpg", "b.jpg":
        shutil.copy(PORTRAIT, name)
    run = run_without(
        ["av", "ai_edge_litert", "pillow_heif", "cv2"], "analyze", save(pixels), "a.jpg", "b.jpg", "-o", "out.csv"
    )
    (line,) = run.stderr.splitlines()
    assert run.returncode == 1 and "a.jpg and 1 more" in line and "video extra" in line
    assert len(pd.read_csv("out.csv")) == 12


def test_a_photo_needs_no_opencv_and_prints_nothing(detector):
    run = run_without(["cv2"], "analyze", PORTRAIT, "-o", "out.csv", "-q")
    assert (run.returncode, run.stdout + run.stderr) == (0, "")
