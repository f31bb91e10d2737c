"""`cotag serve` on a library of 100,000 items: searches, playback in Chromium, and every call."""

import itertools
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.camera import take
from benchmarks.footage import footage
from benchmarks.large_library import make
from benchmarks.timing import COTAG, DATA, table, time_and_memory
from cotag import Library
from cotag.exports.formats import FORMATS
from tests.web.serving import CHROMIUM, api_client, chromium, signed_in

ITEMS = 100_000
PAGE = 60
PLAYS = 10
PICKS = {"name": "picks"}
PLACES = ["at night", "in the rain", "seen from above", "on a beach", "in a city"]
# From the click on a card until the browser presents a frame of the video.
FIRST_FRAME = """link => new Promise(done => {
    const start = performance.now();
    new MutationObserver((_, observer) => {
        const video = document.querySelector("dialog video");
        if (video) observer.disconnect();
        video?.requestVideoFrameCallback(() => done(performance.now() - start));
    }).observe(document.body, { childList: true, subtree: true });
    link.click();
})"""


@contextmanager
def served(folder):
    command = [*COTAG, "serve", "--library", folder, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


class Caller:
    """Calls the API, and keeps the milliseconds that each kind of call took."""

    def __init__(self, url):
        self.client = api_client(url)
        self.times = {}

    def __call__(self, kind, path, method="GET", body=None, /, **params):
        start = time.perf_counter()
        sent = {"content" if isinstance(body, bytes) else "json": body}
        answer = self.client.request(method, path, params=params, **sent).raise_for_status()
        self.times.setdefault(kind, []).append(1000 * (time.perf_counter() - start))
        return answer


def searches(call, names):
    for name, place in zip(names, itertools.cycle(PLACES)):
        hits = call("search: a concept", "search", q=name, top=PAGE).json()["hits"]
        call("search: new free text", "search", q=f"{name} {place}", top=PAGE)
    for name, other in itertools.pairwise(names[:21]):
        call("search: without context", "search", q=name, raw=True, top=PAGE)
        call("search: AND, NOT", "search", q=f"{name} AND {other} NOT night", top=PAGE)
        call("search: filtered", "search", q=name, kind="video", per_file=1, top=PAGE)
        call("search: tenth page", "search", q=name, all=True, offset=9 * PAGE, top=PAGE)
        hits = call("search: no query", "search", top=PAGE).json()["hits"]
    for hit in hits[:20]:
        call("search: more like this", "search", like=hit["id"], top=PAGE)


def corrections(call, names):
    for name in names[:10]:
        hit = call.client.get("search", params={"q": name, "all": True}).json()["hits"][3]
        id, file = hit["id"], f"files/{hit['file']['number']}"
        call("thumbnail", "thumbnail", id=id)
        call("item", "item", id=id)
        call("explanation", "explanation", id=id, concept=name)
        call("a file's items", file)
        call("a file's strips", f"{file}/strips")
        label = {"id": id, "concept": name, "value": False}
        batch = call("label", "labels", "POST", label).json()["batch"]
        call("search: after a label", "search", q=name, top=PAGE)
        call("concepts", "concepts")
        call("review: one concept", "review", concept=name)
        call("undo", f"labels/{batch}", "DELETE")
        call("collect", "list", "POST", {**PICKS, "id": id})
        call("a list", "list", **PICKS)
        call("lists", "lists")
        call("activity", "activity")
        call("export: 100 hits as fcp7", "export", format="fcp7", q=name, all=True, top=100)
    for name in names[:3]:
        call("teach", "concepts", "POST", {"name": f"my {name}", "examples": [id]})
        call("review: all concepts", "review")
        call("graph", "graph")
        call("info", "info")


def lists_and_folders(call, names):
    picture = (DATA / "faults" / "sidecars" / "tree.jpg").read_bytes()
    for name in names[:10]:
        hits = call.client.get("search", params={"q": name, "all": True, "top": PAGE}).json()[
            "hits"
        ]
        ranges = [{"start": hit["start"], "end": hit["end"]} for hit in hits]
        judged = [{"id": hit["id"], **times} for hit, times in zip(hits, ranges, strict=True)]
        clips = [{"file": hit["file"]["number"], **t} for hit, t in zip(hits, ranges, strict=True)]
        answer = {"hits": judged, "concept": name, "value": True}
        batch = call(f"label {PAGE} hits", "labels/many", "POST", answer).json()["batch"]
        call("a concept's labels", "labels", concept=name, top=PAGE)
        call.client.delete(f"labels/{batch}")
        call(
            f"which of {PAGE} hits are collected", "list/lookup", "POST", {**PICKS, "clips": clips}
        )
        last = call.client.get("list", params=PICKS).json()[-1]
        change = {**PICKS, "entry": last["entry"], "index": 0, "start": last["start"] + 0.1}
        call("trim and move a clip", "list", "PATCH", change)
        call("a file's transcript", f"files/{clips[0]['file']}/transcript")
        call("a file's metadata", f"files/{clips[0]['file']}/metadata")
        key = call("upload a picture", "pictures", "POST", picture).json()["picture"]
        call("search: by a picture", "search", picture=key, top=PAGE)
        call("the filters' values", "facets")
        call("the state of indexing", "indexing")
        call("folders", "folders")
        call("offline files", "offline")
        call("browse the disk", "disk", path=str(DATA.resolve()))


def first_frames(page, number):
    page.goto(f"/video?file={number}")
    links = page.locator(".card > a")
    links.first.wait_for()
    for play in range(PLAYS):
        yield links.nth(play % links.count()).evaluate(FIRST_FRAME)
        page.keyboard.press("Escape")
        page.wait_for_url(f"/video?file={number}")


def percentiles(title, times):
    rows = [
        [kind, len(ms), *(f"{t:,.0f}" for t in np.percentile(ms, [50, 95]))] for kind, ms in times
    ]
    table(title, ["", "times", "median, ms", "95th percentile, ms"], rows)


def exports(folder, out):
    # Nothing is said in this library.
    silent = set(FORMATS) - {"transcript-vtt", "srt", "txt"}
    suffixes = {name: format.suffix for name, format in FORMATS.items() if name in silent}
    for format, suffix in (suffixes | {"scores": ".parquet"}).items():
        options = ["--library", folder, "--format", format, "-o", out / f"{format}{suffix}"]
        seconds, peak = time_and_memory(*COTAG, "export", *options)
        yield [format, seconds, round(peak / 2**20)]


def api(folder):
    with Library(folder) as library:
        names = [concept.name for concept in library.concepts() if concept.tagged]
    names = list(np.random.default_rng(0).permutation(names)[:100])
    with served(folder) as link:
        call = Caller(link)
        call("first search after starting", "search", q="people walking", top=PAGE)
        for calls in (searches, corrections, lists_and_folders):
            calls(call, names)
    percentiles(f"The API at {ITEMS:,} items", call.times.items())


def playback(folder, videos):
    with Library(folder) as library:
        numbers = [library.item(f"{path.name}#1").file.number for path in videos.values()]
    with served(folder) as link, chromium() as browser, signed_in(browser, link) as context:
        page = context.new_page()
        times = [list(first_frames(page, number)) for number in numbers]
    percentiles("From a click to the first frame", zip(videos, times, strict=True))


def prepare(folder):
    """Copy the large library, add a video of each kind, and give those."""
    videos = {
        "H.264 1080p, sent as it is": footage(60)[0],
        "MPEG-1, converted": DATA / "videos" / "shots" / "news.mpg",
        "ProRes 1080p, converted": footage(30, codec="prores")[0],
        "HEVC 4K from an intra frame, converted": take("handheld", 10, (3840, 2160), "hevc-1s"),
    }
    with Library(shutil.copytree(make(ITEMS), folder)) as library:
        library.index(videos.values(), skip=("text", "speech"))
    return videos


def main():
    with tempfile.TemporaryDirectory() as scratch:
        videos = prepare(folder := Path(scratch, "library"))
        api(folder)
        if CHROMIUM:
            playback(folder, videos)
        header = ["format", "seconds", "peak MB"]
        table(f"Exporting {ITEMS:,} items", header, list(exports(make(ITEMS), Path(scratch))))


if __name__ == "__main__":
    main()
