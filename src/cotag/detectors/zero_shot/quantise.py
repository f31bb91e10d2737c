"""Linear layers in int8, with inputs smoothed per channel and scaled per row.

Smoothing follows Xiao et al., "SmoothQuant" (ICML 2023): a channel with large inputs is divided
by a factor, and its weights are multiplied by it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.detectors.zero_shot.graph import Graph
from cotag.detectors.zero_shot.network import float_dense, layer_norm, standardised
from cotag.detectors.zero_shot.weights import Layer

TINY = np.array(1e-12, np.float32)
# A channel that was quiet in the sample may not be in another picture: its share of the median.
QUIETEST_INPUT = 0.5
SMALLEST_WEIGHT = 0.1


@dataclass(frozen=True)
class Channels:
    """What each input channel of a layer looked like on sample pictures."""

    mean: Floats
    square: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, rows: Floats) -> "Channels":
        return cls(rows.mean(axis=0), np.square(rows).mean(axis=0), rows.min(0), rows.max(0))

    @classmethod
    def pooled(cls, parts: Iterable["Channels"]) -> "Channels":
        """The statistics of equally large samples together."""
        mean, square, low, high = np.stack([(p.mean, p.square, p.low, p.high) for p in parts], 1)
        return cls(mean.mean(axis=0), square.mean(axis=0), low.min(axis=0), high.max(axis=0))

    def size(self, centre: Floats) -> Floats:
        """The geometric mean of the typical and the largest distance from `centre`."""
        typical = np.sqrt(np.abs(self.square - 2 * self.mean * centre + centre**2))
        size: Floats = np.sqrt(typical * np.maximum(self.high - centre, centre - self.low))
        return size


class Recorder:
    """Adds float32 layers, and notes which value of the graph each one takes."""

    def __init__(self) -> None:
        self.inputs: dict[str, str] = {}

    def __call__(self, graph: Graph, x: str, layer: Layer, *, standardise: bool = False) -> str:
        self.inputs[layer.name] = standardised(graph, x, layer) if standardise else x
        return float_dense(graph, self.inputs[layer.name], layer)


@dataclass(frozen=True)
class Int8Dense:
    """Adds int8 layers, given the statistics of their inputs by layer name."""

    inputs: Mapping[str, Channels]

    def __call__(self, graph: Graph, x: str, layer: Layer, *, standardise: bool = False) -> str:
        seen = self.inputs[layer.name]
        # Centring is free where a layer norm can do it.
        centre = seen.mean if standardise else np.zeros_like(seen.mean)
        factor = _smoothing(seen.size(centre), layer.weight)
        levels, step = round_weights(layer.weight * factor[:, None])
        # The mean input gives the exact output, whatever the rounding did to the weights.
        bias = layer.bias + seen.mean @ layer.weight - (seen.mean - centre) / factor @ levels * step

        if standardise:
            x = layer_norm(graph, x, 1 / factor, -centre / factor)
        else:
            x = graph.add("Mul", x, 1 / factor)
        # The operator picks one step for all rows, and a few patches are far larger than the rest.
        peak = graph.add("Max", graph.add("ReduceMax", graph.add("Abs", x), np.array([-1])), TINY)
        x = graph.add("Mul", x, graph.add("Reciprocal", peak))
        x = graph.add("com.microsoft.DynamicQuantizeMatMul", x, levels, step)
        return graph.add("Add", graph.add("Mul", x, peak), bias)


def round_weights(weight: Floats) -> tuple[Ints, Floats]:
    """Whole numbers, and a step for each column, whose product is close to `weight`.

    Without VNNI, a processor multiplies rows 2k and 2k + 1 by inputs of up to 255 and adds the two
    in 16 bits. That cannot overflow while the pair's sum is within ±128, which is a finer step
    than the usual cure of 7-bit weights.
    """
    largest = np.maximum(np.abs(weight).max(0), np.abs(weight[::2] + weight[1::2]).max(0))
    step = np.maximum(largest, TINY) / 127
    return np.rint(weight / step).astype(np.int8), step


def _smoothing(inputs: Floats, weight: Floats) -> Floats:
    """The factors that share the rounding error evenly between inputs and weights."""
    weights = np.sqrt(np.square(weight / np.maximum(np.abs(weight).max(axis=0), TINY)).mean(axis=1))
    inputs = np.maximum(inputs, QUIETEST_INPUT * np.median(inputs))
    factor: Floats = np.sqrt(inputs / np.maximum(weights, SMALLEST_WEIGHT * np.median(weights)))
    return factor
