"""People's own landmarks, photos and videos in; a table out."""

from .events import find_events
from .model import default_model
from .run import Analysis, analyze
from .study import Study, run_study
from .training import Training, train
