"""Read a camera. OpenCV knows the cameras of every system by number, and any release of it will do."""

import signal
import threading
from collections.abc import Iterator
from itertools import takewhile
from time import monotonic

from .decode import Frame


def camera_frames(index: int) -> Iterator[Frame]:
    """Frames until Ctrl-C, which ends the stream between two of them, so that nothing recorded is lost."""
    if threading.current_thread() is not threading.main_thread():  # signals reach the main thread only
        yield from _capture(index)
        return
    interrupted = threading.Event()
    usual = signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    try:
        yield from takewhile(lambda _: not interrupted.is_set(), _capture(index))
    finally:
        signal.signal(signal.SIGINT, usual)


def _capture(index: int) -> Iterator[Frame]:
    try:
        import cv2
    except ImportError as error:
        raise ImportError("a camera needs OpenCV, in any release; run pip install opencv-python-headless.") from error
    capture, started, seen = cv2.VideoCapture(index), monotonic(), False
    try:
        while (image := capture.read()[1]) is not None:
            seen = True
            yield Frame(image[..., ::-1].copy(), monotonic() - started)  # OpenCV gives blue first
    finally:
        capture.release()
    if not seen:
        raise ValueError("the camera gave no picture; check its index, and that no other program is using it.")
