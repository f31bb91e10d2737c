"""Reads a safetensors file one tensor at a time, so that memory stays small."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from safetensors import safe_open

from cotag.arrays import Floats

BLOCK_ROWS = 16_000


@dataclass(frozen=True)
class Layer:
    """The layer `x @ weight + bias`."""

    name: str
    weight: Floats
    bias: Floats


@dataclass(frozen=True)
class Weights:
    """The tensors of a file whose names start with `prefix`."""

    path: Path
    prefix: str = ""

    def __getitem__(self, name: str) -> Floats:
        with safe_open(self.path, "numpy") as file:
            tensor: Floats = file.get_tensor(self.prefix + name)
        return tensor

    def blocks(self, name: str) -> Iterator[Floats]:
        """A large tensor, some rows at a time."""
        with safe_open(self.path, "numpy") as file:
            rows = file.get_slice(self.prefix + name).get_shape()[0]
        for start in range(0, rows, BLOCK_ROWS):
            with safe_open(self.path, "numpy") as file:
                yield file.get_slice(self.prefix + name)[start : min(start + BLOCK_ROWS, rows)]

    def under(self, name: str) -> "Weights":
        return Weights(self.path, f"{self.prefix}{name}.")

    def children(self) -> list["Weights"]:
        """The numbered layers under this prefix, in order."""
        with safe_open(self.path, "numpy") as file:
            names = [name for name in file.offset_keys() if name.startswith(self.prefix)]
        count = len({name.removeprefix(self.prefix).split(".")[0] for name in names})
        return [self.under(str(number)) for number in range(count)]

    def linear(self, name: str) -> Layer:
        return Layer(self.prefix + name, self[f"{name}.weight"].T, self[f"{name}.bias"])
