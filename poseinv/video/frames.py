"""Photos, video files and cameras, as one kind of iterator."""

from collections.abc import Iterator

from ..files import PathLike, as_path
from ..readers import Kind, kind_of
from .camera import camera_frames
from .decode import Frame, video_frames
from .photos import photo_frames


class Footage:
    """A photo, a video file, or a camera given by its index. Iterate over it for its frames, one at a time.

    A video with damage gives all that can be decoded, and then raises a ValueError that says where.
    """

    def __init__(self, source: PathLike | int) -> None:
        self.source = source if isinstance(source, int) else as_path(source)

    def __iter__(self) -> Iterator[Frame]:
        if isinstance(self.source, int):
            return camera_frames(self.source)
        return photo_frames(self.source) if kind_of(self.source) is Kind.PHOTO else video_frames(self.source)
