"""The notebooks' explorers. Each takes fitted models, so moving a slider only predicts and draws."""

from .explorer import Explorer
from .heads import head, tour
from .lessons import regression, shape_modes
from .pose import confusion, couplings, manifold, missing, normalisers
from .splines import decoders, ho_kashyap, player, warp_grid
