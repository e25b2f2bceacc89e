"""From what the user names to a list of recordings, and from any of those to a stream of faces."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import blame
from ..files import PathLike, as_path, printable
from ..landmarks import Faces
from ..parallel import ahead
from ..readers import (
    FOOTAGE,
    Kind,
    Options,
    Recording,
    is_own_output,
    is_sheet,
    kind_of,
    list_folder,
    read_chunks,
    read_sheet,
)
from .footage import detect_faces

Source = Path | int
Inputs = PathLike | int | Iterable[PathLike | int]
_LARGE_FILE = 2**24  # bytes; its next chunk is read while the last is worked on


@dataclass
class Batch:
    """The `recordings` to read, in order, with the `failures` and `notes` that finding them gave."""

    recordings: list[Recording] = field(default_factory=list)
    failures: list[Exception] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    given: list[Source] = field(default_factory=list)  # as the user named them: also folders and sheets

    def files(self) -> list[Source]:
        """All that is read, which no output may replace."""
        return [*self.given, *(recording.source for recording in self.recordings)]

    def add(self, recording: Recording) -> None:
        """The recording; or, if it is a folder, each of its files."""
        if isinstance(folder := recording.source, Path) and folder.is_dir():
            listing = list_folder(folder, set(Kind))
            self.recordings += [recording._replace(source=file) for file in listing.files]
            if listing.passed_over:
                self.notes.append(printable(f"{folder}: {listing.note()}."))
        else:
            self.recordings.append(recording)


def expand(inputs: Inputs) -> Batch:
    """Look into folders and sheets, and leave out our own results, as `*.csv` names them on a second run."""
    named = inputs if isinstance(inputs, Iterable) and not isinstance(inputs, str) else [inputs]
    given = [name if isinstance(name, int) else as_path(name) for name in named]
    batch, results = Batch(), set(filter(_is_result, given))
    for source in given:
        try:
            with blame(source):
                if source in results and len(results) < len(set(given)):
                    batch.notes.append(printable(f"{source}: passed over, as poseinv wrote it."))
                    continue
                batch.given.append(source)
                for recording in (
                    read_sheet(source) if isinstance(source, Path) and is_sheet(source) else [Recording(source)]
                ):
                    batch.add(recording)
        except (ValueError, OSError) as error:
            batch.failures.append(error)
    return batch


def _is_result(source: Source) -> bool:
    with suppress(OSError):  # it says why when its turn comes
        return isinstance(source, Path) and source.is_file() and is_own_output(source)
    return False


def kind(source: Source) -> Kind | None:
    """None for a file that cannot be read, which says why when its turn comes."""
    with suppress(ValueError, OSError):
        return Kind.VIDEO if isinstance(source, int) else kind_of(source)
    return None


def faces_in(recordings: Sequence[Recording], options: Options) -> Iterator[Faces]:
    """The rows or frames of the one source that `recordings` share, in chunks: at least those that they want."""
    source = recordings[0].source
    if isinstance(source, int):  # Ctrl-C ends a camera, and reaches the main thread only
        return detect_faces(recordings, threads=False)
    if (found := kind_of(source)) in FOOTAGE:
        return detect_faces(recordings, threads=found is Kind.VIDEO)
    chunks = read_chunks(source, options)
    return ahead(chunks, 1) if source.stat().st_size > _LARGE_FILE else chunks
