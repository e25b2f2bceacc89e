"""Read video files as a player would show them, through PyAV."""

from collections import deque
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..errors import damaged, video_module

if TYPE_CHECKING:
    from av import VideoFrame

# A playlist dressed as a video must not make FFmpeg open other files or the network.
_SAFE = {"format_whitelist": "mov,matroska,avi,gif,mpeg,mpegts,asf,flv,ogg", "protocol_whitelist": "none"}
_CORRUPT = "the video is corrupt or of an unknown kind; convert it to H.264 MP4 and try again."
_MATROSKA_SEGMENT = b"\x18\x53\x80\x67\x01"  # its id, and the mark of a seven-byte size
_NO_PICTURE = np.zeros((2, 2, 3), np.uint8)
_MAX_STRETCH = 4  # of a pixel; a tag beyond this is damage


class Frame(NamedTuple):
    """An RGB `image` as it is meant to be seen, and its `time` in seconds (NaN for a photo).

    A `damaged` frame could not be decoded, or builds on one that could not. Its image is not to be measured.
    """

    image: np.ndarray
    time: float
    damaged: bool = False

    @property
    def has_picture(self) -> bool:
        """False for damaged frames at the very start, which have not even an earlier picture to repeat."""
        return self.image is not _NO_PICTURE


def video_frames(path: Path) -> Iterator[Frame]:
    """Every frame in order. If any was damaged, a ValueError follows the last."""
    av = video_module("av")
    # Before release 19, which needs Python 3.12, PyAV must be told to forgive a title that is not UTF-8.
    forgiving = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
    with path.open("rb") as file:  # so that FFmpeg never interprets the name
        with damaged(_CORRUPT):
            container = av.open(file, "r", container_options=_SAFE, **forgiving)
        with container:
            stream = container.streams.best("video")
            if stream is None or stream.codec_context is None:
                raise ValueError("it holds no video that can be decoded; convert it to H.264 MP4 and try again.")
            decoder, spoilt, n_frames = _Decoder(av, container, stream), [], 0
            for frame in decoder.frames():
                if frame.damaged:
                    spoilt.append(n_frames)
                n_frames += 1
                yield frame
    if not n_frames:
        raise ValueError(_CORRUPT)
    if decoder.broke_off or _is_cut_short(path):
        raise ValueError(f"the video breaks off at frame {n_frames}; copy or export it again.")
    if spoilt:
        raise ValueError(f"{len(spoilt)} frames are damaged, the first being {spoilt[0]}; copy or export it again.")


class _Decoder:
    """Decodes one stream, and goes on after damage from the next key frame."""

    def __init__(self, av: Any, container: Any, stream: Any) -> None:
        self._failure, self._container, self._stream = av.FFmpegError, container, stream
        stream.codec_context.options = {"err_detect": "explode"}  # by default, FFmpeg paints over damage
        stream.codec_context.thread_type = "AUTO"
        self._interval = 1 / float(stream.guessed_rate or 30)
        # AVI has no times of showing. Its slots are filled in turn, whatever the order of decoding.
        self._slots: deque[int] | None = deque() if container.format.name == "avi" else None
        self._time = self._latest = -self._interval  # of the last frame out, and the last that went in
        self.broke_off = False

    def frames(self) -> Iterator[Frame]:
        image, unsound = _NO_PICTURE, False
        for decoded in self._decoded():
            if decoded is not None:
                try:
                    image = _as_shown(decoded, float(self._stream.sample_aspect_ratio or 1))
                except self._failure as error:
                    raise ValueError(_CORRUPT) from error
            unsound = decoded is None or decoded.is_corrupt or (unsound and not decoded.key_frame)
            time = self._time_of(decoded)
            yield Frame(image, time, unsound)
        # PyAV passes over a failure among the frames that were held back, and they never come.
        self.broke_off |= self._slots is None and self._latest > self._time + 1.5 * self._interval

    def _decoded(self) -> Iterator["VideoFrame | None"]:
        """The frames, with None for each that failed."""
        begun = False  # a recording may start between two key frames, and that is no damage
        for packet in chain(self._packets(), [None]):  # None asks for the frames that are held back
            begun = begun or packet is None or packet.is_keyframe
            if self._slots is not None and packet is not None and begun:
                self._slots.append(packet.dts)
            try:
                yield from self._stream.codec_context.decode(packet)
            except self._failure:
                if begun:
                    yield None

    def _packets(self) -> Iterator[Any]:
        """The stream's packets. Those of the sound are looked at too, as the file may break off in one."""
        try:
            for packet in self._container.demux():
                if packet.size:
                    self.broke_off = packet.is_corrupt
                    if packet.stream.index == self._stream.index:
                        if packet.pts is not None and not packet.is_discard:
                            self._latest = self._seconds(packet.pts)
                        yield packet
        except (self._failure, IndexError):  # PyAV's IndexError is a stream that was never declared
            self.broke_off = True

    def _time_of(self, frame: "VideoFrame | None") -> float:
        stamp = self._slots.popleft() if self._slots else getattr(frame, "pts", None)
        if stamp is None:
            self._time += self._interval
            return np.nan if frame is None else self._time
        self._time = self._seconds(stamp)
        return self._time

    def _seconds(self, stamp: int) -> float:
        return float((stamp - (self._stream.start_time or 0)) * self._stream.time_base)


def _as_shown(frame: "VideoFrame", pixel_aspect: float) -> np.ndarray:
    """Make the pixels square, then turn or mirror the picture as its display matrix says."""
    aspect = pixel_aspect if 1 / _MAX_STRETCH <= pixel_aspect <= _MAX_STRETCH else 1
    width, height = round(frame.width * max(aspect, 1)), round(frame.height / min(aspect, 1))
    image = frame.to_ndarray(width=width, height=height, format="rgb24")
    if (tag := frame.side_data.get("DISPLAYMATRIX")) is None:
        return image
    # The stored pixel (p, q) is shown at (a p + c q, b p + d q).
    (a, b), (c, d) = np.frombuffer(bytes(tag), np.int32).reshape(3, 3)[:2, :2].tolist()
    if abs(b) > abs(a):
        image, a, d = image.swapaxes(0, 1), c, b
    return np.ascontiguousarray(image[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1])


def _is_cut_short(path: Path) -> bool:
    """FFmpeg ends a half-copied MKV or WebM file without a word. Its header says how many bytes there were."""
    with path.open("rb") as file:
        before, found, after = file.read(128).partition(_MATROSKA_SEGMENT)
    size, unknown = int.from_bytes(after[:7]), 2**56 - 1  # a live recording cannot know its size
    return bool(found) and size != unknown and len(before + found) + 7 + size > path.stat().st_size
