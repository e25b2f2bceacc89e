"""The papers' experiments. Each `run_` function returns tidy rows, which `tables` sums up."""

from . import tables
from .ablation import run_ablation
from .cache import fit_pairs, fitted
from .contestants import REFERENCES, known_pose_limit
from .missing import run_missing
from .pose_grid import GridResults, normalise_with_each, run_pose_accuracy, run_pose_grid, score_fitted
from .real_views import run_real_views
from .splines import run_new_people, run_one_person, run_spline_by_pose
from .study import SIZES, Size, folds, load_faces, standard_methods, summarise
