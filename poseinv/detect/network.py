"""Run a TensorFlow Lite network on a picture, under LiteRT."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ..errors import video_module

_ONE_AT_A_TIME = threading.Lock()


class Network:
    """One network with one input. An instance serves one thread."""

    def __init__(self, path: Path) -> None:
        litert = video_module("ai_edge_litert.interpreter")
        with _without_native_log():
            self._interpreter = litert.Interpreter(model_content=path.read_bytes(), num_threads=1)
            self._interpreter.allocate_tensors()
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, picture: np.ndarray) -> list[np.ndarray]:
        """The network's outputs, each flattened, for a float32 `picture` (side, side, 3)."""
        self._interpreter.set_tensor(self._input, picture[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index).ravel() for index in self._outputs]


@contextmanager
def _without_native_log() -> Iterator[None]:
    """LiteRT announces its start on the process's error stream, and has no setting to stop that."""
    with _ONE_AT_A_TIME, Path(os.devnull).open("wb") as nowhere:
        usual = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(usual, 2)
            os.close(usual)
