"""From landmarks at any pose to landmarks in the frontal view."""

from .base import Normalizer
from .cgpr import CGPRNormalizer, Coupling, covariance_intersection
from .continuous import OK, ContinuousNormalizer, Inference
from .controls import MeanFaceNormalizer, NoNormalizer, RidgeNormalizer
from .gp import GaussianProcess
from .gpr import GPRNormalizer
from .kernel import Kernel, MarginalLikelihood
from .manifold import PoseManifold
from .pdm import PDM2DNormalizer, PDM3DNormalizer
