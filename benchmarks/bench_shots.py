"""Shots: F1, and the time of the whole process, against PySceneDetect's adaptive detector."""

import json
import sys
from functools import partial

from benchmarks.footage import VISITS, Truth, footage, long_take
from benchmarks.timing import COTAG, DATA, best_of, run, table
from cotag.media import open_video, read_parts

PEER = """
import sys
from scenedetect import AdaptiveDetector, detect
print([start.frame_num for start, _ in detect(sys.argv[1], AdaptiveDetector())][1:])
"""
TOLERANCE = 2


def ours(path):
    """The first frame of each shot but the first."""
    return [shot["start_frame"] for shot in json.loads(run(*COTAG, "shots", path, "--json"))][1:]


def peers(path):
    """The same from PySceneDetect."""
    return json.loads(run(sys.executable, "-c", PEER, path))


def matches(found, truth):
    """How many transitions a detection of their own lies in, give or take `TOLERANCE` frames."""
    left = set(found)
    for first, last in sorted([[cut, cut] for cut in truth.cuts] + truth.gradual):
        left -= set(sorted(f for f in left if first - TOLERANCE <= f <= last + TOLERANCE)[:1])
    return len(found) - len(left)


def accuracy(videos, detector):
    """Transitions found, missed and invented, F1, and cuts found at their very frame, pooled."""
    hits = true = claimed = exact = cuts = 0
    for path, truth in videos:
        found = detector(path)
        hits += matches(found, truth)
        true += len(truth.cuts) + len(truth.gradual)
        claimed += len(found)
        exact += len(set(found) & set(truth.cuts))
        cuts += len(truth.cuts)
    return hits, true - hits, claimed - hits, 2 * hits / (true + claimed), f"{exact} of {cuts}"


def brief_things():
    """For each thing that visits the long take, the parts whose keyframes show it."""
    with open_video(long_take()) as video:
        parts = list(read_parts(video, 224))
    rows = []
    for start, end, share in VISITS:
        found = [part for part in parts if start <= part.key_time < end]
        spans = [f"{float(part.start):.1f} to {float(part.end):.1f}" for part in found]
        rows.append((f"{share:.1%}", f"{start} to {end}", ", ".join(spans) or "none"))
    header = ["share of the frame", "seen (s)", "part that shows it (s)"]
    table(f"A ten-minute take, split into {len(parts)} parts", header, rows)


def main():
    folder = DATA / "videos" / "shots"
    truths = json.loads((folder / "truth.json").read_text())
    news = [(folder / name, Truth(t["cuts"], t["gradual"])) for name, t in truths.items()]
    sets = {"two news clips": news, "a made edit, 10 min": [footage(600, (480, 270), seed=1)]}
    table(
        "Accuracy",
        ["video", "detector", "found", "missed", "false", "F1", "cuts at the exact frame"],
        [
            (name, detector, *accuracy(videos, function))
            for name, videos in sets.items()
            for detector, function in (("cotag", ours), ("PySceneDetect", peers))
        ],
    )
    brief_things()
    paths = {
        "1080p H.264, 60 s": footage(60)[0],
        "576p H.264, 120 s": footage(120, (720, 576))[0],
        "576p MPEG-2, 120 s": footage(120, (720, 576), "mpeg2video")[0],
        "360p VP9, 59 s": folder / "climate.webm",
        "240p MPEG-1, 46 s": folder / "news.mpg",
    }
    rows = []
    for name, path in paths.items():
        own, peer = (best_of(partial(detector, path), 2)[0] for detector in (ours, peers))
        rows.append((name, own, peer, peer / own))
    table("The whole process", ["video", "cotag (s)", "PySceneDetect (s)", "times as fast"], rows)


if __name__ == "__main__":
    main()
