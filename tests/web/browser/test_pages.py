"""The other pages."""

import re

import pytest
from playwright.sync_api import expect
from scipy.special import logit

from cotag import Library
from cotag.library.records import Activity
from cotag.web.app import PAGES
from tests.library.fakes import write_photo
from tests.web.browser.looking import card
from tests.web.serving import serving


def test_the_reasons_add_up_to_the_step_from_the_detectors_score(page, library):
    page.goto("/?q=red&all=true")
    hit = min(library.search("red", all=True, top=60), key=lambda hit: abs(hit.score - 0.5))
    card(page, hit.id).get_by_role("link").click()
    weights = page.get_by_title("Change in log-odds")
    expect(weights.first).to_be_visible()
    total = sum(float(text.replace("\N{MINUS SIGN}", "-")) for text in weights.all_inner_texts())
    why = library.explain(hit.id, "red")
    assert total == pytest.approx(logit(why.score) - logit(why.raw), abs=0.05)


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
    page.get_by_label("Remove the strip of cyan").click()
    expect(page.locator(".lane").get_by_role("link", name="cyan")).to_have_count(0)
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


def test_the_api_viewer_tries_a_call_and_shows_its_whole_answer(page, library):
    page.goto("/docs")
    page.get_by_text("/api/concepts").first.click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text(library.concepts()[-1].name)


def test_an_empty_library_says_what_to_do_and_fills_by_itself(browser, fill, tmp_path):
    with Library(tmp_path / "new") as library, serving(library, ["archive.example"]) as link:
        page = browser.new_page()
        page.goto(link)
        expect(page.get_by_text("cotag index FOLDER")).to_be_visible()
        assert "token" not in page.url
        fill(library)
        expect(page.locator(".card").first).to_be_visible()
        page.close()
