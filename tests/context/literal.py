"""The papers' equations as plain float64 loops, and made-up scores to run them on."""

import numpy as np
from scipy.special import expit


def made_up(items=300, concepts=8, seed=0):
    """Logits and labels of concepts that share two hidden causes."""
    random = np.random.default_rng(seed)
    causes = random.normal(size=(items, 2)) @ random.normal(size=(2, concepts))
    labels = causes + 0.5 * random.normal(size=causes.shape) > 0.5
    logits = 2 * labels - 1 + 1.5 * random.normal(size=causes.shape)
    return logits.astype(np.float32), labels.astype(np.float32)


def made_up_probabilities(*size):
    logits, labels = made_up(*size)
    return expit(logits), labels


def graph(correlation, k=6):
    weights = np.zeros_like(correlation)
    for i, row in enumerate(correlation):
        others = sorted(
            (j for j in range(len(row)) if j != i and row[j] > 0), key=lambda j: -row[j]
        )
        for j in others[:k]:
            weights[i, j] = weights[j, i] = row[j]
    return weights


def diffusion(scores, graphs, alpha=0.04, beta=0.04, iterations=20):
    """Equations 15 and 17. `graphs` maps +1 and −1 to weights with an edge at every concept."""
    scores, eye = scores.astype(np.float64), np.eye(scores.shape[1])
    laplacians = {s: eye - w / np.sqrt(np.outer(w.sum(0), w.sum(0))) for s, w in graphs.items()}
    for _ in range(iterations):
        for sign, laplacian in laplacians.items():
            scores = scores - sign * alpha * (scores @ laplacian)
            unit = scores / np.linalg.norm(scores, axis=0)
            cosine = np.maximum(unit.T @ unit, 0) * (1 - eye)
            largest = cosine * eye[cosine.argmax(axis=1)]
            laplacian -= sign * beta * (largest + largest.T) / 2
    return scores, {sign: eye - laplacian for sign, laplacian in laplacians.items()}


def bayes(train, labels, test, bins=15, smoothing=0.06):
    """Equation 2 for one concept."""
    judged = ~np.isnan(labels)
    train, test = (np.minimum((x * bins).astype(int), bins - 1) for x in (train[judged], test))
    positive = labels[judged] == 1
    odds = np.full(len(test), np.log(positive.sum() / (~positive).sum()))
    for seen, asked in zip(train.T, test.T, strict=True):
        for value in np.unique(seen):
            here = seen == value
            yes = (1 - smoothing) * here[positive].mean() + smoothing * here.mean()
            no = (1 - smoothing) * here[~positive].mean() + smoothing * here.mean()
            odds[asked == value] += np.log(yes / no)
    return odds
