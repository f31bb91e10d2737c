"""Shots: F1, and the time of the whole process, against PySceneDetect's adaptive detector."""

import json
import sys
from functools import partial

from benchmarks.camera import PASSERS, long_takes
from benchmarks.footage import VISITS, Truth, footage, long_take
from benchmarks.timing import COTAG, DATA, best_of, run, table
from cotag.media import open_video, read_parts

PEER = """
import sys
from scenedetect import AdaptiveDetector, detect
print([start.frame_num for start, _ in detect(sys.argv[1], AdaptiveDetector())][1:])
"""
TOLERANCE = 2
NEWS = DATA / "videos" / "shots"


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
    """For each thing that visits a long take, the parts whose keyframes show it."""
    takes = {"aerial, 270p H.264, every frame examined, 600 s": (long_take(), VISITS)}
    takes |= {name: (path(), PASSERS) for name, path in long_takes().items() if "H.264" in name}
    rows = []
    for name, (path, things) in takes.items():
        with open_video(path) as video:
            keys = [part.key_time for part in read_parts(video, 224)]
        seen = [thing for thing in things if thing[1] < video.info.duration]
        found, missed = [], []
        for start, end, share in seen:
            (found if any(start <= key < end for key in keys) else missed).append(f"{share:.1%}")
        rows.append((name, len(keys), ", ".join(found) or "none", ", ".join(missed) or "none"))
    header = ["take", "parts", "things with a keyframe, by share of the frame", "things without"]
    table("Things seen for three seconds", header, rows)


def accuracies():
    truths = json.loads((NEWS / "truth.json").read_text())
    news = [(NEWS / name, Truth(t["cuts"], t["gradual"])) for name, t in truths.items()]
    sets = {
        "two news clips": news,
        "a made edit, 10 min": [footage(600, (480, 270), seed=1)],
        "the same, intra every 1 s": [footage(600, (480, 270), "h264-1s", seed=1)],
        "the same, ProRes": [footage(600, (480, 270), "prores", seed=1)],
    }
    table(
        "Accuracy",
        ["video", "detector", "found", "missed", "false", "F1", "cuts at the exact frame"],
        [
            (name, detector, *accuracy(videos, function))
            for name, videos in sets.items()
            for detector, function in (("cotag", ours), ("PySceneDetect", peers))
        ],
    )


def speeds(title, videos):
    rows = []
    for name, path in videos.items():
        own, peer = (best_of(partial(detector, path()), 1)[0] for detector in (ours, peers))
        rows.append((name, own, peer, peer / own))
    table(title, ["video", "cotag (s)", "PySceneDetect (s)", "times as fast"], rows)


def edits():
    """What each edited video is, and a function that gives its path."""
    return {
        "1080p H.264, intra every 1 s, 60 s": lambda: footage(60, codec="h264-1s")[0],
        "1080p ProRes 422, 30 s": lambda: footage(30, codec="prores")[0],
        "1080p H.264 with B-frames, 60 s": lambda: footage(60)[0],
        "576p H.264 with B-frames, 120 s": lambda: footage(120, (720, 576))[0],
        "576p MPEG-2, 120 s": lambda: footage(120, (720, 576), "mpeg2")[0],
        "360p VP9, 59 s": lambda: NEWS / "climate.webm",
        "240p MPEG-1, 46 s": lambda: NEWS / "news.mpg",
    }


if __name__ == "__main__":
    accuracies()
    brief_things()
    speeds("Long takes", long_takes())
    speeds("Edited video", edits())
