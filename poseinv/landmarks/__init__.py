"""Schemes, labelled faces, geometry and measures: the layer that everything else stands on."""

from . import status
from .checks import check_choice, check_points, check_pose, check_rows
from .faces import EXPRESSIONS, Faces
from .geometry import (
    EYE_DISTANCE,
    align_affine,
    align_similarity,
    flatten,
    guess_pose,
    level,
    mean_shape,
    mirror,
    project,
    rotate,
    rotation,
    to_complex,
    to_points,
)
from .measures import MAIN_MEASURES, MEASURES, measure, rmse
from .schemes import IBUG68, MESH_TO_IBUG, SCHEMES, Scheme, SchemeLike, get_scheme, ibug_subset
