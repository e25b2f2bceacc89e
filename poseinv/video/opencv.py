"""OpenCV, or a message that says how to get it."""

import os

# Failures are raised with their cause and remedy; FFmpeg's and OpenCV's own logs would only repeat them.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")

try:
    import cv2
except ImportError as error:
    raise ImportError(
        'photos and video need OpenCV; install the video extra, or run pip install "opencv-python-headless>=5.1".'
    ) from error

__all__ = ["cv2"]
