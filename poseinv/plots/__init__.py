"""A DataFrame or points in, a matplotlib figure out."""

from .results import confusions, curves, leakage, pose_maps, timeline, wide
from .shapes import couplings, faces, manifold, pictures, predictions, warp_grids
