from functools import reduce

import pytest

from cotag.extractors.pictures.evidence import Analysis, Keyframe, join
from cotag.extractors.pictures.reading import read_media
from cotag.media.shots.stretches import WHOLE, divide
from cotag.media.walk import find_media
from tests.media.clips import write_shots

# At five frames a second the stretches meet at frames 600, 1200 and 1800: inside a shot, at a
# cut, and just before one. The last shot but one is longer than a stretch's lead-in.
LENGTHS = [250, 400, 550, 602, 300, 298]
SMALL = {"size": (64, 48), "rate": 5}


def analysed(path, stretch):
    (media,), sent = find_media([path]).files, []
    description = read_media(sent.append, media, 32, stretch)
    items = [message.item for message in sent if isinstance(message, Keyframe)]
    return Analysis(description, items, [item.key_time for item in items])


def shots(analysis):
    starts = {}
    for item in analysis.items:
        starts.setdefault(item.shot, item.start)
    return starts


@pytest.mark.parametrize(
    ("name", "parameters"),
    [("a.mp4", "keyint=10:scenecut=0:open-gop=1"), ("a.mkv", "keyint=70:scenecut=0:open-gop=1")],
)
def test_stretches_join_to_the_shots_of_one_reading(tmp_path, name, parameters):
    path = write_shots(tmp_path / name, LENGTHS, options={"x264-params": parameters}, **SMALL)
    stretches = divide(path, 8)
    assert [stretch.start for stretch in stretches] == [0, 120, 240, 360]
    whole, joined = analysed(path, WHOLE), reduce(join, (analysed(path, s) for s in stretches))
    assert joined.description == whole.description
    assert shots(joined) == shots(whole) == dict(enumerate([0, 50, 130, 240, 360.4, 420.4]))
    assert [item.end for item in joined.items] == [item.start for item in joined.items[1:]] + [480]
    assert all(item.start <= item.key_time < item.end for item in joined.items)
    assert joined.embeddings == [item.key_time for item in joined.items]


def test_a_short_truncated_or_unindexed_video_stays_whole(tmp_path):
    path = write_shots(tmp_path / "a.mp4", [1300], muxer={"movflags": "faststart"}, **SMALL)
    assert len(divide(path, 8)) == 2 and divide(path, 1) == [WHOLE]
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    stream = write_shots(tmp_path / "a.ts", [1300], **SMALL)
    for other in path, stream, write_shots(tmp_path / "b.mp4", [30]):
        assert divide(other, 8) == [WHOLE]
