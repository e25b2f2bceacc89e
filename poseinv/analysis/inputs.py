"""Landmark files, photos, videos and cameras, as one kind of stream of faces."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..detect import FaceFollower, shared_detector
from ..errors import blame
from ..files import PathLike, as_path, printable
from ..landmarks import Faces
from ..landmarks.status import DAMAGED_FRAME, NO_FACE, OK, POSE_OUT_OF_RANGE
from ..readers import FOOTAGE, Kind, Options, is_own_output, kind_of, list_folder, make_faces, read_chunks
from ..video.frames import Footage

Source = Path | int
Inputs = PathLike | int | Iterable[PathLike | int]
_FRAMES = 512  # a chunk of video


@dataclass
class Batch:
    """The files and cameras to read, in order, with the `failures` and `notes` that finding them gave."""

    sources: list[Source] = field(default_factory=list)
    failures: list[Exception] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def expand(inputs: Inputs) -> Batch:
    """Look into the folders among `inputs`, and leave out our own results, as `*.csv` names them on a second run."""
    given = list(inputs) if isinstance(inputs, Iterable) and not isinstance(inputs, str) else [inputs]
    batch = Batch()
    for source in (name if isinstance(name, int) else as_path(name) for name in given):
        try:
            with blame(source):
                if isinstance(source, Path) and source.is_dir():
                    listing = list_folder(source, set(Kind))
                    batch.sources += listing.files
                    if listing.passed_over:
                        batch.notes.append(printable(f"{source}: {listing.note()}."))
                elif isinstance(source, Path) and len(given) > 1 and source.is_file() and is_own_output(source):
                    batch.notes.append(printable(f"{source}: passed over, as poseinv wrote it."))
                else:
                    batch.sources.append(source)
        except (ValueError, OSError) as error:
            batch.failures.append(error)
    return batch


def kind(source: Source) -> Kind | None:
    """None for a file that cannot be read, which says why when its turn comes."""
    with suppress(ValueError, OSError):
        return Kind.VIDEO if isinstance(source, int) else kind_of(source)
    return None


def name_of(source: Source) -> str:
    return f"camera {source}" if isinstance(source, int) else printable(source)


def faces_in(source: Source, options: Options) -> Iterator[Faces]:
    """Every row or frame of `source`, a chunk at a time."""
    if isinstance(source, int) or kind_of(source) in FOOTAGE:
        return _detect(source)
    return read_chunks(source, options)


def _detect(source: Source) -> Iterator[Faces]:
    follower, nowhere, last_time = FaceFollower(shared_detector()), np.full((68, 2), np.nan), np.nan
    rows: list[tuple[np.ndarray, int, float, float, str]] = []

    def flush() -> Iterator[Faces]:
        if rows:
            points, frame, face_id, time, status = map(np.array, zip(*rows))
            rows.clear()
            yield make_faces(
                points, False, source=name_of(source), frame=frame, face_id=face_id, time=time, status=status
            )

    try:
        for number, frame in enumerate(Footage(source)):
            found = {} if frame.damaged else follower.update(frame.image, frame.time - last_time)
            last_time = frame.time
            for face_id, face in found.items():
                rows.append((face.seen, number, face_id, frame.time, POSE_OUT_OF_RANGE if face.in_profile else OK))
            if not found:
                rows.append((nowhere, number, np.nan, frame.time, DAMAGED_FRAME if frame.damaged else NO_FACE))
            if (number + 1) % _FRAMES == 0:
                yield from flush()
    except ValueError:  # the frames that could be decoded are still good
        yield from flush()
        raise
    yield from flush()
