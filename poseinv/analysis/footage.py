"""From photos, videos and cameras to rows of faces."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..detect import FaceFollower, shared_detector
from ..detect.locator import Locator
from ..detect.mesh import Fit
from ..landmarks import Faces
from ..landmarks.status import DAMAGED_FRAME, NO_FACE, OK, POSE_OUT_OF_RANGE
from ..parallel import ahead
from ..readers import Recording, make_faces, name_of
from ..video.decode import Frame
from ..video.frames import Footage

_FRAMES = 512  # a chunk of video
_REACH = 12  # frames that one thread may be ahead of the next


def detect_faces(recordings: Sequence[Recording], threads: bool) -> Iterator[Faces]:
    """A row for each face in each frame that one of the `recordings` wants, and one for a frame without any."""
    detector, nowhere = shared_detector(), np.full((68, 2), np.nan)
    if threads:  # decoding, following and finishing each get a thread
        located = ahead(_located(ahead(_wanted_frames(recordings), _REACH), detector.locator), _REACH)
    else:
        located = _located(_wanted_frames(recordings), detector.locator)
    rows: list[tuple[np.ndarray, int, float, float, str]] = []

    def flush() -> Iterator[Faces]:
        if rows:
            points, frame, face_id, time, status = map(np.array, zip(*rows))
            rows.clear()
            source = name_of(recordings[0].source)
            yield make_faces(points, False, source=source, frame=frame, face_id=face_id, time=time, status=status)

    try:
        for count, (number, frame, found) in enumerate(located, 1):
            for face_id, fit in found.items():
                face = detector.finish(frame.image, fit)
                rows.append((face.seen, number, face_id, frame.time, POSE_OUT_OF_RANGE if face.in_profile else OK))
            if not found:
                rows.append((nowhere, number, np.nan, frame.time, DAMAGED_FRAME if frame.damaged else NO_FACE))
            if count % _FRAMES == 0:
                yield from flush()
    except ValueError:  # the frames that could be decoded are still good
        yield from flush()
        raise
    yield from flush()


def _located(frames: Iterable[tuple[int, Frame]], locator: Locator) -> Iterator[tuple[int, Frame, dict[int, Fit]]]:
    follower, last_time = FaceFollower(locator), np.nan
    for number, frame in frames:
        yield number, frame, {} if frame.damaged else follower.update(frame.image, frame.time - last_time)
        last_time = frame.time


def _wanted_frames(recordings: Sequence[Recording]) -> Iterator[tuple[int, Frame]]:
    starts, ends = np.array([(recording.start, recording.end) for recording in recordings]).T
    for number, frame in enumerate(Footage(recordings[0].source)):
        if frame.time >= ends.max():
            return
        if not ((frame.time < starts) | (frame.time >= ends)).all():  # a photo has no time, and is always wanted
            yield number, frame
