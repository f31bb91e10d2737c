"""Searching, filtering, and keeping one's place among the hits."""

import re
from dataclasses import replace
from urllib.parse import quote, urlsplit

import pytest
from playwright.sync_api import expect

from tests.library.fakes import write_photo
from tests.web.browser.looking import card, shown_ids

HAND_OVER = """([how, bytes]) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], "mine.png"));
    const paste = new ClipboardEvent("paste", {clipboardData: data});
    dispatchEvent(how === "paste" ? paste : new DragEvent("drop", {dataTransfer: data}));
}"""


def scrolled(page):
    return page.evaluate("scrollY")


def test_the_place_is_kept_by_a_reload_and_by_typing(page, library):
    page.goto("/")
    page.locator(".card > a").first.press("End")
    expect(page.locator(".card")).to_have_count(library.info().items)
    page.keyboard.press("End")
    last, place = card(page, shown_ids(page)[-1]).get_by_role("link"), scrolled(page)
    page.reload()
    expect(last).to_be_focused()
    assert scrolled(page) == place > 1000
    page.keyboard.press("/")
    page.keyboard.type("gre")
    expect(page.get_by_role("option").first).to_be_visible()
    assert scrolled(page) == place


def test_less_likely_items_follow_the_last_hit(page):
    page.goto("/?q=red")
    link = page.get_by_role("link", name="Show less likely items")
    link.scroll_into_view_if_needed()
    place = scrolled(page)
    link.click()
    expect(page.locator(".card")).to_have_count(60)
    assert scrolled(page) == place > 0


def test_a_hit_beyond_the_first_page_opens_among_its_neighbours(page, library):
    id = library.search("red", all=True, top=70)[65].id
    page.goto(f"/?q=red&all=true&item={quote(id)}")
    for name in ("Yes", "No", "Next"):
        expect(
            page.get_by_role("dialog").get_by_role("button", name=name, exact=True)
        ).to_be_enabled()


def test_more_like_this_keeps_the_filters(page):
    page.goto("/?q=green&kind=video")
    page.locator(".card > a").first.press("m")
    expect(page).to_have_url(re.compile("like=.*&kind=video"))


@pytest.mark.parametrize("how", ["button", "drop", "paste"])
def test_search_by_a_picture(page, library, tmp_path, how):
    path = write_photo(tmp_path / "mine.png", "blue")
    page.goto("/lists")
    if how == "button":
        with page.expect_file_chooser() as chooser:
            page.get_by_label("Search by a picture").click()
        chooser.value.set_files(path)
    else:
        page.evaluate(HAND_OVER, [how, list(path.read_bytes())])
    expect(page.get_by_role("heading", name="Like your picture")).to_be_visible()
    assert shown_ids(page)[:10] == [hit.id for hit in library.search(like=path, top=10)]


def test_a_bad_value_gets_a_message_at_its_field(page, library, refusals, monkeypatch):
    monkeypatch.setattr(library, "concept_graph", lambda: [("red", "blue", 0.5)])
    number = library.item("clip.mp4#1").file.number
    for address, label, value in [
        ("/?kind=photo", "Recorded from", "20199-01-01"),
        (f"/video?file={number}", "Add a concept's strip", "  "),
        ("/graph", "Go to a concept", "  "),
        ("/?item=red0.png", "Add a tag", "  "),
    ]:
        page.goto(address)
        field, before = page.get_by_label(label), page.url
        field.fill(value)
        field.press("Enter")
        assert field.evaluate("input => input.validationMessage"), label
        assert page.url == before
    page.goto("/review")
    page.get_by_label("Only this concept").fill("  ")
    page.keyboard.press("Enter")
    expect(page.locator(".review")).to_be_visible()


def test_a_bad_filter_in_the_address_does_not_stick(page, refusals):
    page.goto("/?q=red&since=20199-01-01")
    expect(page.locator(".field", has_text="Recorded from")).to_contain_text("is not a date")
    page.get_by_role("combobox", name="Search").fill("blue")
    page.keyboard.press("Enter")
    expect(page.locator(".card").first).to_be_visible()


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


def test_scrolling_to_the_end_asks_for_one_more_page(page, library):
    asked = []
    page.on(
        "request", lambda sent: "offset=" in sent.url and asked.append(urlsplit(sent.url).query)
    )
    page.goto("/?q=red&all=true")
    page.locator(".grid-foot").scroll_into_view_if_needed()
    expect(page.locator(".card")).to_have_count(library.info().items)
    assert asked == ["q=red&all=true&offset=60&top=60"]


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


def test_filters_offer_the_librarys_folders_and_take_a_name(page, library, tmp_path, refusals):
    folder = write_photo(tmp_path / "Photos" / "2019" / "mine.png", "red", 999).parent
    library.index([folder.parent])
    page.goto("/?q=red")
    expect(page.get_by_text("exclude with NOT")).to_be_visible()
    page.get_by_role("button", name="Filters").click()
    expect(page.locator(f'#offered-folders [value="{folder.parent}"]')).to_have_text("1 file")
    page.get_by_label("Folder").fill("photos")
    page.keyboard.press("Enter")
    expect(page.locator(".card")).to_have_count(1)
    page.get_by_label("Folder").fill("Films")
    page.keyboard.press("Enter")
    expect(page.locator(".field .problem")).to_have_text('the library has no folder "Films"')


def test_a_hit_shows_the_duplicates_that_it_stands_for(page, library, monkeypatch):
    stack = replace(library.search("red")[0], id="red0.png", duplicates=("red1.png", "red2.png"))
    monkeypatch.setattr(library, "search", lambda *_, **__: [stack])
    page.goto("/?q=red")
    card(page, "red0.png").get_by_text("+2").click()
    page.keyboard.press("n")
    expect(page.get_by_role("status")).to_contain_text("3 items")
    assert library.info().labels == 3
    page.get_by_label("Near copies").get_by_role("link").last.click()
    expect(page.get_by_role("dialog").locator("h2")).to_have_text("red2.png")
