"""Made-up detectors, each with a known reason why context should or should not help."""

import numpy as np

from cotag.context.auto.method import Auto
from cotag.context.items import Items, Labels
from cotag.metrics import mean_average_precision


def zero_shot(items=600, concepts=30, seed=0):
    """Logits that carry a shift, common to each item, which has nothing to do with the labels."""
    random = np.random.default_rng(seed)
    labels = random.random((items, concepts)) < 0.05
    scores = 4 * labels + random.normal(size=labels.shape) + 1.5 * random.normal(size=(items, 1))
    return (scores - 10).astype(np.float32), labels.astype(np.float32)


def co_occurring(items=600, concepts=30, seed=0):
    """A trained detector whose scores rise together because its concepts do."""
    random = np.random.default_rng(seed)
    log_odds = -3.5 + 1.5 * random.normal(size=(items, 1))
    labels = random.logistic(size=(items, concepts)) < log_odds
    scores = log_odds + 2 * labels + random.normal(size=labels.shape)
    return scores.astype(np.float32), labels.astype(np.float32)


def paired(items=600, pairs=3, seed=0):
    """Concept i always comes with concept i + pairs, whose detector is far better."""
    random = np.random.default_rng(seed)
    labels = np.tile(random.random((items, pairs)) < 0.2, 2)
    scores = np.repeat([1, 3], pairs) * labels + random.normal(size=labels.shape)
    return scores.astype(np.float32), labels.astype(np.float32)


def learn(scores, labels=None, graph=None, **about):
    return Auto(graph).learn(Items(scores, **about), None if labels is None else Labels.of(labels))


def refined(scores, graph=None, **about):
    return learn(scores, None, graph, **about).apply(Items(scores, **about))


def gain(labels, before, after):
    return mean_average_precision(labels, after) / mean_average_precision(labels, before) - 1
