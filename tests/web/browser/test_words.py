"""Snippets, the transcript beside the player, and files with only sound."""

import pytest
from playwright.sync_api import expect

from tests.library.fakes import write_video
from tests.media.recordings import tone, write_sound
from tests.web.browser.looking import after_playing, still

SUBTITLES = """1
00:00:00,200 --> 00:00:01,200
The glacier is <b>melting</b> fast.

2
00:00:02,100 --> 00:00:02,900
Nobody expected that.

3
00:00:04,000 --> 00:00:05,000
Another glacier may follow.
"""


@pytest.fixture
def interview(library, tmp_path, with_words):
    """One shot and one recording, in each of which three sentences are said."""
    folder = write_video(tmp_path / "talks" / "talk.mp4", ["purple"], seconds=6).parent
    write_sound(folder / "radio.wav", tone(440, 6))
    for stem in ("talk", "radio"):
        (folder / f"{stem}.srt").write_text(SUBTITLES)
    library.index([folder], skip=["text", "speech"])


def test_each_sentence_is_a_hit_with_its_snippet_and_plays_alone(page, interview):
    page.goto("/?q=glacier&kind=video")
    expect(page.locator(".card mark")).to_have_text(["glacier"] * 2)
    page.locator(".card", has_text="Another glacier may follow.").click()
    assert after_playing(page)[1] == pytest.approx(4.9, abs=0.2)
    page.reload()
    expect(page.locator(".transcript [aria-current]")).to_contain_text("Another glacier")


def test_the_transcript_follows_jumps_and_collects(page, library, interview):
    page.goto(f"/video?file={library.item('talk.mp4#1').file.number}")
    page.get_by_label("Position").fill("4.5")
    expect(page.locator(".transcript [aria-current]")).to_contain_text("Another glacier")
    sentence = page.locator(".transcript li", has_text="Nobody")
    sentence.get_by_role("button", name="0:02").click()
    assert still(page)[1] == pytest.approx(2.1, abs=0.05)
    sentence.get_by_label("Collect this passage").click()
    expect(page.locator(".transcript [aria-pressed=true]")).to_have_count(1)
    (clip,) = library.collected("Selects")
    assert (clip.file.id, clip.start, clip.end) == ("talk.mp4", 2.1, 2.9)


def test_a_file_of_sound_plays_the_sentence_that_was_found(page, interview):
    page.goto("/?q=said:expected&kind=sound")
    page.locator(".card").click()
    video = page.locator("video")
    page.wait_for_function(
        "video => video.played.length && video.paused", arg=video.element_handle()
    )
    assert video.evaluate("video => video.currentTime") == pytest.approx(2.85, abs=0.15)
    assert video.evaluate("video => video.webkitAudioDecodedByteCount") > 0
