"""Write video that plays in a browser and in QuickTime: H.264, with its index first."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from pathlib import Path

import numpy as np

from ..errors import video_module
from .decode import Frame

_TICK = Fraction(1, 90_000)  # seconds
_USUAL_RATE = 30
_BT709 = 1  # the colours that players assume


def write_video(images: Iterable[np.ndarray], path: Path, fps: float) -> None:
    """Encode RGB `images` at a steady rate."""
    write_frames((Frame(image, at / fps) for at, image in enumerate(images)), path)


def write_frames(frames: Iterable[Frame], path: Path, comment: str = "") -> None:
    """Encode `frames`, each at its own time. A failure to write raises an OSError."""
    av, frames = video_module("av"), iter(frames)
    if (first := next(frames, None)) is None:
        raise ValueError("there are no frames to write; give at least one.")
    try:
        # Moving the index to the front opens the file again, so FFmpeg needs its name.
        with av.open(str(path.absolute()), "w", container_options={"movflags": "+faststart"}) as container:
            container.metadata["comment"] = comment
            stream = container.add_stream(
                "libx264", _USUAL_RATE, options={"crf": "20", "preset": "veryfast", "bf": "0"}
            )
            codec = stream.codec_context
            codec.height, codec.width = (side + side % 2 for side in first.image.shape[:2])  # 4:2:0 needs even sides
            codec.pix_fmt, codec.time_base, codec.colorspace = "yuv420p", _TICK, _BT709
            tick = -1
            for frame in chain([first], frames):
                picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(frame.image), format="rgb24")
                picture = picture.reformat(codec.width, codec.height, "yuv420p", dst_colorspace="ITU709")
                tick = max(tick + 1, 0 if np.isnan(frame.time) else round(frame.time / _TICK))
                picture.pts, picture.time_base = tick, _TICK
                container.mux(stream.encode(picture))
            container.mux(stream.encode())
    except av.FFmpegError as error:
        raise OSError(f"the video could not be written ({error.strerror}); check that the disk has room.") from error
