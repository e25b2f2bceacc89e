"""Run a TensorFlow Lite network on a picture, under LiteRT."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np

from ..errors import video_module

_ONE_AT_A_TIME = threading.Lock()


class Network:
    """One network, whose input is a square picture `side` pixels across. An instance serves one thread.

    `outputs` names the layers that are wanted, in place of the network's own outputs.
    """

    def __init__(self, path: Path, outputs: tuple[str, ...] = ()) -> None:
        litert = video_module("ai_edge_litert.interpreter")
        content = _with_outputs(path.read_bytes(), outputs) if outputs else path.read_bytes()
        with _without_native_log():
            self._interpreter = litert.Interpreter(model_content=content, num_threads=1)
            self._interpreter.allocate_tensors()
        (picture,) = self._interpreter.get_input_details()
        self._input, self.side = picture["index"], int(picture["shape"][1])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, picture: np.ndarray) -> list[np.ndarray]:
        """The network's outputs for a float32 `picture` (side, side, 3)."""
        self._interpreter.set_tensor(self._input, picture[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


@cache
def _with_outputs(content: bytes, layers: tuple[str, ...]) -> bytes:
    """The network with other outputs, and without the steps that they do not need.

    LiteRT's fast kernels keep no layer that is not an output.
    """
    model = video_module("ai_edge_litert.schema_py_generated").ModelT.InitFromPackedBuf(content, 0)
    graph, builder = model.subgraphs[0], video_module("flatbuffers").Builder(len(content))
    names = [tensor.name.decode() for tensor in graph.tensors]
    graph.outputs = [names.index(layer) for layer in layers]
    needed, kept = set(graph.outputs), []
    for step in reversed(graph.operators):
        if needed.intersection(step.outputs):
            needed.update(step.inputs)
            kept.append(step)
    graph.operators = kept[::-1]
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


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
