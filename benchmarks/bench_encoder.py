"""The default model against transformers in float32: pictures, texts, and MAP on COCO."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import polars as pl
import torch
import transformers
from PIL import Image

from benchmarks.timing import DATA, best_of, run, table
from cotag.detectors import Concept, open_zero_shot
from cotag.detectors.zero_shot import siglip
from cotag.media.photos import read_photo
from cotag.metrics import mean_average_precision

IMAGES = DATA / "photos/coco/images"
REFERENCE = DATA / "scores/coco-siglip"
TIMED_PICTURES = 16
QUERY = "a rocket launch"
OUR_SEARCH = f"""
from cotag.detectors import Concept, open_zero_shot
open_zero_shot().directions([Concept({QUERY!r})])
"""
PEER_SEARCH = f"""
import sys, transformers
ids = transformers.PreTrainedTokenizerFast.from_pretrained(sys.argv[1])(
    ["a photo of {QUERY}."], padding="max_length", max_length=64, return_tensors="pt")
transformers.SiglipTextModel.from_pretrained(sys.argv[1])(ids["input_ids"])
"""


def on_all_cores(embed, items):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.vstack(list(pool.map(embed, items)))


@torch.inference_mode()
def speed(detector):
    folder = siglip.download()
    model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
    processor = transformers.AutoImageProcessor.from_pretrained(folder)
    paths = sorted(IMAGES.iterdir())[:TIMED_PICTURES]
    pictures = [np.asarray(Image.open(path).convert("RGB")) for path in paths]

    def peer(batch):
        for start in range(0, len(pictures), batch):
            inputs = processor(images=pictures[start : start + batch], return_tensors="pt")
            model.get_image_features(**inputs)

    ours, _ = best_of(lambda: on_all_cores(lambda picture: detector.embed([picture]), pictures))
    theirs = min(best_of(partial(peer, batch), 2)[0] for batch in (4, 16))
    row = [len(pictures) / ours, len(pictures) / theirs, theirs / ours]
    table("Pictures a second", ["cotag", "transformers", "ratio"], [row])

    ids = torch.zeros((1, 64), dtype=torch.long)
    warm = (
        best_of(lambda: detector.directions([Concept(QUERY)]))[0],
        best_of(lambda: model.get_text_features(ids))[0],
    )
    cold = (
        best_of(lambda: run(sys.executable, "-c", OUR_SEARCH))[0],
        best_of(lambda: run(sys.executable, "-c", PEER_SEARCH, folder), 1)[0],
    )
    rows = [[name, a, b, b / a] for name, (a, b) in [("model loaded", warm), ("new process", cold)]]
    table("Seconds for one new text", ["", "cotag", "transformers", "ratio"], rows)


def accuracy(detector):
    scores, labels = (
        pl.concat(
            pl.read_parquet(REFERENCE / f"{half}.{kind}.parquet") for half in ("train", "test")
        )
        for kind in ("scores", "labels")
    )
    concepts = scores.columns[1:]
    vectors = on_all_cores(
        lambda name: detector.embed([read_photo(IMAGES / f"{name}.jpg", detector.side).picture]),
        scores["id"],
    )
    both = (
        vectors @ detector.directions(list(map(Concept, concepts))).T,
        scores[concepts].to_numpy(),
    )
    truth, rows = labels[concepts].to_numpy(), []
    for name, part in {"first 1,500": np.s_[:1500], "last 1,500": np.s_[1500:], "all": ...}.items():
        ours, theirs = (mean_average_precision(truth[part], values[part]) for values in both)
        rows.append([name, f"{ours:.4f}", f"{theirs:.4f}", f"{ours / theirs - 1:+.2%}"])
    table("Raw MAP on COCO", ["photos", "cotag", "transformers", "change"], rows)


if __name__ == "__main__":
    transformers.logging.disable_progress_bar()
    speed(open_zero_shot(device="cpu"))
    accuracy(open_zero_shot(device="cpu"))
