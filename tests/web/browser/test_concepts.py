"""Taught concepts, and the labels of any."""

import re

from playwright.sync_api import expect

from tests.web.browser.looking import card


def answer(page, verb, label=None, text=None):
    page.get_by_role("button", name=verb).click()
    if label:
        page.get_by_label(label, exact=True).fill(text)
    page.get_by_role("dialog").get_by_role("button", name=verb).click()


def taught(library):
    return [concept.name for concept in library.concepts() if concept.taught]


def test_a_taught_concept_comes_first_and_is_renamed_merged_and_deleted(page, library):
    library.teach("sky", ["blue0.png", "blue1.png"])
    page.goto("/concepts")
    first = page.locator(".categories section").first
    expect(first).to_contain_text("Taught by you")
    first.get_by_label("Labels of sky").click()
    answer(page, "Rename", "Name", "heaven")
    expect(page.locator("h1")).to_have_text("heaven")
    expect(page.locator(".card")).to_have_count(2)
    answer(page, "Merge", "Into", "blue")
    expect(page.locator("h1")).to_have_text("blue")
    assert (taught(library), len(library.labelled("blue"))) == ([], 2)
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("status")).to_contain_text("Undid")
    page.goto("/concept?name=heaven")
    answer(page, "Delete")
    expect(page.locator("h1")).to_have_text("Concepts")
    assert (taught(library), library.info().labels) == ([], 0)


def test_a_no_is_checked_and_taken_back(page, library):
    library.judge("red0.png", "red", True)
    library.judge("red1.png", "red", False)
    page.goto("/concept?name=red")
    page.get_by_role("link", name=re.compile("No ?1")).click()
    card(page, "red1.png").locator("a").press("n")
    expect(page.get_by_role("link", name=re.compile("No ?0"))).to_be_visible()
    assert [hit.id for hit in library.labelled("red")] == ["red0.png"]


def test_teaching_an_existing_name_says_so(page):
    page.goto("/concepts")
    page.get_by_role("button", name="Teach a new concept").click()
    page.get_by_label("Name").fill("RED")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("“red” is a concept already")


def test_a_mistyped_search_offers_its_correction(page):
    page.goto("/?q=yelow")
    page.get_by_role("link", name="yellow", exact=True).click()
    expect(page.locator("h1")).to_have_text("yellow")
