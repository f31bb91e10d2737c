"""Bursts made from real photos, among photos that are similar but distinct."""

import random
import shutil

from PIL import Image, ImageEnhance

from benchmarks.timing import CACHE, DATA, table
from cotag import Library

BURSTS, SIMILAR = 15, 150


def cropped(picture, share, rng):
    left, top = (share * rng.random() for _ in range(2))
    box = left, top, 1 - share + left, 1 - share + top
    return picture.crop([edge * side for edge, side in zip(box, picture.size * 2, strict=True)])


def frames(picture, rng):
    """Each with its JPEG quality."""
    yield picture, 92
    yield cropped(picture, 0.03, rng), 92
    yield cropped(picture, 0.08, rng), 92
    exposure = rng.choice([0.75, 1.25])
    yield ImageEnhance.Brightness(cropped(picture, 0.03, rng)).enhance(exposure), 92
    yield cropped(picture.rotate(2, Image.Resampling.BICUBIC), 0.05, rng), 92
    yield picture.resize([2 * side // 3 for side in picture.size]), 92
    yield picture, 50


def make(folder):
    """Corel's names follow its subjects, so consecutive ones are alike."""
    folder.mkdir(parents=True)
    rng = random.Random(1)
    for number, path in enumerate(sorted(DATA.glob("photos/coco/images/*"))[25:1500:100][:BURSTS]):
        for frame, (picture, quality) in enumerate(frames(Image.open(path).convert("RGB"), rng)):
            picture.save(folder / f"burst{number}-{frame}.jpg", quality=quality)
    for path in sorted(DATA.glob("photos/corel5k/images/*"))[:SIMILAR]:
        shutil.copy(path, folder)


def main():
    folder = CACHE / "bursts"
    if not folder.exists():
        make(folder / "media")
    with Library(folder / "library") as library:
        library.index(folder / "media", skip=["text", "speech"])
        hits = library.search(like_item="burst0-0.jpg", top=None)
    bursts = [hit for hit in hits if hit.id.startswith("burst")]
    mixed = [
        hit
        for hit in bursts
        if {id.split("-")[0] for id in (hit.id, *hit.duplicates)} != {hit.id.split("-")[0]}
    ]
    folded = [(hit.id, *hit.duplicates) for hit in hits if hit not in bursts and hit.duplicates]
    table(
        "Near-duplicates",
        ["bursts of 7", "their hits", "hits that mix photos", "Corel photos", "their hits"],
        [[BURSTS, len(bursts), len(mixed), SIMILAR, len(hits) - len(bursts)]],
    )
    print("Folded among Corel's:", *folded)


if __name__ == "__main__":
    main()
