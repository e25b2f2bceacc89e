"""Landmark files in, `Faces` out."""

from .common import CHUNK, ROW_COLUMNS, Options, make_faces, rename_clashes
from .sources import LANDMARK_SUFFIXES, blame, list_sources, read, read_chunks
