"""Three ways to read states from a hidden Markov model: McCall and Trivedi, section 3.3.

All of them see only logarithms: `emission` (frames, states), `transition` (from, to) and `start` (states,).
"""

import numpy as np

from ..landmarks import check_choice

DECODERS = ("greedy", "forward", "viterbi")


class OnlineDecoder:
    """One frame at a time, in constant memory.

    "greedy" is equation 13: it takes its last answer for certain. "forward" keeps the whole belief.
    """

    def __init__(self, transition: np.ndarray, start: np.ndarray, method: str = "forward") -> None:
        check_choice("decoder", method, DECODERS[:2])
        self._transition, self._prior, self._greedy = transition, start, method == "greedy"

    def step(self, emission: np.ndarray) -> int:
        """The state of this frame."""
        belief = self._prior + emission
        state = int(belief.argmax())
        if self._greedy:
            self._prior = self._transition[state]
        else:
            self._prior = np.logaddexp.reduce((belief - belief[state])[:, None] + self._transition)
        return state


def viterbi(emission: np.ndarray, transition: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The most probable whole sequence (Rabiner 1989). It needs the future, so it is for recordings."""
    came_from, best = np.zeros(emission.shape, dtype=int), start
    for frame, scores in enumerate(emission):
        through = (best + scores)[:, None] + (transition if frame < len(emission) - 1 else np.zeros_like(transition))
        came_from[frame], best = through.argmax(axis=0), through.max(axis=0)
    states, state = np.zeros(len(emission), dtype=int), 0
    for frame in reversed(range(len(emission))):
        states[frame] = state = came_from[frame, state]
    return states


def decode(emission: np.ndarray, transition: np.ndarray, start: np.ndarray, method: str) -> np.ndarray:
    """The state (frames,) of each frame, by one of `DECODERS`."""
    check_choice("decoder", method, DECODERS)
    if method == "viterbi":
        return viterbi(emission, transition, start)
    decoder = OnlineDecoder(transition, start, method)
    return np.array([decoder.step(scores) for scores in emission], dtype=int)


def learn_transitions(states: np.ndarray, sequence: np.ndarray, n_states: int) -> np.ndarray:
    """Log transition probabilities, counted within each `sequence`. One extra count keeps every move possible."""
    counts, within = np.ones((n_states, n_states)), sequence[1:] == sequence[:-1]
    np.add.at(counts, (states[:-1][within], states[1:][within]), 1)
    return np.log(counts / counts.sum(axis=1, keepdims=True))
