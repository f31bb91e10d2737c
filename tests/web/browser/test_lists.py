"""Collecting, and a list as a sequence."""

import pytest
from playwright.sync_api import expect

from tests.web.browser.looking import after_playing, card, still

SHOTS = ["clip.mp4#1", "clip.mp4#2", "clip.mp4#3"]


@pytest.fixture
def rows(page, library):
    """The page of a list with the three shots of a video."""
    for id in SHOTS:
        library.collect("Reel", id)
    page.goto("/lists?name=Reel")
    expect(page.locator(".clips li")).to_have_count(3)
    return page.locator(".clips li")


def stored(library, name="Reel"):
    return [entry.id for entry in library.collected(name)]


def acting(page, method, action):
    """Do something, and wait until the server has taken the change."""
    with page.expect_response(lambda answer: answer.request.method == method):
        action()


def test_a_clip_leaves_the_list_of_its_own_tab(page, rows, library):
    library.collect("Other", SHOTS[0])
    other = page.context.new_page()
    other.goto("/lists?name=Other")
    expect(other.locator(".clips li")).to_have_count(1)
    rows.first.get_by_label("Drop from the list").click()
    expect(page.get_by_role("status")).to_contain_text("Removed from “Reel”")
    assert (stored(library), stored(library, "Other")) == (SHOTS[1:], SHOTS[:1])


def test_a_clip_is_put_back_in_its_place_and_a_deleted_list_is_left(page, rows, library):
    rows.nth(1).get_by_label("Drop from the list").click()
    rows.nth(1).get_by_label("Put back").click()
    expect(page.locator(".dropped")).to_have_count(0)
    assert stored(library) == SHOTS
    page.get_by_role("button", name="Rename").click()
    page.get_by_label("Name", exact=True).fill("Cut")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Cut")
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.locator("h1")).to_have_text("Selects")
    page.goto("/?q=red")
    page.locator(".card > a").first.press("c")
    expect(page.get_by_role("status")).to_contain_text("Added to “Selects”")
    assert library.lists() == {"Selects": 1}


def test_clips_are_reordered_by_dragging_and_by_keys(page, rows, library):
    top = {"x": 100, "y": 2}
    acting(page, "PATCH", lambda: rows.last.drag_to(rows.first, target_position=top))
    assert stored(library) == [SHOTS[2], *SHOTS[:2]]
    acting(page, "PATCH", lambda: rows.first.locator(".grip").press("ArrowDown"))
    assert stored(library) == [SHOTS[0], SHOTS[2], SHOTS[1]]


def test_in_and_out_points_are_set_and_the_hit_stays_collected(page, rows, library):
    page.get_by_label("Position").fill("0.5")
    still(page)
    acting(page, "PATCH", lambda: page.keyboard.press("i"))
    page.get_by_label("Out, in seconds").fill("0.2")
    page.keyboard.press("Enter")
    expect(page.get_by_text("must lie before")).to_be_visible()
    page.get_by_label("Out, in seconds").fill("1.5")
    page.keyboard.press("Enter")
    expect(rows.first).to_contain_text("1.0 s")
    first = library.collected("Reel")[0]
    assert (first.start, first.end) == (0.5, 1.5)
    page.goto("/?q=red&kind=video")
    expect(card(page, SHOTS[0]).get_by_label("Collect")).to_have_attribute("aria-pressed", "true")


def test_the_list_plays_through(page, library):
    library.collect("Reel", "clip.mp4#3", 4, 4.6)
    library.collect("Reel", "old.mpg#2", 3, 3.5)
    page.goto("/lists?name=Reel")
    page.get_by_role("button", name="Play the list").click()
    expect(page.locator(".clips li").last).to_have_attribute("aria-current", "true")
    assert after_playing(page) == ("yellow", pytest.approx(3.45, abs=0.06))


def test_many_hits_are_collected_labelled_and_taught_at_once(page, library):
    page.goto("/?q=red&kind=photo")
    ids = [hit.id for hit in library.search("red", top=60) if hit.file.kind == "photo"][:3]
    bar = page.get_by_role("toolbar", name="Selection")

    def select():
        card(page, ids[0]).get_by_label("Select").click()
        card(page, ids[2]).get_by_label("Select").click(modifiers=["Shift"])
        expect(bar).to_contain_text("3 selected")

    select()
    bar.get_by_role("button", name="Collect").click()
    expect(bar).to_be_hidden()
    assert stored(library, "Selects") == ids
    select()
    bar.get_by_role("button", name="No", exact=True).click()
    expect(page.locator('.card[data-label="false"]')).to_have_count(3)
    page.keyboard.press("u")
    expect(page.locator('.card[data-label="false"]')).to_have_count(0)
    select()
    bar.get_by_role("button", name="Teach").click()
    page.get_by_label("Name").fill("mine")
    page.keyboard.press("Enter")
    expect(page.locator('.card[data-label="true"]')).to_have_count(3)


def test_collect_and_export(page):
    for colour, id in ("blue", "clip.mp4#3"), ("red", "clip.mp4#1"):
        page.goto(f"/?q={colour}&kind=video")
        card(page, id).locator("a").press("c")
        expect(card(page, id).get_by_label("Collect")).to_have_attribute("aria-pressed", "true")
    page.get_by_role("link", name="Lists").click()
    expect(page.locator("h1")).to_have_text("Selects")
    page.get_by_role("button", name="Export").click()
    page.get_by_label("OpenTimelineIO").check()
    page.get_by_label("Handles").fill("0.5")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.suggested_filename == "Selects.otio"
    otio = pytest.importorskip("opentimelineio")
    timeline = otio.adapters.read_from_string(download.value.path().read_text())
    ranges = [clip.source_range for clip in timeline.find_clips()]
    assert [(r.start_time.to_seconds(), r.duration.to_seconds()) for r in ranges] == [
        (3.5, 2.5),
        (0, 2.5),
    ]
