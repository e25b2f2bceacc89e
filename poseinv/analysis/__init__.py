"""People's own landmarks, photos and videos in; a table out."""

from .model import default_model
from .run import Analysis, analyze
from .training import Training, train
