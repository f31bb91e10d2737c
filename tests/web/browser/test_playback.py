"""Playing, stopping and seeking, in a file that is sent as it is and in one that is converted."""

import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.library.fakes import painted
from tests.media import clips
from tests.web.browser.looking import PLAYED, after_playing, card, still


@pytest.mark.parametrize(
    ("id", "colour", "first_colour"),
    [("clip.mp4#2", "green", "red"), ("old.mpg#2", "yellow", "green")],
)
def test_a_hit_plays_its_shot_and_seeks(page, id, colour, first_colour):
    page.goto(f"/?q={colour}&kind=video")
    card(page, id).click()
    assert after_playing(page) == (colour, pytest.approx(3.9, abs=0.15))
    page.get_by_label("Position").fill("0.5")
    assert still(page) == (first_colour, pytest.approx(0.5, abs=0.05))
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("item="))
    expect(card(page, id).locator("a")).to_be_focused()


@pytest.mark.parametrize("name", ["thirds.mp4", "thirds.avi"])
def test_a_shot_stops_at_its_end_though_its_start_is_no_round_time(page, library, tmp_path, name):
    frames = [painted("cyan", 1)] * 37 + [painted("purple", 2)] * 24 + [painted("white", 3)] * 60
    library.index([clips.write_video(tmp_path / name, frames, rate=24, audio=True)])
    page.goto("/?q=purple")
    card(page, f"{name}#2").click()
    assert after_playing(page) == ("purple", pytest.approx(60 / 24, abs=0.09))


def test_dragging_shows_the_picture_before_the_button_is_released(page, library):
    page.goto(f"/video?file={library.item('old.mpg#1').file.number}&at=3")
    assert still(page)[0] == "yellow"
    slider = page.get_by_label("Position").bounding_box()
    middle = slider["y"] + slider["height"] / 2
    page.mouse.move(slider["x"] + 0.75 * slider["width"], middle)
    page.mouse.down()
    page.mouse.move(slider["x"] + 0.25 * slider["width"], middle, steps=8)
    expect(page.locator(".readout")).to_contain_text(re.compile("0:0[01] /"))
    assert still(page) == ("green", pytest.approx(1, abs=0.1))


@pytest.mark.parametrize(("name", "colour"), [("clip.mp4", "green"), ("old.mpg", "yellow")])
def test_a_timeline_keeps_its_picture_while_a_shot_is_open(page, library, name, colour):
    page.goto(f"/video?file={library.item(f'{name}#1').file.number}")
    page.get_by_label("Position").fill("3")
    card(page, f"{name}#1").click()
    expect(page.locator("video")).to_have_count(2)
    page.keyboard.press("Escape")
    expect(page.locator("video")).to_have_count(1)
    assert still(page) == (colour, pytest.approx(3, abs=0.05))
    expect(page.locator(".readout")).to_contain_text("0:03 /")


def test_playback_goes_on_after_the_server_was_away(page, service, refusals):
    page.goto(f"/?item={quote('old.mpg#2')}")
    page.locator("video").click()
    page.wait_for_function(PLAYED.replace("played.length", "readyState"))
    page.locator("video").evaluate("video => video.pause()")
    service.stop()
    page.get_by_label("Position").fill("0.5")
    expect(page.get_by_role("status")).to_contain_text("The server does not answer")
    service.start()
    assert still(page) == ("green", pytest.approx(0.5, abs=0.05))
    expect(page.get_by_text("may be damaged")).to_have_count(0)


@pytest.mark.parametrize("size", [(667, 375), (932, 430)])
def test_picture_and_controls_fit_a_phone_on_its_side(page, library, size):
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    library.collect("Selects", "clip.mp4#2")
    pages = {
        f"/?q=green&item={quote('clip.mp4#2')}": "dialog footer .button",
        f"/video?file={library.item('clip.mp4#1').file.number}": ".transport .button",
        "/review": ".answers .button",
        "/lists": ".transport .button",
    }
    for address, controls in pages.items():
        page.goto(address)
        expect(page.locator(".player")).to_be_in_viewport(ratio=1)
        for control in page.locator(controls).all():
            expect(control).to_be_in_viewport(ratio=1)
