"""One name, one concept: twins, corrections of searches, and changing taught concepts."""

import json
import os
import sqlite3
from contextlib import closing

import polars as pl
import pytest
from click.testing import CliRunner

from cotag import CotagError, Library
from cotag.cli.app import app
from cotag.detectors.lexicon import Concept, built_in_lexicon
from cotag.library.vocabulary import Vocabulary
from tests.library.fakes import ColourDetector
from tests.library.painted import ids
from tests.library.test_migrations import stored_library


def labelled(library, name):
    return {hit.id: hit.label for hit in library.labelled(name)}


def taught(library):
    return [concept.name for concept in library.concepts() if concept.taught]


def tags(library):
    return {item.id: [tag.concept for tag in item.tags] for item in library.items()}


def test_names_find_their_concepts_in_either_number():
    vocabulary = Vocabulary(built_in_lexicon(), (), (Concept("Quokkas"),), (), None)
    expected = {
        "Puppies": "dog", '"dogs"': "dog", "shows:people": "person", "knives": "knife",
        "cities": "city", "buses": "bus", "quokka": "Quokkas", "said:dog": None, "buss": None,
    }  # fmt: skip
    assert {name: getattr(vocabulary.find(name), "name", None) for name in expected} == expected
    assert vocabulary.find("glass") != vocabulary.find("glasses")


@pytest.mark.parametrize("name", ["crimson", "Reds", '"red"'])
def test_a_label_under_another_name_is_one_of_the_concept(library, name):
    assert library.judge("day/red.png", name, False).concepts == ("red",)
    assert library.teach(name, ["night/yellow.png"]).new_concepts == ()
    assert labelled(library, "red") == {"night/yellow.png": True, "day/red.png": False}
    assert library.search(name) == library.search("red")
    library.judge("day/red.png", "red", True)
    assert (library.info().labels, library.label_table()["label"].to_list()) == (2, [1, 1])


def test_names_are_resolved_again_in_another_lexicon(library, tmp_path):
    library.teach("navy", ["day/green.png"])
    library.judge("day/red.png", "blue", True)
    (tmp_path / "other.txt").write_text("azure | blue, navy\nred\n")
    library.index([], lexicon=tmp_path / "other.txt")
    assert (taught(library), len(labelled(library, "azure"))) == ([], 2)
    assert "azure" in tags(library)["day/green.png"]
    library.index([], lexicon=tmp_path / "lexicon.txt")
    assert (taught(library), labelled(library, "blue")) == (["navy"], {"day/red.png": True})


@pytest.mark.parametrize(
    "query",
    ["deep blue", '"deep blue"', "blue OR green", "blue without red", "shows:(blue OR green)"],
)
def test_a_correction_corrects_its_search_and_tags_nothing(library, query):
    before, tagged = library.search(query), tags(library)
    library.judge("night/blue.png", query, False)
    library.judge("night/yellow.png", query, True)
    after = ids(library.search(query))
    assert ("night/blue.png" in ids(before), "night/blue.png" in after) == (True, False)
    assert "night/yellow.png" in after
    assert (taught(library), tags(library)) == ([], tagged)
    library.judge_all([(id, None, None) for id in labelled(library, query)], query, None)
    assert library.search(query) == before


def test_a_backup_keeps_corrections_apart_from_concepts(library, tmp_path):
    library.judge("day/red.png", "Sunset Glow", True)
    library.teach("Rex", ["night/blue.png"])
    library.label_table().write_csv(tmp_path / "labels.csv")
    other = Library(tmp_path / "other")
    other.index(tmp_path / "media", lexicon=tmp_path / "lexicon.txt", model=ColourDetector())
    assert other.label(tmp_path / "labels.csv").new_concepts == ("Rex",)
    assert other.label_table().equals(library.label_table())


def test_a_name_with_an_operator_is_one_concept(library):
    library.teach("DO NOT ENTER", ["day/red.png"])
    assert library.concept_named("DO NOT ENTER") == "DO NOT ENTER"
    assert library.search("DO NOT ENTER")[0].label is True


def test_taught_concepts_are_renamed_merged_and_deleted_and_that_is_undone(library):
    library.judge("day/green.png", "blue", True)
    library.teach("Rex", ["night/blue.png", "day/red.png"])
    library.judge("day/green.png", "rex", False)
    library.judge("day/red.png", "blue", False)
    rex, blue = labelled(library, "Rex"), labelled(library, "blue")
    library.rename_concept("rex", "REX")
    library.rename_concept("rex", "Fido")
    assert (taught(library), labelled(library, "Fido"), labelled(library, "Rex")) == (
        ["Fido"], rex, {}
    )  # fmt: skip
    library.merge_concept("Fido", "blues")
    merged = {"night/blue.png": True, "day/green.png": True, "day/red.png": False}
    assert (taught(library), labelled(library, "blue")) == ([], merged)
    assert library.undo().source == 'merging "Fido" into "blue"'
    library.delete_concept("Fido")
    assert (taught(library), library.info().labels) == ([], 2)
    for _ in range(3):
        library.undo()
    assert (taught(library), labelled(library, "Rex"), labelled(library, "blue")) == (
        ["Rex"], rex, blue
    )  # fmt: skip
    with pytest.raises(CotagError, match='already names the concept "red"'):
        library.rename_concept("Rex", "crimson")
    with pytest.raises(CotagError, match="in the lexicon"):
        library.delete_concept("red")


def test_a_no_to_a_joined_hit_covers_its_parts(library):
    with library._store.writing() as db:
        db.execute("UPDATE items SET shot = 0 WHERE shot IS NOT NULL")
        library._store.bump("removals")
    query = "red OR blue"
    (hit,) = (hit for hit in library.search(query) if hit.end)
    for times in [(), (hit.start, hit.end)]:
        assert library.judge(hit.id, query, False, *times).no == 2
        assert not any(hit.end for hit in library.search(query))
        library.judge(hit.id, query, None)
        assert hit in library.search(query)


@pytest.mark.parametrize("read_only", [False, True])
def test_twins_that_the_first_release_made_are_one_concept(tmp_path, monkeypatch, read_only):
    folder = stored_library(tmp_path / "library")
    with closing(sqlite3.connect(folder / "library.db")) as db, db:
        for batch, source, name, value in [
            (20, "correction", "Yellows", 0),
            (21, "labels.csv", "my favourites", 1),
            (22, "correction", "Warm Light", 1),
        ]:
            db.execute("INSERT INTO batches VALUES (?, ?, '')", (batch, source))
            db.execute("INSERT INTO taught VALUES (lower(?), ?, ?)", (name, name, batch))
            db.execute("INSERT INTO revisions VALUES ('labels:' || lower(?), 1)", (name,))
            db.execute(
                "INSERT INTO labels SELECT lower(?), fingerprint, NULL, NULL, ?, ? FROM files"
                " WHERE id = 'trip/b.png'",
                (name, value, batch),
            )
    if read_only:
        monkeypatch.setattr(os, "access", lambda *_: False)
        (folder / "create.lock").mkdir()
    with Library(folder) as library:
        assert {"Yellows", "my favourites", "Warm Light"}.isdisjoint(taught(library))
        assert labelled(library, "yellow") == {"trip/c.mp4#2": True, "trip/b.png": False}
        assert labelled(library, "my favourite") == {"a.jpg": True, "trip/b.png": True}
        assert library.search("warm light")[0].label is True
        assert ("Warm Light", 1) in library.label_table().select("concept", "label").rows()


def test_a_table_that_names_a_concept_twice_gives_one_label(library):
    table = pl.DataFrame({"id": ["day/red.png", "clip.mp4#1"], "concept": ["red", "crimson, blue"]})
    report = library.label(table)
    assert (report.yes, report.no, report.concepts) == (3, 1, ("red", "blue"))


def test_noes_alone_teach_no_concept(library):
    report = library.label(pl.DataFrame({"id": ["day/red.png"], "warm light": [0]}))
    assert (report.no, taught(library)) == (1, [])


def test_an_edited_export_gives_only_what_was_added_to_it(library, tmp_path):
    table = tmp_path / "edited.csv"
    rows = "day/red.png,/x,,,0.9,blue{}\nclip.mp4#1,/x,0,2,0.8,red{}\n"
    table.write_text("id,path,start,end,score,tags\n" + rows.format("", ""))
    with pytest.raises(CotagError, match='new column named "concept"'):
        library.label(table)
    for column, cell in [("concept", "green"), ("green", "Y")]:
        table.write_text(f"id,path,start,end,score,tags,{column}\n" + rows.format(f",{cell}", ","))
        library.label(table)
        assert library.label_table()[:, :3].rows() == [("day/red.png", "green", 1)]


def test_all_of_it_from_the_command_line(library):
    def run(*words):
        arguments = [*words, "--library", library.folder]
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    run("label", "--teach", "Rex", "--example", "night/blue.png")
    run("concept", "judge", "rex", "day/red.png", "no")
    run("concept", "rename", "Rex", "Fido")
    shown = json.loads(run("concept", "show", "Fido", "--json"))
    assert {one["id"]: one["label"] for one in shown} == labelled(library, "Fido") != {}
    assert "1 yes and 1 no" in run("concept", "merge", "Fido", "blue")
    assert 'merging "Fido" into "blue"' in run("label", "--undo")
    assert "Fido  (Taught)" in run("concept", "show")
    run("concept", "delete", "Fido")
    assert taught(library) == []
