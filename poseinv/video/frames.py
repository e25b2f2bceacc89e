"""Photos, video files and cameras, as one kind of iterator."""

import os
import signal
import threading
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from time import monotonic
from typing import NamedTuple

import numpy as np

from ..files import IMAGE_SUFFIXES, PathLike
from .opencv import cv2


class Frame(NamedTuple):
    """An RGB `image`, upright as its rotation tag says, and its `time` in seconds (NaN for a photo)."""

    image: np.ndarray
    time: float


class Footage:
    """A photo, a video file, or a camera given by its index. Iterate over it for its frames, one at a time."""

    def __init__(self, source: PathLike | int) -> None:
        self.source = source if isinstance(source, int) else Path(source)
        self.is_photo = isinstance(self.source, Path) and self.source.suffix.lower() in IMAGE_SUFFIXES
        self.fps, self.n_frames = 30.0, 0  # as the file declares them, once iteration has begun

    def __iter__(self) -> Iterator[Frame]:
        if isinstance(self.source, int):
            return _until_interrupted(self._play(cv2.VideoCapture(self.source)))
        if self.is_photo:
            return iter([self._photo(self.source)])
        # A playlist dressed as a video must not make FFmpeg open other files or the network.
        os.environ["OPENCV_FFMPEG_CAPTURE_OPTIONS"] = "format_whitelist;mov,matroska,avi,gif,mpeg,mpegts,asf,flv,ogg"
        return self._play(cv2.VideoCapture(str(self.source.resolve(strict=True)), cv2.CAP_FFMPEG))

    def _photo(self, path: Path) -> Frame:
        encoded = np.fromfile(path, np.uint8)
        image = cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB) if encoded.size else None
        if image is None:
            raise ValueError("the picture is corrupt or of an unknown kind; save it again as JPEG or PNG.")
        return Frame(image, np.nan)

    def _play(self, capture: "cv2.VideoCapture") -> Iterator[Frame]:
        live, started, time, index = isinstance(self.source, int), monotonic(), 0.0, 0
        self.fps = capture.get(cv2.CAP_PROP_FPS) if capture.get(cv2.CAP_PROP_FPS) > 0 else self.fps
        self.n_frames = 0 if live else max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0)
        try:
            while (image := capture.read()[1]) is not None:
                index += 1
                time = monotonic() - started if live else capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                yield Frame(cv2.cvtColor(image, cv2.COLOR_BGR2RGB), time)
        finally:
            capture.release()
        if index == 0 and live:
            raise ValueError("the camera gave no picture; check its index, and that no other program is using it.")
        if index == 0:
            raise ValueError("the video is corrupt or of an unknown kind; convert it to H.264 MP4 and try again.")
        # Declared lengths are estimates, so only a clear shortfall in both count and time means damage.
        if max(index, time * self.fps) < 0.95 * self.n_frames - 5:
            raise ValueError(f"the video breaks off at frame {index} of {self.n_frames}; copy or export it again.")


def _until_interrupted(frames: Iterator[Frame]) -> Iterator[Frame]:
    """Let Ctrl-C end a live stream between frames, so that nothing recorded so far is lost."""
    if threading.current_thread() is not threading.main_thread():  # signals reach the main thread only
        yield from frames
        return
    interrupted = threading.Event()
    usual = signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    try:
        yield from takewhile(lambda _: not interrupted.is_set(), frames)
    finally:
        signal.signal(signal.SIGINT, usual)
