import itertools
import os
import select
import socket
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cotag import CotagError
from cotag.media import find_shots, open_video, read_parts
from cotag.media.decoding.timestamps import increasing
from tests.media.clips import SIZE, distance, scene, write_shots, write_video

STILL = scene(1)


def read(path, side=96):
    with open_video(path) as video:
        return list(read_parts(video, side)), video


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {}),
        ("a.mp4", {"codec": "libx265", "pixels": "yuv420p10le"}),
        ("a.mp4", {"pixels": "yuvj420p"}),
        ("a.mkv", {"codec": "ffv1", "pixels": "bgr0"}),
        ("a.mov", {"codec": "prores_ks"}),
        ("a.avi", {"options": {"bf": "2"}}),
        ("a.avi", {"codec": "mjpeg", "pixels": "yuvj422p"}),
        *[(f"a.{suffix}", {"audio": True}) for suffix in ("webm", "mpg", "ts", "mxf", "flv")],
        ("a.h264", {}),
    ],
)
def test_formats_give_the_same_shots_and_pictures(tmp_path, name, options):
    parts, video = read(write_video(tmp_path / name, [STILL] * 14 + [scene(2)] * 11, **options))
    cut = Fraction(14, 25)
    assert [(part.start, part.end) for part in parts] == [(0, cut), (cut, 1)]
    assert distance(parts[0].picture, STILL) < 8
    assert (video.info.width, video.info.height, video.info.rate) == (*SIZE, 25)
    assert (video.info.duration, video.damage) == (1, None)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_rotation(tmp_path, turns, mirrored):
    def prepare(stream):
        stream.set_display_rotation(90 * turns, hflip=mirrored)

    parts, video = read(write_video(tmp_path / "a.mp4", [STILL] * 6, prepare=prepare))
    shown = np.rot90(STILL, turns)[:, :: -1 if mirrored else 1]
    assert distance(parts[0].picture, shown) < 8
    assert (video.info.height, video.info.width) == shown.shape[:2]


def test_pixels_become_square(tmp_path):
    def prepare(stream):
        stream.cctx.sample_aspect_ratio = Fraction(3, 2)

    parts, video = read(write_video(tmp_path / "a.mp4", [STILL] * 6, prepare=prepare), 48)
    assert (video.info.width, video.info.height) == (240, 96)
    assert parts[0].picture.shape == (48, 120, 3)


def test_times_come_from_timestamps_and_count_from_the_first(tmp_path):
    times = [7 + 0.04 * i for i in range(20)] + [7.8 + 0.1 * i for i in range(20)]
    frames = [scene(seed) for seed in (1, 2, 3, 4) for _ in range(10)]
    shots = find_shots(write_video(tmp_path / "a.mkv", frames, times=times))
    assert [float(shot.start) for shot in shots] == [0, 0.4, 0.8, 1.8]
    assert [shot.start_frame for shot in shots] == [0, 10, 20, 30]


def test_joined_streams_with_a_new_clock_and_size_follow_on(tmp_path):
    first = write_shots(tmp_path / "a.ts", [20, 15])
    second = write_shots(tmp_path / "b.ts", [15, 10], seed=1, size=(320, 192))
    (tmp_path / "both.ts").write_bytes(first.read_bytes() + second.read_bytes())
    parts, _ = read(tmp_path / "both.ts")
    assert [part.end * 25 for part in parts] == [20, 35, 50, 60]
    assert len({part.picture.shape for part in parts}) == 1


def test_an_interlaced_keyframe_shows_one_field(tmp_path):
    woven = scene(1, (320, 192))
    fields = woven.copy(), np.roll(woven, 40, axis=1)
    woven[1::2] = fields[1][1::2]
    grey = [picture[..., [1, 1, 1]].copy() for picture in (woven, *fields)]
    options = {"x264-params": "tff=1"}
    parts, video = read(write_video(tmp_path / "a.mp4", grey[:1] * 12, options=options), 192)
    assert min(distance(parts[0].picture, field) for field in grey[1:]) < 7
    assert (video.info.rate, video.info.duration) == (25, Fraction(12, 25))


# BT.2408's signal levels for black, a grey card and white paper.
@pytest.mark.parametrize(("transfer", "levels"), [(16, (0, 0.38, 0.58)), (18, (0, 0.38, 0.75))])
def test_hdr_is_tone_mapped(tmp_path, transfer, levels):
    def prepare(stream):
        stream.cctx.color_trc, stream.cctx.color_primaries, stream.cctx.colorspace = transfer, 9, 9

    bands = np.repeat(np.uint8(255 * np.array([*levels, 0.9])), 40)
    frames = [np.tile(bands[:, None], (96, 1, 3))] * 6
    path = write_video(tmp_path / "a.mp4", frames, pixels="yuv420p10le", prepare=prepare)
    black, grey, paper, highlight = read(path)[0][0].picture[48, 20::40, 1]
    assert black < 5 and 90 < grey < 120 and 220 < paper < highlight


def test_timecode_reel_and_sound(tmp_path):
    tags = {"timecode": "01:02:03;04", "reel_name": "A001"}
    rate = Fraction(30_000, 1001)
    path = write_shots(tmp_path / "a.mov", [10], rate=rate, metadata=tags, audio=True)
    with open_video(path) as video:
        info = video.info
    assert (info.timecode, info.reel, info.rate, info.codec) == (
        "01:02:03;04",
        "A001",
        rate,
        "h264",
    )
    assert (info.audio_channels, info.audio_rate, info.duration) == (2, 48_000, 10 / rate)


def test_frames_with_a_palette(tmp_path):
    palette = np.uint8([[255, level, level, level] for level in range(256)])
    frames = [av.VideoFrame.from_ndarray((STILL[..., 0].copy(), palette), "pal8") for _ in range(6)]
    (part,), _ = read(write_video(tmp_path / "a.mov", frames, codec="png", pixels="pal8"))
    assert distance(part.picture, STILL[..., :1]) < 2


def test_names_and_tags_that_are_not_utf8(tmp_path):
    path = write_shots(
        tmp_path / "a.mov", [10, 10], metadata={"reel_name": "cafe", "timecode": "01:00:00:00"}
    )
    odd = tmp_path / os.fsdecode(b"http:caf\xe9 %d.mov")
    odd.write_bytes(path.read_bytes().replace(b"cafe", b"caf\xe9"))
    parts, video = read(odd)
    assert len(parts) == 2
    assert video.info.reel.encode().startswith(b"caf")


@pytest.mark.parametrize("picture", [STILL, 0 * STILL, STILL[:2, :2]])
@pytest.mark.parametrize("count", [1, 2, 30])
def test_the_least_of_videos_has_one_part(tmp_path, picture, count):
    (part,), _ = read(write_video(tmp_path / "a.mp4", [picture.copy()] * count))
    assert (part.start, part.end) == (0, Fraction(count, 25))
    assert part.picture.shape == picture.shape


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.webm"])
def test_a_truncated_file_gives_what_is_there_and_says_so(tmp_path, name):
    muxer = {"movflags": "faststart"} if name == "a.mp4" else None
    path = write_shots(tmp_path / name, [25] * 6, muxer=muxer)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    parts, video = read(path)
    assert [part.start for part in parts[:3]] == [0, 1, 2]
    assert parts[-1].end == video.info.duration < 5
    assert video.damage.startswith(("truncated", "damaged"))


def test_shots_after_corrupt_frames_are_found(tmp_path):
    path = write_shots(tmp_path / "a.mp4", [25] * 6, options={"g": "25"})
    content = bytearray(path.read_bytes())
    content[len(content) // 3 : len(content) // 3 + 3000] = bytes(3000)
    path.write_bytes(content)
    parts, video = read(path)
    assert [part.start for part in parts[-2:]] == [4, 5]
    assert video.damage.startswith("damaged")


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.avi"])
def test_any_damage_gives_gapless_parts_or_a_message(tmp_path, name):
    whole = write_shots(tmp_path / name, [8, 8], size=(48, 32), audio=True).read_bytes()
    random, readable = np.random.default_rng(0), 0
    for _ in range(25):
        content = np.frombuffer(whole, np.uint8).copy()
        content[random.integers(len(whole), size=30)] = random.integers(256, size=30)
        (tmp_path / name).write_bytes(content)
        try:
            parts, _ = read(tmp_path / name)
        except CotagError as error:
            assert name in str(error)
            continue
        readable += 1
        assert [0] + [part.end for part in parts[:-1]] == [part.start for part in parts]
        assert all(part.start <= part.key_time < part.end for part in parts)
    assert readable


def test_sound_with_cover_art_is_refused(tmp_path):
    def prepare(stream):
        stream.disposition = av.stream.Disposition.attached_pic

    options = {"codec": "mjpeg", "pixels": "yuvj420p", "audio": True, "prepare": prepare}
    with pytest.raises(CotagError, match=r"a\.mp4: holds only sound and cover art"):
        find_shots(write_video(tmp_path / "a.mp4", [STILL], **options))


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "is empty"), (b"words\n" * 99, "not a video")]
)
def test_what_is_no_video_is_refused(tmp_path, content, cause):
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(CotagError, match=rf"a\.mp4: .*{cause}"):
        find_shots(tmp_path / "a.mp4")


def test_too_large_a_frame_is_refused(tmp_path):
    (tmp_path / "a.y4m").write_bytes(b"YUV4MPEG2 W12000 H12000 F25:1 C420\nFRAME\n" + bytes(999))
    with pytest.raises(CotagError, match="100,000,000 pixels"):
        find_shots(tmp_path / "a.y4m")


@pytest.mark.parametrize(
    "script",
    [
        "ffconcat version 1.0\nfile {}\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n",
    ],
)
@pytest.mark.parametrize("name", ["list.mp4", "list.m3u8"])
def test_a_playlist_opens_no_other_file_or_address(tmp_path, monkeypatch, script, name):
    other = write_shots(tmp_path / "other.ts", [10])
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        for target in other.name, other, f"http://127.0.0.1:{server.getsockname()[1]}/other.ts":
            (tmp_path / name).write_text(script.format(target))
            with pytest.raises(CotagError, match="not a video"):
                find_shots(tmp_path / name)
        assert not select.select([server], [], [], 0)[0]


@given(st.lists(st.none() | st.integers(-500, 500)), st.integers(1, 50))
def test_stamps_always_increase_and_frames_keep_their_order(stamps, step):
    timed = list(increasing(((stamp, index) for index, stamp in enumerate(stamps)), step, 200))
    assert [index for _, index in timed] == list(range(len(stamps)))
    assert all(a < b for (a, _), (b, _) in itertools.pairwise(timed))


@given(st.lists(st.integers(1, 200)))
def test_sound_stamps_are_kept(lengths):
    stamps = list(itertools.accumulate(lengths))
    assert [stamp for stamp, _ in increasing(((s, None) for s in stamps), 10, 200)] == stamps


def test_real_awkward_files(data):
    videos = data / "videos"
    uneven = find_shots(videos / "awkward" / "goldeneye-vfr-drop3.mp4")
    assert [round(float(shot.start), 3) for shot in uneven] == [0, 3.754, 8.759]
    backward = find_shots(videos / "awkward" / "Megamind.avi")
    assert all(shot.end == shot.end_frame * Fraction(125, 2997) for shot in backward)
    assert read(videos / "footage" / "nasa_13013.mp4")[1].info.width == 480
