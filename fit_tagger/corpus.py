"""What the tagger learns from: pictures labelled against the lexicon, and against other texts."""

import csv
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from cotag.context.tagger.fitting import Corpus, Phrases, fit_tagger
from cotag.detectors import Concept, built_in_lexicon, open_zero_shot
from cotag.learning.linear import Linear
from fit_tagger.pictures import DATA, views_of

LABELS = Path(__file__).with_name("labels")
LEXICON = built_in_lexicon()
NAMES = [concept.name for concept in LEXICON]
FOLDS = 4
# These frames are for non-commercial research, so nothing that ships may learn from them.
RESEARCH_ONLY = tuple(f"tags/frames/{source}__" for source in ("archive", "panda", "sakuga"))
QUERY_WEIGHT, SYNONYM_WEIGHT = 4, 0.3


@dataclass(frozen=True, eq=False)
class Labelled:
    """Pictures × texts of 1, 0, or NaN for unjudged."""

    pictures: list[str]
    texts: list[str]
    labels: np.ndarray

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


def training_labels():
    files = [read_labels(path) for path in (DATA / "tags/learn.csv", *sorted(LABELS.glob("*.csv")))]
    pictures = [picture for each in files for picture in each.pictures]
    assert not any(picture.startswith(RESEARCH_ONLY) for picture in pictures)
    return Labelled(pictures, NAMES, np.vstack([each.labels for each in files]))


def corpus_of(labelled):
    folds = [zlib.crc32(group_of(picture).encode()) % FOLDS for picture in labelled.pictures]
    return Corpus(views_of(labelled.pictures), labelled.labels, np.array(folds))


def group_of(picture):
    """Frames of one video stay in one fold."""
    return _frame_groups().get(Path(picture).name, picture.partition("@")[0])


def phrases_of(labelled):
    """The queries, then the synonyms, which have their concepts' labels. Each with its weight."""
    queries = [read_queries(kind) for kind in ("photos", "frames")]
    texts = [text for each in queries for text in each.texts]
    synonyms = {word: at for at, concept in enumerate(LEXICON) for word in concept.synonyms}
    labels = [each.of(labelled.pictures) for each in queries]
    labels.append(labelled.labels[:, list(synonyms.values())])
    weights = np.repeat([QUERY_WEIGHT, SYNONYM_WEIGHT], [len(texts), len(synonyms)])
    concepts = [Concept(text) for text in (*texts, *synonyms)]
    return Phrases(logits_of(concepts)[1], np.hstack(labels), weights)


def logits_of(concepts):
    """The model's own logits for some concepts, and the mean of those and their bare names'."""
    detector = open_zero_shot()
    own, bare = np.split(detector.directions([*concepts, *(c.bare for c in concepts)]), 2)
    bias = np.full(len(concepts), detector.bias, np.float32)
    return tuple(Linear(detector.scale * each.T, bias) for each in (own, (own + bare) / 2))


def fitted_tagger():
    labelled = training_labels()
    corpus, phrases = corpus_of(labelled), phrases_of(labelled)
    return fit_tagger(open_zero_shot().identity, NAMES, logits_of(LEXICON), corpus, phrases)


def _rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _marks(rows, names):
    """Rows × names, from the `yes` and `maybe` lists."""
    marks = np.zeros((len(rows), len(names)), np.float32)
    places = {name: at for at, name in enumerate(names)}
    for row, listed in zip(marks, rows, strict=True):
        for column, mark in ("maybe", np.nan), ("yes", 1):
            row[[places[name] for name in listed[column].split(";") if name]] = mark
    return marks


@cache
def _frame_groups():
    return {row["file"]: row["group"] for row in _rows(DATA / "tags/frames.sources.csv")}
