"""Couplings between experts, pruning and covariance intersection: Rudovic et al., sections 3.2 to 3.4."""

from dataclasses import dataclass

import numpy as np

from ..landmarks import SchemeLike, check_choice
from .gp import GaussianProcess
from .gpr import GPRNormalizer
from .manifold import PoseManifold

C_MIN = {"blend": 0.2, "literal": 0.75}
_SAMPLE = 100  # faces a pose; one variance from 100 x 2L differences is already within about 2%


@dataclass(frozen=True, eq=False)
class Coupling:
    """What it takes for the expert of pose `source` to answer for a face at pose `target`."""

    target: int
    source: int
    variance: float  # equation 5
    ratio: float  # equation 8, over its value with no coupling
    shift: np.ndarray  # the constant offset between the two poses, added to the face that the source sees


def covariance_intersection(
    means: np.ndarray, variances: np.ndarray, minimise_trace: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Fuse `means` (experts, n, d) with scalar `variances` (experts, n): equations 9 and 10.

    With scalar variances the trace is least when the surest expert has all of ω, so the paper's
    criterion only selects. Otherwise ω is equal, which weighs each expert by its precision.
    """
    omega = variances == variances.min(axis=0) if minimise_trace else np.ones_like(variances)
    precision = omega / omega.sum(axis=0) / variances
    variance = 1 / precision.sum(axis=0)
    return np.einsum("en,end->nd", precision * variance, means), variance


class CGPRNormalizer(GPRNormalizer):
    """`GPRNormalizer`, with each pose's expert helped by those of nearby poses.

    Parameters
    ----------
    coupling : "blend" removes the offset between a face and each expert's pose, and blends by precision.
        "literal" is the paper as written, in which coupling changes next to nothing.
    c_min : couplings whose ratio of equation 8 is no higher are pruned. None means 0.2 for
        "blend" and the paper's 0.75 for "literal". It can be changed without refitting.
    n_neighbours : how many of the nearest poses are candidates.

    The other parameters are those of `GPRNormalizer`.
    """

    def __init__(
        self,
        scheme: SchemeLike = "face39",
        coupling: str = "blend",
        c_min: float | None = None,
        n_neighbours: int = 12,
        p_min: float = 0.1,
        registration: str = "similarity",
        manifold: PoseManifold | None = None,
        process: GaussianProcess | None = None,
        n_jobs: int = -1,
        progress: bool = False,
    ) -> None:
        super().__init__(scheme, p_min, registration, manifold, process, n_jobs, progress)
        self.coupling = coupling
        self.c_min = c_min
        self.n_neighbours = n_neighbours

    def _fit(self, X: np.ndarray, frontal: np.ndarray, pose: np.ndarray) -> None:
        check_choice("coupling", self.coupling, tuple(C_MIN))
        super()._fit(X, frontal, pose)
        turned, rows = np.flatnonzero(self.poses_.any(axis=1)), self._rows_by_pose(pose)
        self.couplings_: list[Coupling] = []
        for k in turned.tolist():
            faces = self.register(X[np.random.default_rng(0).permutation(rows[k])[:_SAMPLE]], k)
            own = self.expert(k).predict(faces)
            by_distance = turned[np.argsort(np.linalg.norm(self.poses_[turned] - self.poses_[k], axis=1), stable=True)]
            self.couplings_ += [self._couple(k, j, faces, own) for j in by_distance[1 : self.n_neighbours + 1]]

    def _couple(self, target: int, source: int, faces: np.ndarray, own: np.ndarray) -> Coupling:
        helper, blend = self.expert(source), self.coupling == "blend"
        shift = blend * (helper.x_mean_ - self.expert(target).x_mean_)
        variance = float(np.mean((own - helper.predict(faces + shift)) ** 2))
        ratio = helper.degrees_of_freedom(variance) / max(helper.degrees_of_freedom(), 1e-300)
        return Coupling(int(target), int(source), variance, ratio, shift)

    def active_couplings(self) -> list[Coupling]:
        """The couplings that survive pruning (section 3.3)."""
        c_min = C_MIN[self.coupling] if self.c_min is None else self.c_min
        return [coupling for coupling in self.couplings_ if coupling.ratio > c_min]

    def _at_pose(self, rows: np.ndarray, k: int, with_variance: bool) -> tuple[np.ndarray, np.ndarray]:
        """The online part of algorithm 2."""
        literal, links = (self.coupling == "literal", [link for link in self.active_couplings() if link.target == k])
        if links and not literal:
            rows = rows - self._share_of_shifts(rows, k, links)
        answers = [self.expert(k).posterior(rows)]
        for link in links:
            mean, variance = self.expert(link.source).posterior(rows + link.shift, link.variance)
            # Equation 7 leaves out the disagreement itself, so a neighbour would look as sure as the owner.
            answers.append((mean, variance if literal else variance + link.variance))
        means, variances = (np.array(part) for part in zip(*answers))
        return covariance_intersection(means, variances, minimise_trace=literal)

    def _share_of_shifts(self, rows: np.ndarray, k: int, links: list[Coupling]) -> np.ndarray:
        """A face between grid poses has already made part of the shift to a neighbour. The manifold says how much."""
        sources, gaussians = [link.source for link in links], self.manifold_.gaussians_
        turns = self.poses_[sources] - self.poses_[k]
        nearness = 1 / np.vecdot(turns, turns)[:, None]
        per_degree = np.linalg.pinv(nearness * turns) * nearness.T
        slope = per_degree @ (gaussians.means[sources] - gaussians.means[k]) @ gaussians.whiten[k]
        away = (self.manifold_.transform(rows.reshape(len(rows), -1, 2)) - gaussians.means[k]) @ gaussians.whiten[k]
        # The prior spread is that of a pose uniform within half a step; it keeps noise from moving the face.
        spread = np.linalg.norm(turns, axis=1).min() / np.sqrt(12)
        degrees = away @ slope.T @ np.linalg.inv(slope @ slope.T + np.eye(2) / spread**2)
        return degrees @ per_degree @ np.array([link.shift for link in links])
