"""Landmark files in, `Faces` out."""

from .common import CHUNK, NO_CLOCK, ROW_COLUMNS, Options, make_faces, rename_clashes
from .folders import list_folder
from .kinds import FOOTAGE, OVERLAY_TAG, Kind, is_own_output, kind_of
from .numbers import NOT_AVAILABLE
from .sheets import Recording, is_sheet, name_of, read_sheet
from .sources import read, read_chunks
from .tables import holds_landmarks
