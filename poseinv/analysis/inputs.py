"""Landmark files, photos, videos and cameras, as one kind of stream of faces."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from ..files import IMAGE_SUFFIXES, VIDEO_SUFFIXES, PathLike
from ..landmarks import Faces
from ..readers import LANDMARK_SUFFIXES, Options, blame, list_sources, make_faces, read_chunks

Source = Path | int
Inputs = PathLike | int | Iterable[PathLike | int]
_FRAMES = 512  # a chunk of video


def expand(inputs: Inputs) -> tuple[list[Source], list[Exception]]:
    """The files and cameras that `inputs` name, in order, and an error for each folder with nothing to read."""
    sources: list[Source] = []
    failures: list[Exception] = []
    for given in inputs if isinstance(inputs, Iterable) and not isinstance(inputs, str) else [inputs]:
        try:
            with blame(given):
                suffixes = LANDMARK_SUFFIXES | IMAGE_SUFFIXES | VIDEO_SUFFIXES
                sources += [given] if isinstance(given, int) else list_sources(Path(given), suffixes)
        except (ValueError, OSError) as error:
            failures.append(error)
    return sources, failures


def is_video(source: Source) -> bool:
    return isinstance(source, int) or source.suffix.lower() in VIDEO_SUFFIXES


def is_footage(source: Source) -> bool:
    return isinstance(source, int) or source.suffix.lower() in IMAGE_SUFFIXES | VIDEO_SUFFIXES


def name_of(source: Source) -> str:
    return f"camera {source}" if isinstance(source, int) else str(source)


def faces_in(source: Source, options: Options) -> Iterator[Faces]:
    """Every row or frame of `source`, a chunk at a time."""
    if isinstance(source, int) or is_footage(source):
        return _detect(source)
    return read_chunks(source, options)


def _detect(source: Source) -> Iterator[Faces]:
    from ..video.detector import shared_detector  # OpenCV is optional, and slow to import
    from ..video.follow import FaceFollower
    from ..video.frames import Footage

    follower, nobody = FaceFollower(shared_detector()), {0: np.full((68, 2), np.nan)}
    rows: list[tuple[np.ndarray, int, int, float]] = []

    def flush() -> Iterator[Faces]:
        if rows:
            points, frame, face_id, time = map(np.array, zip(*rows))
            rows.clear()
            yield make_faces(points, False, source=name_of(source), frame=frame, face_id=face_id, time=time)

    try:
        for frame, (image, time) in enumerate(Footage(source)):
            rows += [(points, frame, face_id, time) for face_id, points in (follower.update(image) or nobody).items()]
            if (frame + 1) % _FRAMES == 0:
                yield from flush()
    except ValueError:  # the frames before a break are still good
        yield from flush()
        raise
    yield from flush()
