"""Pictures in, the points of each face out."""

from .follow import FaceFollower
from .mesh import MeshDetector, shared_detector
from .protocol import Detection, Detector, Square, tiles
