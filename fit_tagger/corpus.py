"""What the tagger learns from: pictures labelled against the lexicon, and against other texts."""

import csv
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from cotag.context.tagger.fitting import Corpus, Phrases, fit_tagger
from cotag.detectors import Concept, built_in_lexicon, open_zero_shot, read_lexicon
from cotag.learning.blocks import serial_blas
from cotag.learning.linear import Linear
from fit_tagger.pictures import DATA, views_of

LABELS = Path(__file__).with_name("labels")
LEXICON = built_in_lexicon()
NAMES = [concept.name for concept in LEXICON]
FOLDS = 4
# These frames are for non-commercial research, so nothing that ships may learn from them.
RESEARCH_ONLY = tuple(f"tags/frames/{source}__" for source in ("archive", "panda", "sakuga"))
MAYBE = 0.5
QUERY_WEIGHT, GIBBERISH_WEIGHT = 2, 0.5
GIBBERISH = 24


@dataclass(frozen=True, eq=False)
class Labelled:
    """Pictures × texts of `marks`: 1, 0, `MAYBE`, or NaN for unjudged."""

    pictures: list[str]
    texts: list[str]
    marks: np.ndarray

    @property
    def labels(self):
        """A maybe counts neither way."""
        return np.where(self.marks == MAYBE, np.nan, self.marks)

    def of(self, pictures):
        """The labels of other pictures, of which those that are not here are unjudged."""
        rows = {picture: row for row, picture in enumerate(self.pictures)}
        padded = np.vstack([self.labels, np.full_like(self.labels[0], np.nan)])
        return padded[[rows.get(picture, -1) for picture in pictures]]


def read_labels(path):
    """A file of `picture,yes,maybe`. Those of `$COTAG_DATA` judge only its `concepts.txt`."""
    rows = _rows(path)
    listed = path.with_name("concepts.txt")
    judged = np.isin(NAMES, listed.read_text().splitlines() if listed.exists() else NAMES)
    labels = np.where(judged, _marks(rows, NAMES), np.nan)
    return Labelled([row["picture"] for row in rows], NAMES, labels)


def read_queries(kind):
    """The queries on the `photos` or the `frames`."""
    rows = _rows(DATA / f"tags/queries-{kind}.csv")
    pictures = (DATA / f"tags/queries-{kind}.pictures.txt").read_text().split()
    labels = _marks(rows, [Path(picture).name for picture in pictures]).T
    return Labelled(pictures, [row["query"] for row in rows], labels)


def read_coco(pictures, concepts):
    """COCO's own labels, which count even a speck. Other pictures and concepts are unjudged."""
    places = {word: at for at, c in enumerate(concepts) for word in (c.name, *c.synonyms)}
    rows = {Path(picture).name: at for at, picture in enumerate(pictures) if "/coco/" in picture}
    labels = np.full((len(pictures), len(concepts)), np.nan, np.float32)
    judged = [places[concept.name] for concept in read_lexicon(DATA / "photos/coco/concepts.txt")]
    labels[np.ix_(list(rows.values()), judged)] = 0
    for row in _rows(DATA / "photos/coco/labels.csv"):
        if row["id"] in rows:
            labels[rows[row["id"]], places[row["concept"]]] = 1
    return labels


def training_labels():
    files = [read_labels(path) for path in (DATA / "tags/learn.csv", *sorted(LABELS.glob("*.csv")))]
    pictures = [picture for each in files for picture in each.pictures]
    assert not any(picture.startswith(RESEARCH_ONLY) for picture in pictures)
    return Labelled(pictures, NAMES, np.vstack([each.marks for each in files]))


def corpus_of(labelled):
    folds = [zlib.crc32(group_of(picture).encode()) % FOLDS for picture in labelled.pictures]
    hints = np.fmax(labelled.marks, MAYBE * read_coco(labelled.pictures, LEXICON))
    typical = np.isin(labelled.pictures, read_labels(DATA / "tags/learn.csv").pictures)
    return Corpus(views_of(labelled.pictures), labelled.labels, hints, np.array(folds), typical)


def group_of(picture):
    """Frames of one video stay in one fold."""
    return _frame_groups().get(Path(picture).name, picture.partition("@")[0])


def phrases_of(labelled):
    """The queries first, then gibberish, which no picture shows."""
    queries = [read_queries(kind) for kind in ("photos", "frames")]
    sets = [*queries, _gibberish(labelled)]
    counts = [len(each.texts) for each in sets]
    weights = np.repeat([QUERY_WEIGHT, QUERY_WEIGHT, GIBBERISH_WEIGHT], counts)
    logits = logits_of([Concept(text) for each in sets for text in each.texts])[1]
    return Phrases(logits, np.hstack([each.of(labelled.pictures) for each in sets]), weights)


def _gibberish(labelled):
    rng, letters = np.random.default_rng(0), list("abcdefghijklmnopqrstuvwxyzaeiou  ")
    texts = ["".join(rng.choice(letters, rng.integers(4, 16))).strip() for _ in range(GIBBERISH)]
    return Labelled(labelled.pictures, texts, np.zeros((len(labelled.pictures), GIBBERISH)))


def logits_of(concepts):
    """The model's own logits for some concepts, and the mean of those and their bare names'."""
    detector = open_zero_shot()
    own, bare = np.split(detector.directions([*concepts, *(c.bare for c in concepts)]), 2)
    bias = np.full(len(concepts), detector.bias, np.float32)
    return tuple(Linear(detector.scale * each.T, bias) for each in (own, (own + bare) / 2))


def fitted_tagger():
    labelled = training_labels()
    corpus, phrases = corpus_of(labelled), phrases_of(labelled)
    with serial_blas():
        return fit_tagger(open_zero_shot().identity, NAMES, logits_of(LEXICON), corpus, phrases)


def _rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _marks(rows, names):
    """Rows × names, from the `yes` and `maybe` lists."""
    marks = np.zeros((len(rows), len(names)), np.float32)
    places = {name: at for at, name in enumerate(names)}
    for row, listed in zip(marks, rows, strict=True):
        for column, mark in ("maybe", MAYBE), ("yes", 1):
            row[[places[name] for name in listed[column].split(";") if name]] = mark
    return marks


@cache
def _frame_groups():
    return {row["file"]: row["group"] for row in _rows(DATA / "tags/frames.sources.csv")}
