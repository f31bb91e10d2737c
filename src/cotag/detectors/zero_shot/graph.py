"""Writes an ONNX graph one operator at a time, without holding its weights in memory."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

OPSET = 21
IR_VERSION = 10
MICROSOFT = "com.microsoft"
# ONNX Runtime maps weights from their file, rather than copying them, when they start on a page.
PAGE = 2**16
# Shapes and axes must stay inside the graph, where shape inference reads them.
LARGEST_INLINE = 1024


class Graph:
    """A graph with one input, `x`. Large constants go straight to a `.weights` file beside it."""

    def __init__(self, path: Path, dtype: type[np.generic], shape: Sequence[int | str]) -> None:
        self._path = path
        self._weights = path.with_suffix(".weights")
        self._weights.write_bytes(b"")
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._input = helper.make_tensor_value_info("x", kind, shape)
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Append an operator, such as `Add` or `com.microsoft.FastGelu`, and name its output."""
        return self.add_many(operator, 1, *inputs, **attributes)[0]

    def add_many(
        self, operator: str, outputs: int, *inputs: str | NDArray[Any], **attributes: Any
    ) -> list[str]:
        """Append an operator that has several outputs."""
        domain, _, kind = operator.rpartition(".")
        names = [x if isinstance(x, str) else self._constant(x) for x in inputs]
        results = [f"{kind}_{len(self._nodes)}_{number}" for number in range(outputs)]
        self._nodes.append(helper.make_node(kind, names, results, domain=domain, **attributes))
        return results

    def save(self, outputs: Mapping[str, str]) -> None:
        """Write the graph. `outputs` gives the value behind each output's name."""
        nodes = [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(
            self._nodes + nodes, self._path.stem, [self._input], results, self._constants
        )
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(MICROSOFT, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
        self._path.write_bytes(model.SerializeToString())

    def _constant(self, array: NDArray[Any]) -> str:
        tensor = numpy_helper.from_array(array, f"constant_{len(self._constants)}")
        if array.nbytes > LARGEST_INLINE:
            with self._weights.open("ab") as file:
                file.write(bytes(-file.tell() % PAGE))
                onnx.external_data_helper.set_external_data(
                    tensor, self._weights.name, file.tell(), array.nbytes
                )
                file.write(tensor.raw_data)
            tensor.ClearField("raw_data")
        # A cleared message keeps its memory, so only a fresh copy is held.
        self._constants.append(onnx.TensorProto.FromString(tensor.SerializeToString()))
        return tensor.name
