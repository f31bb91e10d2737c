"""Tags and scores of held-out pictures, through `cotag index` and `cotag export`."""

import json
import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl

import cotag
from benchmarks.timing import CACHE, COTAG, DATA, run, table
from cotag import Library
from cotag.context.embedded.fit import fit_zero_shot
from cotag.detectors import read_lexicon
from cotag.metrics import mean_average_precision
from fit_tagger.corpus import NAMES, logits_of, read_coco, read_labels
from fit_tagger.measures import calibration_error, macro_f1, precision_and_recall

COCO = DATA / "photos" / "coco"
CONCEPTS = read_lexicon(COCO / "concepts.txt")
HALVES = np.split(
    np.array(sorted(f"photos/coco/images/{p.name}" for p in COCO.glob("images/*"))), 2
)


def indexed(name, pictures):
    """The folder of a library of some pictures, with default settings for all that tags."""
    media, library = CACHE / f"tags-{name}" / "media", CACHE / f"tags-{name}" / "library"
    media.mkdir(parents=True, exist_ok=True)
    for picture in pictures:
        if not (media / Path(picture).name).exists():
            shutil.copy(DATA / picture, media)
    run(*COTAG, "index", media, "--library", library, "--skip", "speech,text")
    return library


def exported_tags(library, pictures, *options):
    """Pictures × concepts: each tag's score, and 0 for the rest."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "tags.json")
        run(*COTAG, "export", "--format", "json", "-o", path, "--library", library, *options)
        items = {item["id"]: item["tags"] for item in json.loads(path.read_text())}
    scores = np.zeros((len(pictures), len(NAMES)))
    for row, picture in zip(scores, pictures, strict=True):
        for tag in items[Path(picture).name]:
            row[NAMES.index(tag["concept"])] = tag["score"]
    return scores


def tags():
    check = read_labels(DATA / "tags/check.csv")
    is_frame = np.array([picture.startswith("tags/frames") for picture in check.pictures])
    found = {"default": np.zeros(check.labels.shape), "`--raw`": np.zeros(check.labels.shape)}
    for name, part in ("frames", is_frame), ("photos", ~is_frame):
        pictures = np.array(check.pictures)[part]
        library = indexed(name, pictures)
        found["default"][part] = exported_tags(library, pictures)
        found["`--raw`"][part] = exported_tags(library, pictures, "--raw")
    rows = [
        [
            name,
            *precision_and_recall(check.labels[is_frame], scores[is_frame] > 0),
            *precision_and_recall(check.labels[~is_frame], scores[~is_frame] > 0),
            macro_f1(check.labels, scores > 0),
        ]
        for name, scores in found.items()
    ]
    header = ["", "frames: precision", "recall", "photos: precision", "recall", "macro F1"]
    table("Tags with the built-in lexicon", header, rows)


@contextmanager
def copy_of(folder, **changes):
    with (
        tempfile.TemporaryDirectory() as scratch,
        Library(shutil.copytree(folder, Path(scratch, "library"))) as library,
    ):
        library.index([], lexicon=COCO / "concepts.txt", skip=("speech", "text"), **changes)
        yield library


def scores_of(library, raw=False):
    (scores,) = library.score_tables(raw=raw, ids=[Path(picture).name for picture in HALVES[1]])
    return scores.values


def label_free(library):
    """What another model would get: the label-free refiner, on the same embeddings."""
    with library._snapshot() as snapshot:
        catalogue = snapshot.catalogue
        embeddings = catalogue.embeddings(catalogue.rows_of(Path(p).name for p in HALVES[1]))
    fit = fit_zero_shot(logits_of(CONCEPTS)[1], len(CONCEPTS), embeddings, None)
    return fit.scorers.log_odds(embeddings, fit.context.levels(embeddings))


def coco():
    folder, labels = indexed("coco", HALVES[1]), read_coco(HALVES[1], CONCEPTS)
    with copy_of(folder) as library:
        found = {
            "the model's logits": scores_of(library, raw=True),
            "the label-free refiner of other models": label_free(library),
            "default": scores_of(library),
        }
        first = pl.DataFrame(read_coco(HALVES[0], CONCEPTS), [c.name for c in CONCEPTS])
        graph = folder.with_name("graph.csv")
        first = first.insert_column(0, pl.Series("id", HALVES[0]))
        cotag.tables.write_edges(cotag.concept_graph(labels=first).edges, graph)
    with copy_of(folder, graph=graph) as library:
        found["with a `--graph` of the other half's labels"] = scores_of(library)
    rows = [[name, mean_average_precision(labels, scores)] for name, scores in found.items()]
    table("COCO's 80 concepts", ["scores", "MAP"], rows)
    print(f"\nCalibration error: {calibration_error(labels, found['default']):.3f}")
    corrections(folder, labels, found["default"])
    exclusion(folder, labels[:, 0])


def corrections(folder, labels, before):
    """True labels for some items of each concept, and the MAP of the others."""
    ranks, rng = np.argsort(np.argsort(-before, axis=0), axis=0), np.random.default_rng(0)
    doubt = np.argsort(np.argsort(abs(before - 0.5), axis=0), axis=0)
    choices = {
        "the ten best items": ranks < 10,
        "the ten most doubtful": doubt < 10,
        "only the wrong ones among the best twenty": (ranks < 20) & (labels == 0),
        "only yeses, five at random": (labels == 1) & (np.cumsum(labels, axis=0) <= 5),
        "half of all items": np.broadcast_to(rng.random((len(labels), 1)) < 0.5, labels.shape),
    }
    rows, ids = [], pl.Series("id", [Path(picture).name for picture in HALVES[1]])
    for name, judged in choices.items():
        given = pl.DataFrame(np.where(judged, labels, np.nan), [c.name for c in CONCEPTS])
        with copy_of(folder) as library:
            library.label(given.fill_nan(None).insert_column(0, ids))
            after = scores_of(library)
        rest = np.where(judged, np.nan, labels)
        rows.append([name, *(f"{mean_average_precision(rest, s):.4f}" for s in (before, after))])
    table("Corrections", ["labelled for each concept", "MAP of the rest before", "after"], rows)


def exclusion(folder, has_person):
    people = {Path(picture).name for picture in HALVES[1][has_person == 1]}
    rows = []
    with Library(folder) as library:
        for query in "street", "street NOT person", "beach", "beach NOT person":
            hits = {hit.id for hit in library.search(query, top=None)}
            rows.append([f"`{query}`", len(hits), len(hits & people)])
    table("NOT", ["query", "hits", "with a person"], rows)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("tags", "coco"):
        globals()[part]()
