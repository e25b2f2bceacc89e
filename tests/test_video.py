import os
import signal
import struct
from itertools import islice

import numpy as np
import pytest
from matplotlib.cbook import get_sample_data
from numpy.testing import assert_allclose
from PIL import Image

import poseinv
from poseinv.cli import main
from poseinv.experiments.splines import describe_clips
from poseinv.landmarks import IBUG68
from poseinv.video.clips import make_clip
from poseinv.video.detector import Detector
from poseinv.video.frames import Footage
from poseinv.video.opencv import cv2
from poseinv.video.overlay import write_video
from poseinv.video.stream import ExpressionStream
from poseinv.video.tracker import TemplateTracker
from poseinv.video.weights import weight_files

PORTRAIT = get_sample_data("grace_hopper.jpg", asfileobj=False)
CLIP = make_clip(["happy", "angry"], 70, random_state=7)


@pytest.fixture(scope="module")
def filmed():
    frames, marks = zip(*CLIP.frames())
    return frames, IBUG68.take(np.array(marks), "tps10")


@pytest.fixture
def video(filmed, tmp_path):
    write_video(filmed[0][:24], tmp_path / "clip.mp4", 12)
    return tmp_path / "clip.mp4"


def test_the_tracker_follows_a_head_that_turns_and_deforms(filmed):
    frames, truth = filmed
    tracker = TemplateTracker(frames[0], truth[0])
    assert np.linalg.norm([tracker.update(frame) for frame in frames] - truth, axis=2).mean() < 1.5


def test_the_tracker_survives_a_sudden_jump_and_change_of_light(filmed):
    frames, truth = filmed
    relit = (frames[0] * np.linspace(0.3, 0.8, 320)[:, None] + 30).astype(np.uint8)
    assert_allclose(
        TemplateTracker(frames[0], truth[0]).update(np.roll(relit, (9, -12), (0, 1))), truth[0] + [-12, 9], atol=0.7
    )


@pytest.mark.parametrize("cover", ["grey", "noise", "another picture"])
def test_the_tracker_reports_loss_and_recovers(cover, filmed):
    frames, truth = filmed
    covered = {
        "grey": np.full_like(frames[0], 90),
        "noise": np.random.default_rng(0).integers(0, 255, frames[0].shape, np.uint8),
        "another picture": np.asarray(Image.open(PORTRAIT))[-240:, :320],
    }[cover]
    tracker = TemplateTracker(frames[0], truth[0])
    for _ in range(5):
        assert np.isnan(tracker.update(covered)).all() and tracker.lost.all()
    assert_allclose(tracker.update(frames[0]), truth[0], atol=0.5)


def test_the_tracker_refuses_points_that_it_cannot_follow(filmed):
    with pytest.raises(ValueError, match="inside"):
        TemplateTracker(filmed[0][0], filmed[1][0] * [1, -1])
    with pytest.raises(ValueError, match="blank"):
        TemplateTracker(np.zeros((240, 320), np.uint8), filmed[1][0])


def test_the_stream_is_lazy_and_labels_the_smile(filmed):
    others = [make_clip(["happy", "angry"], 60, 0, 0, person) for person in range(10, 20)]
    stream = ExpressionStream(poseinv.SplineClassifier().fit(*describe_clips(others, 0.5)), filmed[1][0])
    frames = iter(filmed[0])
    seen = list(islice(stream.run(frames), 18))
    assert (seen[0].label, seen[-1].label) == ("neutral", "happy") and seen[0].intensity < 1e-9
    assert next(frames) is filmed[0][18]


def test_the_detector_starts_and_restarts_the_tracker(filmed):
    frame, truth = filmed[0][0], filmed[1][0]
    stream = ExpressionStream()
    seen = list(stream.run([0 * frame, frame, 0 * frame, np.roll(frame, 70, axis=1)]))
    assert [one.status for one in seen] == ["no_face", "ok", "lost", "ok"] and stream.restarts == 1
    assert np.linalg.norm(seen[3].points - truth - [70, 0], axis=1).mean() < 5


def test_a_small_face_in_a_large_photo_is_found():
    large = np.full((2000, 3000, 3), 120, np.uint8)
    large[1100:1700, 300:812] = np.asarray(Image.open(PORTRAIT))
    (alone,), (small,) = (Detector().detect(image) for image in (large[1100:1700, 300:812].copy(), large))
    assert np.abs(small.points - alone.points - [300, 1100]).mean() < 2


def test_faces_keep_their_ids_and_empty_frames_their_rows(filmed, tmp_path):
    left, right = filmed[0][0], filmed[0][17]
    scenes = [(0 * left, right)] * 6 + [(left, right)] * 20 + [(0 * left, 0 * right)] * 3 + [(left, right)] * 12
    write_video(map(np.hstack, scenes), tmp_path / "two.mp4", 10)
    table = poseinv.analyze(tmp_path / "two.mp4")
    assert table["frame"].unique().tolist() == list(range(41))
    assert table.loc[table["status"] == "no_face", "frame"].tolist() == [26, 27, 28]
    assert_allclose(table["time"], table["frame"].to_numpy(float) / 10, atol=1e-3)
    pan = table.groupby("face_id")["pan_deg"].agg(["min", "max"])
    assert len(pan) == 2 and pan.loc[0, "min"] > 15 > pan.loc[1, "max"]
    assert table.loc[table["frame"] == 40, "face_id"].tolist() == [0, 1]


def test_a_photos_rotation_tag_is_honoured(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(PORTRAIT).transpose(Image.Transpose.ROTATE_90).save(tmp_path / "phone.JPG", exif=exif)
    table = poseinv.analyze([PORTRAIT, tmp_path / "phone.JPG"])
    assert (table["status"] == "ok").all() and np.ptp(
        table[["pan_deg", "tilt_deg", "roll_deg"]].to_numpy(), axis=0
    ).max() < 2


def test_a_videos_rotation_tag_is_honoured(filmed, tmp_path):
    path = tmp_path / "phone.mp4"
    write_video([np.rot90(filmed[0][0]).copy()] * 3, path, 10)
    data = bytearray(path.read_bytes())
    matrix = data.index(b"tkhd") + 44
    data[matrix : matrix + 20] = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)
    path.write_bytes(data)
    assert np.abs(next(iter(Footage(path))).image - filmed[0][0].astype(float)).mean() < 5


def test_a_camera_streams_until_ctrl_c(video, monkeypatch):
    real = cv2.VideoCapture(str(video))

    class Camera:
        get, release, reads = real.get, real.release, 0

        def read(self):
            self.reads += 1
            if self.reads == 6:
                signal.raise_signal(signal.SIGINT)
            return real.read()

    monkeypatch.setattr(cv2, "VideoCapture", lambda index: Camera())
    table = poseinv.analyze(0)
    assert table["source"].tolist() == ["camera 0"] * 5 and (table["status"] == "ok").all()


def test_the_overlay_has_every_frame_with_marks_on_it(video, tmp_path):
    assert main(["analyze", str(video), "-o", str(tmp_path / "out.csv"), "--overlay", str(tmp_path / "out.mp4")]) == 0
    before, after = (
        np.array([frame.image for frame in Footage(path)], float) for path in (video, tmp_path / "out.mp4")
    )
    assert before.shape == after.shape and ((np.abs(after - before) > 60).sum(axis=(1, 2, 3)) > 500).all()


@pytest.mark.parametrize("name", ["broken.mp4", "broken.jpg"])
@pytest.mark.parametrize("content", [b"", b"junk" * 999, b"ffconcat version 1.0\nfile clip.mp4\n"])
def test_corrupt_footage_gets_one_line(name, content, video, capfd):
    path = video.with_name(name)
    path.write_bytes(content)
    assert main(["analyze", str(path), "-o", str(video.with_name("out.csv"))]) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert name in line and "corrupt" in line and not video.with_name("out.csv").exists()


def test_a_video_that_breaks_off_keeps_its_frames_and_says_so(filmed, tmp_path):
    path = tmp_path / "cut.avi"
    write_video(filmed[0], path, 10)
    os.truncate(path, path.stat().st_size // 2)
    with pytest.warns(UserWarning, match="breaks off"):
        assert 10 < len(poseinv.analyze(path)) < 60


def test_altered_weights_are_refused(tmp_path, monkeypatch):
    for path in weight_files():
        (tmp_path / path.name).write_bytes(path.read_bytes() + b"\0")
    monkeypatch.setenv("POSEINV_WEIGHTS", str(tmp_path))
    with pytest.raises(OSError, match="altered"):
        Detector()
