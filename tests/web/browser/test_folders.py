"""Adding, watching, stopping, relinking and removing folders, with no terminal."""

import shutil
import threading

from playwright.sync_api import expect

from cotag import Library
from cotag.library.records import Activity
from tests.library.fakes import ColourDetector, write_photo
from tests.web.browser.looking import card
from tests.web.serving import serving, signed_in


def choose(page, folder, verb):
    """Type the folder above, and click down from there."""
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Folder", exact=True).fill(str(folder.parent))
    page.keyboard.press("Tab")
    dialog.get_by_role("button", name=folder.name, exact=True).click()
    dialog.get_by_role("button", name=verb, exact=True).click()


def test_an_empty_library_is_filled_from_the_app_and_then_by_itself(browser, tmp_path):
    folder = write_photo(tmp_path / "card" / "first.png", "purple").parent
    with Library(tmp_path / "new") as library:
        library.index([], model=ColourDetector())
        with serving(library) as link, signed_in(browser, link) as context:
            page = context.new_page()
            page.goto("/")
            page.get_by_role("button", name="Add a folder").click()
            choose(page, folder, "Index this folder")
            expect(page.get_by_label("Indexing", exact=True)).to_contain_text("1 file indexed")
            expect(page.get_by_role("switch", name="Watch")).to_be_checked()
            page.get_by_role("link", name="Search").click()
            expect(page.locator(".card")).to_have_count(1)
            write_photo(folder / "second.png", "cyan")
            expect(card(page, "second.png")).to_be_visible()


def test_new_hits_appear_while_another_process_indexes(page, library, tmp_path):
    page.goto("/?q=red&kind=photo")
    expect(page.locator(".card")).to_have_count(24)
    library.index([write_photo(tmp_path / "card" / "late.png", "red", 999).parent])
    expect(card(page, "late.png")).to_be_attached()


def test_indexing_elsewhere_shows_its_stage_and_its_end(page, library, monkeypatch):
    monkeypatch.setattr(library, "activity", lambda: Activity(30, 1200, 600, "Transcribing"))
    page.goto("/lists")
    expect(page.locator("#activity")).to_contain_text("Transcribing30 of 1,200 files")
    monkeypatch.setattr(library, "activity", lambda: None)
    expect(page.locator("#activity")).to_contain_text("Indexing has ended")


def test_a_rescan_shows_its_stages_and_stops(page, library, media, monkeypatch):
    index, pause = library.index, threading.Event()

    def endless(paths, progress):
        def slowly(*step):
            while not pause.wait(0.05):
                progress("Transcribing", 1, 4)

        return index(paths, progress=slowly, model=ColourDetector())

    monkeypatch.setattr(library, "index", endless)
    page.goto("/library")
    page.get_by_role("button", name="Rescan").click()
    panel = page.get_by_label("Indexing", exact=True)
    expect(panel).to_contain_text("Transcribing25%")
    page.get_by_role("button", name="Stop").click()
    expect(panel).to_contain_text("Stopped")


def test_an_offline_file_is_named_and_badged_then_relinked_and_removed(page, library, tmp_path):
    old = write_photo(tmp_path / "card" / "gone.png", "purple").parent
    library.index([old])
    new = shutil.move(old, tmp_path / "moved")
    page.goto("/?q=purple")
    card(page, "gone.png").get_by_text("Offline").click()
    page.get_by_role("link", name="relink its folder").click()
    offline = page.locator(".trouble", has_text="Offline")
    expect(offline).to_contain_text("gone.png")
    expect(page.get_by_text("broken.mov").first).to_be_visible()
    offline.get_by_role("button", name="Relink").click()
    choose(page, new, "Relink")
    expect(offline).to_have_count(0)
    assert library.item("gone.png").file.path == new / "gone.png"

    page.locator("li", has_text=str(new)).get_by_role("button", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_role("status")).to_contain_text("Removed 1 file")
    assert not library.search("purple")
    assert (new / "gone.png").exists()
