"""The classic features and training, against scikit-image, PyWavelets and GridSearchCV."""

import warnings
from unittest.mock import patch

import numpy as np
from joblib import Parallel, cpu_count, delayed
from PIL import Image
from scipy.cluster.vq import vq
from skimage import color, feature
from threadpoolctl import threadpool_limits

from benchmarks.timing import CACHE, DATA, best_of, table
from cotag.detectors.classic.ensemble import cross_fit_halves, fit_ensemble
from cotag.detectors.classic.features import COLOUR_SIDE, SIDE, describe, learn_vocabulary, squares
from cotag.media.photos import read_photo
from cotag.metrics import mean_average_precision
from cotag.tables.align import id_positions
from cotag.tables.labels import read_labels
from cotag.training.pictures import describe_all, find_pictures, ids_of
from tests.detectors.classic import literal

COCO = DATA / "photos" / "coco"


def straightforward(path, vocabulary=None):
    """The same six features; with a vocabulary, also words of scikit-image's SIFT."""
    # Pillow resizes many times as fast as scikit-image would.
    image = Image.open(path).convert("RGB")
    small = np.asarray(image.resize((COLOUR_SIDE, COLOUR_SIDE)))
    grey = np.asarray(image.convert("L").resize((SIDE, SIDE)), np.float32)
    lab, codes = np.moveaxis(color.rgb2lab(small), 2, 0), literal.colour_codes(small)
    values = [
        literal.colour_moments(lab),
        [literal.wavelet_texture(plane) for plane in (grey, *lab[1:])],
        literal.colour_histogram(codes),
        literal.colour_correlogram(codes),
        literal.cooccurrence_texture(grey),
        literal.edge_histogram(grey),
    ]
    if vocabulary is not None:
        sift = feature.SIFT()
        sift.detect_and_extract(grey / 255)
        found = vq(sift.descriptors / np.float32(512), vocabulary)[0]
        values.append(literal.shares(found, len(vocabulary)))
    return values


def feature_speed(name, paths):
    """Rows of milliseconds a picture on one core, decoding included."""
    vocabulary = learn_vocabulary([squares(read_photo(paths[0], SIDE).picture)[1]])

    def row(features, peer_vocabulary):
        calls = (
            lambda: describe([read_photo(path, SIDE).picture for path in paths], vocabulary),
            lambda: [straightforward(path, peer_vocabulary) for path in paths],
        )
        with threadpool_limits(1):
            ours, theirs = (best_of(call)[0] * 1000 / len(paths) for call in calls)
        return [name, features, ours, theirs, theirs / ours]

    yield row("all seven", vocabulary)
    with patch("cotag.detectors.classic.features.visual_words", lambda *_: np.zeros(1)):
        yield row("without visual words", None)


def camera_picture(source):
    path = CACHE / "classic-12mp.jpg"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        Image.open(source).resize((4000, 3000), Image.Resampling.LANCZOS).save(path, quality=92)
    return path


def peer_scores(values, labels, new, concepts):
    with warnings.catch_warnings(action="ignore"):
        fit = literal.grid_search(values, labels)
        return [fit(concept)(new) for concept in concepts]


def training_speed(features, labels):
    """Train on 1,000 pictures. GridSearchCV is timed on two concepts and scaled to all."""
    rows = np.arange(1000)
    seen = {name: values[rows] for name, values in features.items()}
    concepts = np.argsort(labels[rows].sum(axis=0))[[26, 53]]
    ours = best_of(lambda: fit_ensemble(seen, labels, rows, every_feature=True), 1)[0]
    rotation = best_of(lambda: cross_fit_halves(seen, labels[rows]), 1)[0]
    jobs = [
        delayed(peer_scores)(values, labels[rows], values[:1], [concept])
        for values in seen.values()
        for concept in concepts
    ]
    with Parallel(-1) as parallel:
        parallel(delayed(literal.shares)(rows, 2) for _ in range(8 * cpu_count()))
        theirs = best_of(lambda: parallel(jobs), 1)[0] * labels.shape[1] / len(concepts)
    table(
        "Training 7 features × 80 concepts × 16 settings on 1,000 pictures, all cores",
        ["", "cotag, s", "GridSearchCV, s", "ratio"],
        [
            ["search and final SVMs", ours, round(theirs), round(theirs / ours)],
            [
                "with cotag's rotation too",
                ours + rotation,
                round(theirs),
                round(theirs / (ours + rotation)),
            ],
        ],
    )


def training_accuracy(name, values, labels):
    """A row of MAPs: one feature, trained on 750 pictures and tried on 750, on 20 concepts."""
    seen, new = slice(750), slice(750, 1500)
    labels = labels[:, np.argsort(-labels[seen].sum(axis=0))[:20]]
    ours = fit_ensemble({name: values}, labels, np.arange(750)).decisions({name: values[new]})[0]
    parts = np.array_split(np.arange(20), 10)
    jobs = (delayed(peer_scores)(values[seen], labels[seen], values[new], part) for part in parts)
    theirs = np.concatenate(Parallel(-1)(jobs)).T
    return [name, *(f"{mean_average_precision(labels[new], s):.4f}" for s in (ours, theirs))]


def main():
    files = find_pictures(COCO / "images")[0][:1500]
    paths = [file.path for file in files]
    table(
        "Features: milliseconds a picture on one core, with decoding",
        ["pictures", "features", "cotag", "plain calls", "ratio"],
        [
            *feature_speed("256 × 256", paths[:16]),
            *feature_speed("4000 × 3000", [camera_picture(paths[0])]),
        ],
    )
    seconds, (described, _) = best_of(lambda: describe_all(files), 1)
    table(
        "Features of 1,500 pictures on all cores, with the vocabulary",
        ["seconds", "pictures a second"],
        [[seconds, len(files) / seconds]],
    )
    known = read_labels(COCO / "labels.csv")
    labels = known.values[id_positions(ids_of(described.files), known.ids)]
    training_speed(described.features, labels)
    names = "cooccurrence-texture", "edge-histogram"
    table(
        "MAP over the 20 commonest concepts",
        ["feature", "cotag", "GridSearchCV"],
        [training_accuracy(name, described.features[name], labels) for name in names],
    )


if __name__ == "__main__":
    main()
