"""Judging, teaching, undoing and collecting, through `Library`."""

import polars as pl
import pytest
from scipy.special import logit

from cotag import CotagError, Library
from cotag.context.embedded import presence
from tests.library.fakes import ColourDetector, write_photo
from tests.library.painted import ids


def judged(library, concept):
    hits = library.search(concept, all=True, top=None)
    return {hit.id: hit.label for hit in hits if hit.label is not None}


def recut(library, *bounds):
    """Give the video's three items other times, as another shot detector might."""
    with library._store.writing() as db:
        for number in range(3):
            times = *bounds[number : number + 2], f"clip.mp4#{number + 1}"
            db.execute("UPDATE items SET start = ?, end = ? WHERE id = ?", times)
        library._store.bump("removals")


def test_a_judged_item_shows_as_judged_and_its_like_follows(library):
    before = library.explain("clip.mp4#1", "red").score
    library.judge("day/red.png", "RED", False)
    library.judge("night/yellow.png", "red", True)
    hits = library.search("red")
    assert (hits[0].id, hits[0].score, hits[0].label) == ("night/yellow.png", 1, True)
    assert "day/red.png" not in ids(hits)
    assert "red" not in [tag.concept for tag in library.item("day/red.png").tags]
    after = library.explain("clip.mp4#1", "red")
    assert after.score < before
    assert after.learned < 0


@pytest.mark.parametrize("burden", [0.99, 1.01])
def test_a_no_neither_empties_the_page_nor_fills_it(library, monkeypatch, burden):
    best = library.search("red", top=presence.WITNESSES)
    evidence = sum(logit(hit.score) - presence.DOUBT for hit in best)
    monkeypatch.setattr(presence, "FULL_BURDEN_ITEMS", 1)
    monkeypatch.setattr(presence, "EVIDENCE_NEEDED", burden * evidence)
    library.judge(best[0].id, "red", False)
    assert bool(library.search("red")) == (burden < 1)


def test_a_correction_changes_its_own_concept_only(library):
    (before,) = library.score_tables()
    library.judge("day/red.png", "red", False)
    (after,) = library.score_tables()
    assert (before.values != after.values).any(axis=0).tolist() == [True] + [False] * 7


def test_the_latest_label_wins_and_batches_are_undone(library):
    before = library.search("red")
    first = library.judge("day/red.png", "red", True)
    library.judge("day/red.png", "red", False)
    library.judge("day/red.png", "red", None)
    for expected in ({}, {"day/red.png": False}, {"day/red.png": True}):
        assert judged(library, "red") == expected
        undone = library.undo()
    assert undone == first
    assert library.search("red") == before
    with pytest.raises(CotagError, match="nothing to undo"):
        library.undo()


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("id,red,blue\nday/red.png,1,\nclip.mp4#2,0,1\ngone.png,1,1\n", (2, 1)),
        ("ID;Concept;Label\nday/red.png;Red;yes\nclip.mp4#2;red;no\ngone.png;red;1\n", (1, 1)),
        ("id,concept\nday/red.png,red\nclip.mp4#2,blue\ngone.png,red\n", (2, 2)),
    ],
)
def test_each_form_of_table_is_taken_and_counted(library, tmp_path, text, counts):
    (tmp_path / "labels.csv").write_text(text)
    report = library.label(tmp_path / "labels.csv")
    assert (report.yes, report.no) == counts
    assert (report.unknown_ids, report.new_concepts) == (("gone.png",), ())
    assert judged(library, "red") == {"day/red.png": True, "clip.mp4#2": False}


def test_labels_that_match_nothing_change_nothing(library):
    with pytest.raises(CotagError, match=r"no id in labels .*ids are like"):
        library.label(pl.DataFrame({"id": ["red"], "red": [1]}))
    with pytest.raises(CotagError, match="too long"):
        library.label(pl.DataFrame({"id": ["day/red.png"], "red": [1], "x" * 300: [1]}))
    assert library.info().labels == 0


def test_concepts_are_taught_by_name_or_by_example(library):
    assert library.teach("Deep blue").new_concepts == ("Deep blue",)
    assert "night/blue.png" in ids(library.search("deep_blue"))
    taught = library.teach("Rex", ["night/blue.png"])
    assert ids(library.search("rex", top=2)) == ["night/blue.png", "clip.mp4#2"]
    library.judge("day/red.png", "rex", False)
    again = library.teach("rex", ["clip.mp4#2"])
    assert library.undo(taught.batch).new_concepts == ()
    assert library.undo(again.batch).new_concepts == ("Rex",)
    assert [concept.name for concept in library.concepts()][8:] == ["Deep blue"]


def test_labels_outlive_removal_another_lexicon_and_another_model(library, tmp_path):
    library.judge("clip.mp4#2", "red", True)
    library.remove(tmp_path / "media")
    (tmp_path / "other.txt").write_text("blue\n")
    (tmp_path / "media" / "clip.mp4").rename(tmp_path / "media" / "moved.mp4")
    library.index(tmp_path / "media", lexicon=tmp_path / "other.txt", model=ColourDetector())
    library.index([], lexicon=tmp_path / "lexicon.txt", model=ColourDetector(3))
    assert judged(library, "red") == {"moved.mp4#2": True}


def test_labels_follow_time_when_shots_are_cut_otherwise(library):
    library.judge("clip.mp4#2", "yellow", True)
    library.judge("clip.mp4#2", "green", False)
    recut(library, 0, 2.2, 3, 6)
    assert judged(library, "yellow") == {"clip.mp4#2": True, "clip.mp4#3": True}
    assert judged(library, "green") == {"clip.mp4#2": False}


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_labels_are_exported_and_imported_whole(library, tmp_path, suffix):
    from cotag.exports import export

    library.judge("clip.mp4#2", "red", False)
    library.teach("=Rex", ["night/blue.png", "day/red.png"])
    library.remove(tmp_path / "media" / "day")
    export(library, "labels", tmp_path / f"labels{suffix}")
    other = Library(tmp_path / "other")
    assert other.label(tmp_path / f"labels{suffix}").yes == 2
    other.index(tmp_path / "media", lexicon=tmp_path / "lexicon.txt", model=ColourDetector())
    assert judged(other, "=rex") == {"night/blue.png": True, "day/red.png": True}
    assert judged(other, "red") == {"clip.mp4#2": False}


def test_a_copy_is_labelled_by_its_own_name(library, tmp_path):
    library.index([write_photo(tmp_path / "media" / "copy.png", "red", 0).parent])
    assert library.label(pl.DataFrame({"id": ["copy.png"], "blue": [1]})).yes == 1
    assert judged(library, "blue") == {"day/red.png": True}


def test_review_offers_doubtful_unjudged_items(library):
    hits = library.search("red", all=True)
    doubtful = min(hits, key=lambda hit: abs(hit.score - 0.5))
    assert ids(hit for _, hit in library.review("red", top=1)) == [doubtful.id]
    concept, hit = library.review()[0]
    library.judge(hit.id, concept, True)
    assert (concept, hit.id) not in [(name, offered.id) for name, offered in library.review()]


def test_labels_hold_for_a_concept_that_left_the_lexicon(library, tmp_path):
    library.judge("day/red.png", "red", False)
    (tmp_path / "other.txt").write_text("blue\n")
    library.index([], lexicon=tmp_path / "other.txt")
    assert judged(library, "Red") == {"day/red.png": False}
    assert "day/red.png" not in ids(library.search("red"))
    library.undo()
    assert "day/red.png" in ids(library.search("red"))


def test_an_export_comes_back_through_pandas_and_counts_what_waits(library, tmp_path):
    pandas = pytest.importorskip("pandas")
    library.teach("Rex", ["day/red.png", "clip.mp4#1"])
    library.label_table().write_csv(tmp_path / "labels.csv")
    library.remove(tmp_path / "media" / "day")
    report = library.label(pandas.read_csv(tmp_path / "labels.csv"))
    assert (report.yes, report.waiting) == (2, 1)


def test_a_fingerprint_that_a_spreadsheet_spoiled_is_refused(library):
    library.judge("day/red.png", "red", True)
    with pytest.raises(CotagError, match=r"row 1: .* is no fingerprint"):
        library.label(library.label_table().with_columns(fingerprint=pl.lit("1.23E+31")))


def test_a_column_that_judges_no_item_is_no_new_concept(library, tmp_path):
    (tmp_path / "labels.csv").write_text("id,red,notes,Rex\nday/red.png,1,,\ngone.png,,,1\n")
    assert library.label(tmp_path / "labels.csv").new_concepts == ()


def test_names_that_are_not_utf_8(library, tmp_path):
    library.index(write_photo(tmp_path / "caf\udce9.png", "white"), model=ColourDetector())
    library.teach("Rex", "caf\udce9.png")
    assert judged(library, "Rex") == {"caf\\xe9.png": True}
    (tmp_path / "caf\udce9.csv").write_text("id,red\nday/red.png,1\n")
    assert library.label(tmp_path / "caf\udce9.csv").yes == 1
    with pytest.raises(CotagError, match="not UTF-8"):
        library.teach("caf\udce9")


def test_what_is_no_label_or_batch_is_refused(library):
    with pytest.raises(CotagError, match="True, False or None"):
        library.judge("day/red.png", "red", "no")
    with pytest.raises(CotagError, match="no batch"):
        library.undo(10**30)
