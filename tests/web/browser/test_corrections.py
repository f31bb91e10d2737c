"""Labels, undo and Review: each happens once, and the page follows."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.web.browser.looking import card

PRESS_TWICE = """(link, key) => {
    for (const _ of [1, 2]) link.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
}"""


def slow_double_click(page, first, second):
    """Click `first`, and once `second` is on the page let the second click fall on it."""
    first.click()
    expect(second).to_be_attached()
    second.hover(force=True)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)


def test_a_double_click_on_a_hit_only_opens_it(page, library):
    page.goto("/?q=red&kind=photo")
    slow_double_click(page, page.locator(".card > a").first, page.get_by_label("No: red"))
    page.get_by_label("Yes: red").click()
    expect(page.get_by_role("status")).to_contain_text("Marked as “red”")
    page.keyboard.press("u")
    expect(page.get_by_role("status")).to_contain_text("Undid")
    assert library.info().labels == 0


def test_a_double_click_on_the_closest_items_labels_none(page, library):
    page.goto("/?q=white")
    link = page.get_by_role("link", name="Show the closest items")
    slow_double_click(page, link, page.locator(".card .yes").first)
    page.keyboard.press("u")
    expect(page.get_by_role("status")).to_contain_text("Nothing to undo")


def test_a_double_click_in_review_answers_once_also_at_the_end_of_a_batch(page, library):
    page.goto("/review?concept=red")
    for answered in range(1, 13):
        page.get_by_role("button", name="Yes").dblclick(delay=60)
        expect(page.locator(".review aside > p").last).to_contain_text(f"{answered} answer")
    assert library.info().labels == 12
    page.keyboard.press("u")
    expect(page.get_by_text("11 answers so far")).to_be_visible()
    assert library.info().labels == 11


def test_skipped_questions_do_not_return_first(page):
    page.goto("/review?concept=red")
    question = page.locator(".review")
    skipped = question.get_attribute("data-id")
    page.keyboard.press("s")
    expect(question).not_to_have_attribute("data-id", skipped)
    page.reload()
    assert question.get_attribute("data-id") != skipped


def test_undo_passes_over_what_was_undone_elsewhere(page, library, refusals):
    page.goto("/?q=red&kind=photo")
    for id in ("red0.png", "red1.png"):
        card(page, id).locator("a").press("y")
        expect(card(page, id)).to_have_attribute("data-label", "true")
    library.undo()
    page.keyboard.press("u")
    expect(page.get_by_role("status")).to_contain_text("Undid")
    expect(page.locator('.card[data-label="true"]')).to_have_count(0)
    assert library.info().labels == 0


def test_a_card_follows_a_tag_in_another_spelling(page):
    page.goto("/?q=red&item=red3.png")
    page.get_by_label("Add a tag").fill("RED")
    page.keyboard.press("Enter")
    expect(card(page, "red3.png")).to_have_attribute("data-label", "true")


def test_strips_and_cards_follow_a_label_in_a_timelines_viewer(page, library):
    number = library.item("clip.mp4#1").file.number
    page.goto(f"/video?file={number}&strip=green&at=3&item={quote('clip.mp4#2')}")
    value = page.locator(".lane", has_text="green").locator(".score")
    expect(value).not_to_have_text("0%")
    expect(card(page, "clip.mp4#2")).to_contain_text("green")
    page.get_by_label("No: green").click()
    expect(value).to_have_text("0%")
    expect(card(page, "clip.mp4#2")).not_to_contain_text("green")


def test_an_item_shows_all_its_tags(page, library):
    for number in range(14):
        library.teach(f"mine {number}", ["red0.png"])
    page.goto("/?item=red0.png")
    tags = library.item("red0.png").tags
    assert len(tags) > 14
    expect(page.locator(".tags li")).to_have_count(len(tags))


def test_review_and_further_hits_go_on_after_the_server_was_away(page, service, library, refusals):
    page.goto("/review?concept=red")
    expect(page.locator(".review")).to_be_visible()
    hits = page.context.new_page()
    hits.goto("/")
    expect(hits.locator(".card")).to_have_count(60)
    service.stop()
    hits.locator(".card > a").first.press("End")
    page.keyboard.press("y")
    for each in (page, hits):
        expect(each.get_by_role("status")).to_contain_text("The server does not answer")
    service.start()
    expect(hits.locator(".card")).to_have_count(library.info().items)
    expect(page.get_by_role("status")).to_contain_text("The server is back")
    page.keyboard.press("y")
    expect(page.get_by_text("1 answer so far")).to_be_visible()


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
    expect(page.get_by_role("heading", name="Why")).to_be_visible()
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
