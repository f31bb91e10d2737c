"""Searching, tags and derived data, through `Library`."""

import shutil
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cotag import CotagError, Filters, Library, register_model
from cotag.library.scoring import order, prompts, sample
from cotag.library.store.derived import AppendOnlyArray
from tests.library.fakes import ColourDetector, write_photo
from tests.library.painted import ids, painted_library

RED = {"day/red.png", "clip.mp4#1", "day/red-green.png", "night/red-blue.png"}


@pytest.fixture
def library(tmp_path):
    with painted_library(tmp_path) as made:
        yield made


def all_scores(library):
    return np.vstack([table.values for table in library.score_tables()])


def execute(library, *statements):
    with library._store.writing() as db:
        for statement in statements:
            db.execute(statement)
        library._store.bump("removals")


def test_a_concept_its_synonym_and_free_text_find_the_same(library):
    hits = library.search("red")
    assert set(ids(hits)) == RED
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert library.search("Crimson") == library.search("reds") == hits
    assert set(ids(library.search("something red"))) == RED
    assert [(hit.start, hit.end) for hit in library.search("cyan")] == [(4, 6)]


def test_what_is_not_there_gives_no_hits_unless_all_are_asked_for(library):
    assert library.search("purple") == library.search("a purple thing") == []
    assert len(library.search("purple", all=True)) == 9


def test_operators(library):
    assert ids(library.search("red AND green")) == ["day/red-green.png"]
    assert set(ids(library.search("red NOT green"))) == RED - {"day/red-green.png"}
    assert set(ids(library.search("yellow OR cyan OR purple"))) == {
        "night/yellow.png",
        "clip.mp4#3",
    }
    assert len(library.search("NOT red")) == 9 - len(RED)


def test_filters(library, tmp_path):
    def found(**filters):
        return set(ids(library.search("red", filters=Filters(**filters))))

    execute(library, "UPDATE files SET recorded = '2001-02-03T23:59:00' WHERE id = 'day/red.png'")
    assert found(folder=tmp_path / "media" / "night") == {"night/red-blue.png"}
    assert found(folder=tmp_path / "media" / "nigh") == found(min_duration=3) == set()
    assert found(kind="video") == found(max_duration=2) == {"clip.mp4#1"}
    assert found(since=date(2001, 2, 3), until=date(2001, 2, 3)) == {"day/red.png"}
    assert found(since=date(2001, 2, 4)) == set()
    assert len(library.search(filters=Filters(per_file=1))) == 7


def test_pages_follow_one_another(library):
    whole = library.search("red", all=True, top=None)
    assert [library.search("red", all=True, top=2, offset=at) for at in (0, 2)] == [
        whole[:2],
        whole[2:4],
    ]
    with pytest.raises(CotagError, match="at least 1"):
        library.search("red", top=0)


def test_adjacent_matching_parts_of_a_shot_are_one_hit(library):
    assert len(library.search("blue OR cyan", filters=Filters(kind="video"))) == 2
    execute(library, "UPDATE items SET shot = 0 WHERE shot IS NOT NULL")
    (hit,) = library.search("blue OR cyan", filters=Filters(kind="video"))
    assert (hit.start, hit.end) == (2, 6)


def test_likeness(library, tmp_path):
    example = write_photo(tmp_path / "example.png", "green red", seed=99)
    assert ids(library.search(like=example, top=1)) == ["day/red-green.png"]
    assert set(ids(library.search(like_item="clip.mp4#2", top=2))) == {
        "clip.mp4#2",
        "night/blue.png",
    }


def test_tags_counts_strips_and_tables_agree(library):
    tagged = [(item.id, tag.concept, tag.score) for item in library.items() for tag in item.tags]
    (table,) = library.score_tables()
    for id, concept, score in tagged:
        assert table.values[table.ids.index_of(id), table.concepts.index(concept)] == score
    for summary in library.concepts():
        assert summary.tagged == sum(concept == summary.name for _, concept, _ in tagged)
    assert {id for id, concept, _ in tagged if concept == "red"} == RED
    strips = library.strips(library.item("clip.mp4#1").file.number)
    assert {name: np.argmax(scores) for name, scores in strips.items()} == {
        "red": 0,
        "blue": 1,
        "cyan": 2,
    }


def test_raw_scores_are_the_detectors(library):
    (table,) = library.score_tables(raw=True, ids=["day/red.png"])
    np.testing.assert_allclose(table.values[0, :2], 1 / (1 + np.exp([-5, 5])), atol=1e-4)


def test_a_rival_is_named_as_lowering_a_score(library):
    reasons = library.explain("day/red-green.png", "red")
    assert dict(reasons.influences)["green"] < 0
    assert reasons.score == pytest.approx(library.search("red AND red", top=4)[-1].score ** 0.5)


def test_a_graph_is_kept_until_it_is_dropped(library, tmp_path):
    for seed in range(20):
        write_photo(tmp_path / "media" / f"{seed}.png", ["grey", "white"][seed % 2], seed)
    library.index(tmp_path / "media")
    before = all_scores(library)
    (tmp_path / "graph.csv").write_text("yellow,cyan\n")
    library.index([], graph=tmp_path / "graph.csv")
    changed = np.abs(all_scores(Library(library.folder)) - before).max(axis=0) > 1e-3
    assert np.flatnonzero(changed).tolist() == [3, 5]
    library.index([], graph="none")
    np.testing.assert_allclose(all_scores(library), before, atol=1e-6)
    (tmp_path / "graph.csv").write_text("nothing,known\n")
    with pytest.raises(CotagError, match="no edge"):
        library.index([], graph=tmp_path / "graph.csv")


def test_a_concept_search_needs_neither_model_nor_media(library, tmp_path, request):
    unopenable = register_model("colours-0", lambda device: pytest.fail("the model was opened"))
    request.addfinalizer(unopenable.close)
    shutil.rmtree(tmp_path / "media")
    hits = Library(library.folder).search("red")
    assert set(ids(hits)) == RED
    assert not any(hit.file.online for hit in hits)


def test_derived_data_is_rebuilt_or_done_without(library):
    def scores(library):
        return {hit.id: hit.score for hit in library.search("red")}

    before = scores(library)
    shutil.rmtree(library.folder / "derived")
    assert scores(Library(library.folder)) == pytest.approx(before)
    shutil.rmtree(library.folder / "derived")
    (library.folder / "derived").write_text("in the way, as on a disk that cannot be written")
    assert scores(Library(library.folder)) == pytest.approx(before)


def test_a_restored_database_does_not_meet_newer_derived_data(library, tmp_path):
    library.close()
    shutil.copy(library.folder / "library.db", tmp_path / "backup.db")
    library.index(write_photo(tmp_path / "a.png", "white"))
    library.close()
    shutil.copy(tmp_path / "backup.db", library.folder / "library.db")
    restored = Library(library.folder)
    restored.index(write_photo(tmp_path / "b.png", "purple"))
    assert (ids(restored.search("purple")), restored.search("white")) == (["b.png"], [])


def test_other_readers_see_additions_and_removals(library, tmp_path):
    reader = Library(library.folder)
    assert reader.search("purple") == []
    library.index(write_photo(tmp_path / "new.png", "purple"))
    assert ids(reader.search("purple")) == ["new.png"]
    library.remove(tmp_path / "media" / "day")
    assert set(ids(reader.search("red"))) == {"clip.mp4#1", "night/red-blue.png"}
    library.remove(tmp_path)
    assert reader.search("red") == reader.concept_graph() == list(reader.items()) == []


def test_scores_do_not_depend_on_how_items_arrived(tmp_path, monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_ITEMS", 8)
    photos = [write_photo(tmp_path / f"{n:02}.png", "red " * n + "blue", n) for n in range(14)]
    at_once, stepwise = Library(tmp_path / "a"), Library(tmp_path / "b")
    at_once.index(photos, model=ColourDetector())
    for first in range(0, 14, 5):
        stepwise.index(photos[first : first + 5], model=ColourDetector())
    np.testing.assert_allclose(all_scores(at_once), all_scores(stepwise), atol=1e-6)


def test_a_large_library_learns_again_only_as_it_grows():
    samples = {sample.sample_rows(np.arange(n)).tobytes() for n in range(100_000, 200_000, 1000)}
    assert len(samples) == 5


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 3)), min_size=1), st.integers(1, 3))
def test_the_cap_per_file_matches_a_loop(pairs, cap):
    scores, files = np.array(pairs).T
    kept = []
    for at in sorted(range(len(pairs)), key=lambda at: -scores[at]):
        if sum(files[other] == files[at] for other in kept) < cap:
            kept.append(at)
    assert order.best_capped(scores, files, cap, 2)[:2].tolist() == kept[:2]


def test_an_array_mends_a_torn_row_and_leaves_no_hole(tmp_path):
    shelf = AppendOnlyArray(tmp_path / "slot" / "basis", np.dtype("<f4"))

    def make(rows):
        return np.arange(rows.start, rows.stop, dtype="<f4")

    shelf.rows(3, make)
    with (tmp_path / "slot" / "basis").open("ab") as file:
        file.write(b"\xff\xff")
    assert not shelf.put(9, make(slice(9, 12)))
    assert shelf.rows(6, make).tolist() == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize("slot", ["items", "vectors"])
def test_damaged_derived_data_is_made_again(library, slot):
    (path,) = (library.folder / "derived" / slot).iterdir()
    path.write_bytes(bytes(path.stat().st_size))
    assert set(ids(Library(library.folder).search("bright red"))) == RED


def test_a_library_in_a_read_only_folder_is_searched_and_left_alone(library, monkeypatch):
    library.close()
    monkeypatch.setattr("os.access", lambda *_: False)
    reader = Library(library.folder)
    assert set(ids(reader.search("red"))) == RED
    assert not list(library.folder.glob("library.db-*"))
    with pytest.raises(CotagError, match="readonly"):
        reader.judge("day/red.png", "red", False)


def test_a_relative_folder_follows_the_current_one(library, tmp_path, monkeypatch):
    for folder, expected in (("day", "day/red.png"), ("night", "night/red-blue.png")):
        monkeypatch.chdir(tmp_path / "media" / folder)
        assert ids(library.search("red", top=1, filters=Filters(Path()))) == [expected]


def test_a_borrowed_concept_does_not_explain_itself(library):
    assert "zebra" not in dict(library.explain("day/red.png", "zebra").influences)


def test_embedding_the_lexicon_shows_progress(tmp_path):
    steps = []
    Library().index(
        write_photo(tmp_path / "a.png", "red"),
        model=ColourDetector(),
        progress=lambda *step: steps.append(step),
    )
    shares = [done / total for stage, done, total in steps if stage == prompts.READING]
    assert (shares[0], shares[-1], shares) == (0, 1, sorted(shares))
    assert len(shares) > 10


def test_new_words_are_present_where_the_detector_itself_is_sure(library, monkeypatch):
    monkeypatch.setattr("cotag.context.embedded.presence.EVIDENCE_NEEDED", 1e6)
    library.close()  # Forget what was judged before.
    library.teach("deep red")
    assert set(ids(library.search("bright red"))) == set(ids(library.search("deep red"))) == RED
    assert library.search("bright purple") == library.search("red") == []
