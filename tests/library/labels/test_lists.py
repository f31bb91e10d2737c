"""Lists, through `Library` and `cotag list`."""

import json
import random

import polars as pl
import pytest
from click.testing import CliRunner

from cotag import CotagError, Library
from cotag.cli.app import app
from cotag.exports import export
from tests.library.fakes import ColourDetector
from tests.library.painted import PHOTOS, ids


def held(library, name="cut"):
    return [(entry.id, entry.start, entry.end) for entry in library.collected(name)]


def test_lists_keep_order_and_stretches(library):
    library.collect("cut", "clip.mp4#3", 3.5, 6)
    assert library.collect("cut", "day/red.png") == library.collect("cut", "day/red.png")
    assert held(Library(library.folder)) == [("clip.mp4#3", 3.5, 6), ("day/red.png", None, None)]
    library.uncollect("cut", "clip.mp4#3")
    assert library.lists() == {"cut": 1}
    library.uncollect("cut")
    assert (library.lists(), library.collected("cut")) == ({}, [])
    with pytest.raises(CotagError, match="no stretch"):
        library.collect("cut", "clip.mp4#1", 2, 1)
    assert library.lists() == {}


def test_a_collected_stretch_stays_inside_its_video(library):
    library.collect("cut", "clip.mp4#3", 5, 60)
    assert library.collected("cut")[0].end == 6
    with pytest.raises(CotagError, match="no stretch"):
        library.collect("cut", "clip.mp4#3", 50, 60)


def test_overlapping_entries_are_dropped_one_by_one(library):
    first, _, _ = (library.collect("cut", "clip.mp4#2", start, 4) for start in (0, 1, 2))
    library.uncollect("cut", entry=first)
    library.uncollect("cut", "clip.mp4#2")
    assert held(library) == [("clip.mp4#2", 1, 4)]
    library.uncollect("cut", "clip.mp4#1")
    assert library.lists() == {"cut": 0}
    with pytest.raises(CotagError, match="no entry"):
        library.uncollect("cut", entry=first)


def test_a_joined_hit_keeps_its_id_and_shows_as_collected_even_when_trimmed(library):
    with library._store.writing() as db:
        db.execute("UPDATE items SET shot = 0 WHERE shot IS NOT NULL")
        library._store.bump("removals")
    library.judge("clip.mp4#2", "blue", True)
    joined, part = (
        next(hit for hit in library.search(query) if hit.end) for query in ("red OR blue", "blue")
    )
    assert (joined.id, joined.start, joined.end) == (part.id, 0, 4)
    entry = library.collect("cut", joined.id, joined.start, joined.end)
    assert held(library) == [("clip.mp4#2", 0, 4)]
    assert library.entries_for("cut", [joined, part]) == [entry, None]
    library.trim_entry("cut", entry, end=1.5)
    assert held(library) == [("clip.mp4#1", 0, 1.5)]
    assert library.entries_for("cut", [joined]) == [entry]


def test_lists_are_made_empty_and_renamed(library):
    library.create_list("empty")
    library.collect("cut", "day/red.png")
    library.rename_list("cut", "final")
    assert (library.lists(), ids(library.collected("final"))) == (
        {"empty": 0, "final": 1},
        ["day/red.png"],
    )
    for names, cause in [(("final", "empty"), "already"), (("cut", "x"), "no list")]:
        with pytest.raises(CotagError, match=cause):
            library.rename_list(*names)
    with pytest.raises(CotagError, match="not UTF-8"):
        library.create_list("caf\udce9")


def test_moves_are_those_of_a_python_list_and_hidden_entries_return(library, tmp_path):
    library.collect("cut", "clip.mp4#1")
    expected = [library.collect("cut", id) for id in PHOTOS]
    library.remove(tmp_path / "media" / "clip.mp4")
    rng = random.Random(0)
    for _ in range(20):
        index = rng.randrange(len(expected))
        expected.insert(index, entry := expected.pop(rng.randrange(len(expected))))
        library.move_entry("cut", entry, index)
        assert [entry.entry for entry in library.collected("cut")] == expected
    with pytest.raises(CotagError, match="only 6 entries"):
        library.move_entry("cut", entry, 6)
    library.index(tmp_path / "media")
    assert ids(library.collected("cut"))[0] == "clip.mp4#1"


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_lists_are_backed_up_and_restored_whole(library, tmp_path, suffix):
    library.create_list("=Café")
    for pick in [("night/blue.png",), ("clip.mp4#2", 1 / 3, 4), ("day/red.png",)]:
        entry = library.collect("007", *pick)
    library.move_entry("007", entry, 0)
    expected = held(library, "007")
    library.remove(tmp_path / "media" / "day")
    (backup,) = export(library, "lists", tmp_path / f"lists{suffix}")
    assert library.import_lists(backup).added == 0
    other = Library(tmp_path / "other")
    other.index(tmp_path / "media" / "clip.mp4", model=ColourDetector())
    report = other.import_lists(backup)
    assert (report.added, report.waiting) == (3, 2)
    other.index(tmp_path / "media")
    assert (other.lists(), held(other, "007")) == ({"=Café": 0, "007": 3}, expected)


def test_a_table_of_ids_makes_a_list_whole_or_not_at_all(library):
    table = pl.DataFrame(
        {"List": "cut", "id": ["clip.mp4#1", "gone.png"], "start": [1, None], "end": [3, None]}
    )
    with pytest.raises(CotagError, match=r'row 2: .* no item "gone.png"'):
        library.import_lists(table)
    assert library.lists() == {}
    library.import_lists(table[:1])
    assert held(library) == [("clip.mp4#1", 1, 3)]


def test_all_of_it_from_the_command_line(library):
    def run(*words):
        arguments = ["list", *words, "--library", library.folder]
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    run("add", "empty")
    assert "Added 2" in run("add", "cut", "day/red.png", "clip.mp4#2")
    run("add", "cut", "--query", "yellow", "--top", "1")
    assert "0:00:02.5–0:00:04.0" in run("trim", "cut", "2", "--start", "0:02.5")
    run("move", "cut", "3", "1")
    run("drop", "cut", "2")
    run("rename", "cut", "final")
    shown = [(e["id"], e["start"]) for e in json.loads(run("show", "final", "--json"))]
    assert shown == [("night/yellow.png", None), ("clip.mp4#2", 2.5)]
    with pytest.raises(CotagError, match="no item"):
        run("add", "final", "day/red.png", "gone.png")
    run("delete", "empty")
    assert json.loads(run("show", "--json")) == {"final": 2}
