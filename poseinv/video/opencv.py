"""OpenCV, or a message that says how to get it."""

try:
    import cv2
except ImportError as error:
    raise ImportError(
        'photos and video need OpenCV; install the video extra, or run pip install "opencv-python-headless>=5.1".'
    ) from error

__all__ = ["cv2"]
