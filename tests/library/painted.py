"""A small library of coloured photos and one video, as a user would make it."""

from cotag import Library
from tests.library.fakes import COLOURS, ColourDetector, write_photo, write_video

PHOTOS = {
    "day/red.png": "red",
    "day/green.png": "green",
    "day/red-green.png": "red green",
    "night/blue.png": "blue",
    "night/red-blue.png": "red red blue",
    "night/yellow.png": "yellow",
}


def painted_library(folder, name="library", detector=None):
    """Nothing in it is purple. The video is red, blue and then cyan, two seconds each."""
    media, lexicon = folder / "media", folder / "lexicon.txt"
    if not media.exists():
        for seed, (path, colours) in enumerate(PHOTOS.items()):
            write_photo(media / path, colours, seed)
        write_video(media / "clip.mp4", ["red", "blue", "cyan"])
        lexicon.write_text("\n".join(["red | crimson", *list(COLOURS)[1:]]))
    library = Library(folder / name)
    library.index(media, lexicon=lexicon, model=detector or ColourDetector())
    return library


def ids(hits):
    return [hit.id for hit in hits]
