"""A library of the bundled photos, tagged by the default model and the shipped tagger."""

import shutil

import numpy as np
import pytest
from scipy.special import expit, logit

from cotag import Library
from cotag.context.tagger.model import Tagger
from cotag.detectors import Concept, open_zero_shot
from cotag.detectors.zero_shot.photos import bundled_photos
from cotag.library.scoring import fitted
from cotag.media import read_photo

PHOTOS = bundled_photos()[0].parent


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    with Library(folder) as library:
        library.index(bundled_photos())
    return folder


@pytest.fixture
def library(indexed, tmp_path):
    with Library(shutil.copytree(indexed, tmp_path / "library")) as opened:
        yield opened


def tags(library, id, **options):
    return {tag.concept: tag.score for tag in library.item(id, **options).tags}


def found(library, query):
    return {hit.id for hit in library.search(query, top=None)}


def table(library):
    (scores,) = library.score_tables()
    return dict(zip(scores.ids, scores.values, strict=True))


def use_lexicon(library, path, text):
    path.write_text(text)
    library.index([], lexicon=path)


def test_a_few_photos_get_their_subjects_and_little_else(library):
    assert {"cat", "animal"} <= tags(library, "cat.jpg").keys()
    assert {"coffee", "cup"} <= tags(library, "coffee.jpg").keys()
    assert "person" in tags(library, "astronaut.jpg").keys() & tags(library, "photographer.jpg")
    counts = {concept.name: concept.tagged for concept in library.concepts()}
    assert (counts["rocket"], counts["cat"], counts["giraffe"]) == (1, 1, 0)
    assert sum(counts.values()) == sum(len(item.tags) for item in library.items()) < 8 * 14


def test_scores_depend_on_the_item_alone_and_a_removal_computes_none(library, monkeypatch):
    before = table(library)["cat.jpg"]
    monkeypatch.setattr(Tagger, "known", None)
    library.remove([path for path in bundled_photos() if path.stem != "cat"])
    assert np.array_equal(table(library)["cat.jpg"], before)
    assert max(concept.tagged for concept in library.concepts()) == 1


def test_an_item_without_regions_is_tagged_from_its_embedding(library):
    with library._store.writing() as db:
        db.execute("DELETE FROM regions WHERE row % 2")
    library.close()
    shutil.rmtree(library.folder / "derived")
    for name in "cat", "coffee", "rocket":
        assert name in tags(library, f"{name}.jpg")
    assert found(library, "a cup of coffee on a saucer") == {"coffee.jpg"}


@pytest.mark.parametrize("candidates", [100, 3])
def test_free_text_finds_what_is_there_and_nothing_else(library, monkeypatch, candidates):
    monkeypatch.setattr(fitted, "CANDIDATES", candidates)
    assert found(library, "a man with a camera on a tripod") == {"photographer.jpg"}
    assert found(library, "a steam train in the snow") == found(library, "xqzvw") == set()


def test_not_leaves_out_what_is_in_doubt_too(library):
    scores = {hit.id: hit.score for hit in library.search("sky", all=True, top=None)}
    assert found(library, "NOT sky") == {id for id, score in scores.items() if logit(score) < -4}


def test_not_person_keeps_the_pictures_without_people(library):
    nobody = found(library, "NOT person")
    assert {"cat.jpg", "coffee.jpg"} <= nobody
    assert not nobody & {"photographer.jpg", "astronaut.jpg"}


def test_a_lexicon_and_a_taught_concept_score_as_free_text_does(library, tmp_path):
    def scores(query):
        return {hit.id: hit.score for hit in library.search(query, all=True, top=None)}

    free, known = scores("tabby"), scores("cat")
    library.teach("tabby")
    library.teach("Zorblat")
    assert scores("tabby") == pytest.approx(free, abs=1e-3)
    assert [concept.tagged for concept in library.concepts()][-2:] == [1, 0]
    use_lexicon(library, tmp_path / "two.txt", "tabby\nCat\n")
    assert scores("tabby") == pytest.approx(free, abs=1e-3)
    assert scores("cat") == known


def test_a_claim_is_found_but_tagged_only_by_a_label(library, tmp_path):
    use_lexicon(library, tmp_path / "claim.txt", "politician | | a photo of a tabby cat.\n")
    assert found(library, "politician") == {"cat.jpg"}
    assert tags(library, "cat.jpg") == tags(library, "cat.jpg", raw=True) == {}
    assert "only your label" in library.explain("cat.jpg", "politician").sentence
    library.judge("cat.jpg", "politician", True)
    assert tags(library, "cat.jpg") == {"politician": 1}


def test_a_label_moves_its_neighbours_and_an_undo_moves_them_back(library):
    def score(id, concept):
        return library.explain(id, concept).score

    before = score("gravel.jpg", "animal"), score("cat.jpg", "cat"), score("gravel.jpg", "car")
    library.judge("gravel.jpg", "dog", True)
    assert logit(score("gravel.jpg", "animal")) > logit(before[0]) + 2
    assert score("gravel.jpg", "car") == before[2]
    library.judge("cat.jpg", "animal", False)
    assert score("cat.jpg", "cat") < before[1]
    [hit] = library.search("cat", top=1, all=True)
    assert hit.score == pytest.approx(score("cat.jpg", "cat"), abs=1e-3)
    library.undo()
    library.undo()
    assert (score("gravel.jpg", "animal"), score("cat.jpg", "cat")) == before[:2]


def test_a_graph_adds_its_weight_times_the_neighbours_score(library, tmp_path):
    before = library.explain("cat.jpg", "rocket").score
    (tmp_path / "graph.csv").write_text("source,target,weight\ncat,rocket,0.5\n")
    library.index([], graph=tmp_path / "graph.csv")
    after = library.explain("cat.jpg", "rocket")
    assert logit(after.score) - logit(before) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("words", ["cup", "dog", "a hot drink"])
def test_the_parts_of_an_explanation_add_up(library, words):
    library.judge("cat.jpg", "cup", True)
    why = library.explain("coffee.jpg", words)
    parts = why.picture + sum(dict(why.influences).values()) + why.others + why.learned
    assert parts == pytest.approx(logit(why.score) - logit(why.raw), abs=0.01)
    assert f"“{words}”" in why.sentence
    assert (why.region is None) == ("does not seem" in why.sentence) == (words == "dog")


def test_with_context_off_scores_are_calibrated_and_tables_keep_the_logits(library):
    raw = tags(library, "cat.jpg", raw=True)
    assert raw["cat"] == pytest.approx(library.explain("cat.jpg", "cat").raw, abs=1e-4)
    assert raw.keys() != tags(library, "cat.jpg").keys()
    detector, (scores,) = open_zero_shot(), library.score_tables(raw=True, ids=["cat.jpg"])
    embedding = detector.embed([read_photo(PHOTOS / "cat.jpg", detector.side).picture])
    cosine = (embedding @ detector.directions([Concept("cat")]).T).item()
    own = scores.values[0, scores.concepts.index("cat")]
    assert own == pytest.approx(expit(detector.scale * cosine + detector.bias), rel=0.05)


@pytest.mark.parametrize("example", ["astronaut.jpg", "gravel.jpg"])
def test_one_example_tags_no_other_picture_of_a_small_library(library, example):
    library.teach("Zorblat", [example])
    assert [item.id for item in library.items() if "Zorblat" in tags(library, item.id)] == [example]
