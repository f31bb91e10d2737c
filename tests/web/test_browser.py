"""The app as people use it, in Chromium. Any console error or foreign request fails a test."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from scipy.special import logit

from cotag import Library
from cotag.library.records import Activity
from cotag.web.app import PAGES
from tests.library.fakes import COLOURS, write_photo
from tests.web.serving import CHROMIUM, chromium, serving

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium on the PATH")
expect.set_options(timeout=30_000)

SHOWN_COLOUR = """video => {
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(video, 0, 0, 1, 1);
    return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];
}"""
PRESS_TWICE = """(link, key) => {
    for (const _ of [1, 2]) link.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
}"""
NEXT_EVENT = "(video, type) => new Promise(done => video.addEventListener(type, () => done()))"


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, library):
    faults = []
    with serving(library) as url, browser.new_context(base_url=url) as context:
        page = context.new_page()
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: url not in sent.url and faults.append(sent.url))
        yield page
    assert faults == []


def card(page, id):
    return page.locator(f'.card[data-id="{id}"]')


def shown_ids(page):
    return page.locator(".card").evaluate_all("cards => cards.map(card => card.dataset.id)")


def test_search_with_completion_context_filters_and_back(page, library):
    page.goto("/")
    page.keyboard.press("/")
    page.keyboard.type("gre")
    expect(page.get_by_role("option").first).to_contain_text("green")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".card > a").first).to_be_focused()
    assert shown_ids(page) == [hit.id for hit in library.search("green", top=60)]

    page.get_by_role("switch", name="Context").click()
    expect(page.get_by_text("by the detector alone")).to_be_visible()
    page.get_by_role("button", name="Filters").click()
    page.get_by_label("Kind").select_option("video")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".card")).to_have_count(2)
    assert urlsplit(page.url).query == "q=green&raw=true&kind=video"
    page.reload()
    expect(page.locator(".card")).to_have_count(2)

    card(page, "clip.mp4#2").locator("a").press("m")
    expect(page.get_by_role("heading", name="More like this")).to_be_visible()
    for _ in range(3):
        page.go_back()
    expect(page.get_by_text("ranked in context")).to_be_visible()
    expect(page.get_by_role("combobox", name="Search")).to_have_value("green")


def test_the_grid_loads_as_it_is_scrolled(page, library):
    page.goto("/")
    expect(page.locator(".card")).to_have_count(60)
    page.locator(".card > a").first.press("End")
    expect(page.locator(".card")).to_have_count(library.info().items)


def test_back_returns_to_the_hit_that_was_left(page, library):
    page.goto("/")
    page.locator(".card > a").first.press("End")
    expect(page.locator(".card")).to_have_count(library.info().items)
    page.keyboard.press("End")
    last = card(page, shown_ids(page)[-1]).get_by_role("link")
    last.press("m")
    expect(page.get_by_role("heading", name="More like this")).to_be_visible()
    expect(page.locator(".card > a").first).to_be_focused()
    page.go_back()
    expect(last).to_be_focused()
    expect(last).to_be_in_viewport()


def test_closing_the_viewer_leaves_the_keys_on_the_hit_seen_last(page):
    page.goto("/?q=red&kind=photo")
    links = page.locator(".card > a")
    links.first.press("Enter")
    page.get_by_role("dialog").get_by_role("button", name="Next").click()
    expect(page).to_have_url(re.compile(f"item={shown_ids(page)[1]}"))
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(links.nth(1)).to_be_focused()


@pytest.mark.parametrize(("key", "message"), [("y", "Withdrew"), ("c", "Removed")])
def test_a_key_pressed_twice_in_haste_takes_itself_back(page, library, key, message):
    page.goto("/?q=red")
    page.locator(".card > a").first.evaluate(PRESS_TWICE, key)
    expect(page.get_by_role("status")).to_contain_text(message)
    assert (library.info().labels, library.collected("Selects")) == (0, [])


def test_undoing_a_new_concept_takes_it_off_the_page(page):
    page.goto("/?item=red0.png")
    page.get_by_role("button", name="Teach").click()
    page.get_by_label("Name").fill("my red")
    page.keyboard.press("Enter")
    expect(page.locator('.card[data-label="true"]')).to_have_count(1)
    expect(page.locator(".card > a").first).to_be_focused()
    page.keyboard.press("u")
    expect(page.locator(".heading")).to_contain_text("Free text")
    expect(page.locator('.card[data-label="true"]')).to_have_count(0)


def test_the_reasons_add_up_to_the_step_from_the_detectors_score(page, library):
    page.goto("/?q=red&all=true")
    hit = min(library.search("red", all=True, top=60), key=lambda hit: abs(hit.score - 0.5))
    card(page, hit.id).get_by_role("link").click()
    weights = page.get_by_title("Change in log-odds")
    expect(weights.first).to_be_visible()
    total = sum(float(text.replace("\N{MINUS SIGN}", "-")) for text in weights.all_inner_texts())
    why = library.explain(hit.id, "red")
    assert total == pytest.approx(logit(why.score) - logit(why.raw), abs=0.05)


@pytest.mark.parametrize(
    ("id", "colour", "first_colour"),
    [("clip.mp4#2", "green", "red"), ("old.mpg#2", "yellow", "green")],
)
def test_a_hit_plays_its_shot_and_seeks(page, id, colour, first_colour):
    page.goto(f"/?q={colour}&kind=video")
    card(page, id).click()
    video = page.locator("video")
    video.evaluate(NEXT_EVENT, "timeupdate")
    assert video.evaluate(SHOWN_COLOUR) == pytest.approx(COLOURS[colour], abs=45)
    expect(video).to_have_js_property("paused", True)
    assert video.evaluate(SHOWN_COLOUR) == pytest.approx(COLOURS[colour], abs=45)
    expect(page.locator(".readout")).to_contain_text("0:03 /")

    page.get_by_label("Position").fill("0.5")
    page.get_by_role("button", name="Play or pause").click()
    video.evaluate(
        NEXT_EVENT, "playing" if video.evaluate("v => v.readyState < 3") else "timeupdate"
    )
    assert video.evaluate(SHOWN_COLOUR) == pytest.approx(COLOURS[first_colour], abs=45)
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("item="))
    expect(card(page, id).locator("a")).to_be_focused()


def test_correct_by_key_and_click_and_undo(page, library):
    first = library.search("red")[0].id
    page.goto("/?q=red")
    card(page, first).locator("a").press("n")
    expect(card(page, first)).to_have_attribute("data-label", "false")
    ranked = [hit.id for hit in library.search("red", top=60)]
    for place, id in enumerate([first, *ranked]):
        expect(page.locator(".card").nth(place)).to_have_attribute("data-id", id)
    second = ranked[0]
    card(page, second).get_by_role("button", name="Yes").click()
    expect(card(page, second)).to_have_attribute("data-label", "true")

    page.get_by_role("button", name="Undo").click()
    expect(card(page, second)).to_have_attribute("data-label", "")
    page.keyboard.press("u")
    expect(card(page, first)).to_have_attribute("data-label", "")
    assert library.info().labels == 0


def test_the_viewer_explains_tags_and_teaches_a_concept(page, library):
    page.goto("/?item=blue0.png")
    expect(page.get_by_role("heading", name="Why “blue”?")).to_be_visible()
    page.get_by_role("button", name="No: blue").click()
    expect(page.get_by_text("you said no")).to_be_visible()
    page.get_by_role("button", name="Teach", exact=True).click()
    page.get_by_label("Name").fill("sky")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("sky")
    expect(page.locator("dialog")).to_have_count(0)
    expect(card(page, "blue0.png")).to_have_attribute("data-label", "true")


def test_review_takes_answers_and_undo_asks_again(page, library):
    page.goto("/review?concept=red")
    question = page.locator(".review")
    id = question.get_attribute("data-id")
    page.keyboard.press("y")
    expect(page.get_by_text("1 answer so far")).to_be_visible()
    assert library.explain(id, "red").label is True
    page.keyboard.press("u")
    expect(question).to_have_attribute("data-id", id)
    page.keyboard.press("s")
    expect(question).not_to_have_attribute("data-id", id)
    assert library.info().labels == 0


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


def test_a_video_has_a_timeline_with_strips(page):
    page.goto("/?item=clip.mp4%231")
    page.get_by_role("link", name="Timeline").click()
    expect(page.locator(".shots img")).to_have_count(3)
    expect(page.locator("dialog")).to_have_count(0)
    expect(page.locator("h1")).to_be_in_viewport()
    page.get_by_label("Add a concept's strip").fill("cyan")
    page.keyboard.press("Enter")
    expect(page.locator(".lane").get_by_role("link", name="cyan")).to_be_visible()
    page.locator(".shots span").last.click()
    expect(page.locator(".readout")).to_contain_text(re.compile("0:0[45] /"))


def test_every_page_fits_a_phone_and_shows_names_as_text(page, library, tmp_path):
    name = "<img src=x onerror=alert(1)>"
    library.index([write_photo(tmp_path / "card" / f"{name}.png", "purple").parent])
    library.teach(name, [f"{name}.png"])
    library.collect(name, f"{name}.png")
    query = {"/video": f"file={library.item('clip.mp4#1').file.number}"}
    page.set_viewport_size({"width": 360, "height": 700})
    for path in PAGES:
        page.goto(f"{path}?{query.get(path, f'q={name}&name={name}&concept={name}')}")
        expect(page.locator("main :is(h1, h2)").first).not_to_contain_text("could not be shown")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        assert not page.locator("img[src=x]").count()


def test_no_results_and_a_missing_file_say_what_to_do(page, library, tmp_path):
    page.goto("/?q=white")
    page.get_by_role("link", name="Show the closest items").click()
    expect(page.locator(".card")).to_have_count(60)
    path = write_photo(tmp_path / "card" / "gone.png", "purple")
    library.index([path.parent])
    path.unlink()
    page.goto("/?item=gone.png")
    expect(page.get_by_text("cotag relink OLD NEW")).to_be_visible()
    page.goto("/library")
    expect(page.get_by_role("heading", name="Offline")).to_be_visible()
    expect(page.get_by_text("broken.mov").first).to_be_visible()


def test_indexing_shows_its_progress_and_its_end(page, library, monkeypatch):
    monkeypatch.setattr(library, "activity", lambda: Activity(30, 1200, 600))
    page.goto("/lists")
    expect(page.locator("#activity")).to_contain_text("30 of 1,200 files · about 10 min left")
    monkeypatch.setattr(library, "activity", lambda: None)
    expect(page.locator("#activity")).to_contain_text("Indexing has ended")


def test_the_api_page_tries_a_call(page):
    page.goto("/docs")
    call = page.locator("details", has_text="/api/search")
    call.locator("summary").click()
    call.locator("[name=q]").fill("red")
    call.get_by_role("button", name="Try it").click()
    expect(call).to_contain_text('"concept": "red"')


def test_an_empty_library_says_what_to_do_and_fills_by_itself(browser, fill, tmp_path):
    with Library(tmp_path / "new") as library, serving(library, ["archive.example"]) as link:
        page = browser.new_page()
        page.goto(link)
        expect(page.get_by_text("cotag index FOLDER")).to_be_visible()
        assert "token" not in page.url
        fill(library)
        expect(page.locator(".card").first).to_be_visible()
        page.close()
