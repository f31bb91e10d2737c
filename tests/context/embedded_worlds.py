"""Embeddings like a zero-shot model's: concepts, noise, and a factor that lifts all scores."""

from dataclasses import dataclass

import numpy as np

from cotag.context.auto.columns import unit_rows
from cotag.learning.linear import Linear


@dataclass(frozen=True)
class World:
    embeddings: np.ndarray
    logits: Linear
    labels: np.ndarray


def world(items=600, concepts=90, dimensions=128, seed=0, absent=0):
    """The last `absent` concepts are in no item. A concept's text knows part of its looks."""
    rng = np.random.default_rng(seed)
    looks = unit_rows(rng.normal(size=(concepts, dimensions)))
    common = unit_rows(rng.normal(size=(1, dimensions)))
    labels = np.zeros((items, concepts), np.float32)
    labels[np.arange(items), rng.integers(concepts - absent, size=items)] = 1
    noise = rng.normal(0, 0.1, (items, dimensions))
    embeddings = unit_rows(labels @ looks + noise + rng.normal(0, 0.2, (items, 1)) * common)
    texts = unit_rows(looks + rng.normal(0, 0.08, looks.shape) + 1.2 * common)
    logits = Linear(30 * texts.T.astype(np.float32), np.full(concepts, -12, np.float32))
    return World(embeddings.astype(np.float32), logits, labels)
