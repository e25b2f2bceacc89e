"""Pictures in, the points of each face out."""

from .detector import MeshDetector, shared_detector
from .follow import FaceFollower
from .protocol import Detection, Detector, Square, largest, tiles, whole
