"""The other pages."""

import re
import threading
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from scipy.special import logit

from cotag.web.app import PAGES
from tests.library.fakes import write_photo
from tests.web.browser.looking import card


def test_the_reasons_add_up_to_the_step_from_the_detectors_score(page, library):
    page.goto("/?q=red&all=true")
    hit = min(library.search("red", all=True, top=60), key=lambda hit: abs(hit.score - 0.5))
    card(page, hit.id).get_by_role("link").click()
    weights = page.get_by_title("Change in log-odds")
    expect(weights.first).to_be_visible()
    total = sum(float(text.replace("\N{MINUS SIGN}", "-")) for text in weights.all_inner_texts())
    why = library.explain(hit.id, "red")
    assert total == pytest.approx(logit(why.score) - logit(why.raw), abs=0.05)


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


def test_the_api_viewer_tries_a_call_and_shows_its_whole_answer(page, library):
    page.goto("/docs")
    page.get_by_text("/api/concepts").first.click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text(library.concepts()[-1].name)


def test_a_long_export_shows_its_progress_and_is_cancelled(page, monkeypatch):
    cancelled = threading.Event()

    def endless(*_, progress, cancel, **options):
        progress("Writing", 1, 4)
        if cancel.wait(60):
            cancelled.set()

    monkeypatch.setattr("cotag.web.routes.exports.export", endless)
    page.goto("/library")
    page.get_by_role("button", name="Export").click()
    page.get_by_role("button", name="Download").click()
    expect(page.get_by_label("Exported")).to_have_attribute("value", "0.25")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("status")).to_contain_text("cancelled")
    assert cancelled.wait(30)


def test_a_region_is_outlined_and_concepts_link_to_search_and_graph(page, library, monkeypatch):
    region = ((False, True), (False, False))
    why = replace(library.explain("red0.png", "red"), region=region)
    monkeypatch.setattr(library, "explain", lambda id, concept: why)
    monkeypatch.setattr(library, "concept_graph", lambda: [("red", "blue", 0.5)])
    page.goto("/?item=red0.png")
    expect(page.get_by_text(why.sentence)).to_be_visible()
    outline = page.locator(".player .region path")
    box = outline.evaluate(
        "path => { const b = path.getBBox(); return [b.x, b.y, b.width, b.height] }"
    )
    width, height = page.locator(".player .region").get_attribute("viewBox").split()[2:]
    assert box == [int(width) / 2, 0, int(width) / 2, int(height) / 2]
    reasons = page.get_by_label("Explanation")
    expect(reasons.get_by_role("link", name="red", exact=True)).to_have_attribute("href", "/?q=red")
    reasons.get_by_label("The graph around “red”").click()
    expect(page.get_by_text("correlation of two concepts")).to_be_visible()
