"""Words are put into the painted library, whose video is red, blue and cyan for 2 s each."""

import json

import pytest

from cotag import CotagError, Filters, Library
from cotag.exports import export
from cotag.extractors.passages import Passage, Word
from tests.library.fakes import ColourDetector, write_photo
from tests.library.painted import painted_library
from tests.library.worded import add, said
from tests.media.recordings import tone, write_sound

SLOW = ("text", "speech")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("words")
    library = painted_library(folder)
    library.index(write_sound(folder / "media/radio.wav", tone(300, 30)))
    add(
        library,
        "clip.mp4#1",
        said("The river is green.", 0.2, 1.5),
        said("Floods reached Zürich.", 1.6, 3.0),
        said("Then the river fell.", 4.5, 5.8),
    )
    add(
        library,
        "clip.mp4#1",
        Passage("text", "KNEWS", 0, 3),
        Passage("text", "KNEWS", 3, 6),
        Passage("text", "Maria Lopez\nHarbour master", 2, 4.4, variants="Maria Lopes"),
        extractor="text",
    )
    add(library, "clip.mp4#1", Passage("name", "media/StormReport2019.mp4"), extractor="names")
    add(library, "radio.wav", said("A river again.", 3, 5), said("明天东京有洪水。", 20, 22))
    add(library, "night/blue.png", Passage("place", "São Paulo"), Passage("keyword", "green"))
    return library


def found(library, query, **options):
    return [(hit.id, hit.start, hit.end) for hit in library.search(query, **options)]


GREEN, FLOODS, FELL = ("clip.mp4#1", 0.2, 1.5), ("clip.mp4#2", 1.6, 3.0), ("clip.mp4#3", 4.5, 5.8)
RADIO = ("radio.wav", 3, 5)


@pytest.mark.parametrize(
    ("query", "hits"),
    [
        ("said:river", [GREEN, FELL, RADIO]),
        ("said:ZURICH flood", [FLOODS]),
        ('said:"zurich floods"', []),
        ('said:"is green floods"', [("clip.mp4#1", 0.2, 3.0)]),
        ('said:"green floods reached zurich then"', [("clip.mp4#2", 0.2, 5.8)]),
        ("said:东京", [("radio.wav", 20, 22)]),
        ("said:京东", []),
        ("said:knews", []),
        ("said:river AND shows:red", [GREEN]),
        ("said:river NOT shows:red", [RADIO, FELL]),
        ("said:river NOT said:fell", [GREEN, RADIO]),
        ("said:river AND name:storm", [GREEN, FELL]),
        ("said:green AND said:fell", []),
        ("said:(fell OR zurich)", [FLOODS, FELL]),
        ("said:flood AND text:maria", [FLOODS]),
        ("said:river AND text:maria", []),
        ("text:knews", [("clip.mp4#1", 0, 6)]),
        ("text:knews NOT shows:blue", [("clip.mp4#1", 0, 2), ("clip.mp4#3", 4, 6)]),
        ('text:"lopez harbour"', [("clip.mp4#2", 2, 4)]),
        ("text:lopes", [("clip.mp4#2", 2, 4)]),
        ("name:report", [("clip.mp4#1", 0, 6)]),
        ("name:stormreport2019", [("clip.mp4#1", 0, 6)]),
        ("name:2019 AND shows:blue", [("clip.mp4#2", 2, 4)]),
        ("name:storm NOT said:fell", [("clip.mp4#1", 0, 4)]),
        ("shows:cyan NOT said:river", []),
        ("place:sao paulo", [("night/blue.png", None, None)]),
        ('said:"*" OR said:NEAR OR said:_river', [GREEN, FELL, RADIO]),
    ],
)
def test_sources_combine_over_time(library, query, hits):
    assert found(library, query) == hits


def test_pictures_of_a_concept_come_before_its_mentions(library):
    pictures, hits = found(library, "shows:green"), library.search("green")
    assert found(library, "green")[: len(pictures)] == pictures
    reasons = [[(match.source, match.snippet) for match in hit.matched] for hit in hits]
    assert reasons[0] == [("shows", "green")]
    assert sorted(reasons[len(pictures) :]) == [
        [("keyword", "green")],
        [("said", "The river is green.")],
    ]


@pytest.mark.parametrize("query", ["Zurich", "the interview where she talks about the flood"])
def test_a_mention_leads_where_nothing_visible_is_named(library, query):
    assert found(library, query)[0] == FLOODS


def test_a_hit_says_all_that_matched(library):
    (hit,) = library.search('said:"green floods" AND name:storm AND shows:red')
    assert [(match.source, match.snippet) for match in hit.matched] == [
        ("said", "The river is green. Floods reached Zürich."),
        ("name", "media/StormReport2019.mp4"),
        ("shows", "red"),
    ]


def test_filters_and_pages_apply_to_sentences(library):
    assert found(library, "said:river", filters=Filters(kind="sound")) == [RADIO]
    assert found(library, "said:river", filters=Filters(per_file=1)) == [GREEN, RADIO]
    assert found(library, "said:river", filters=Filters(min_duration=1.5)) == [RADIO]
    assert found(library, "said:river", top=1, offset=1) == [FELL]
    assert set(found(library, "said:river", like_item="day/red.png")) == {GREEN, FELL}


def test_a_sound_has_no_tags_or_scores_but_is_listed_and_collected(library):
    assert library.item("radio.wav").tags == ()
    assert ("radio.wav", 0, 30) in found(library, "", top=None)
    for query in "NOT red", "red":
        assert "radio.wav" not in [hit.id for hit in library.search(query, all=True, top=None)]
    assert all("radio.wav" not in table.ids for table in library.score_tables())
    assert library.strips(library.item("radio.wav").file.number, ["red"]) == {}
    with pytest.raises(CotagError, match="only sound"):
        library.explain("radio.wav", "red")
    library.collect("quotes", *RADIO)
    assert [(hit.id, hit.start, hit.end) for hit in library.collected("quotes")] == [RADIO]


@pytest.mark.parametrize("query", ["river", "said:river", "red"])
def test_a_no_takes_a_sound_out_of_that_search_alone(tmp_path, query):
    library = painted_library(tmp_path)
    library.index(write_sound(tmp_path / "media/radio.wav", tone(300, 6)))
    add(library, "radio.wav", said("A red river again.", 3, 5))
    assert RADIO in found(library, query)
    library.judge("radio.wav", query, False)
    assert RADIO not in found(library, query)
    assert found(library, "said:again") == [RADIO]


def test_the_command_shows_snippets(library, cli):
    listed = cli("search", "said:zurich", "--library", library.folder)
    assert "said: Floods reached Zürich." in listed.stdout
    (hit,) = json.loads(cli("search", "said:fell", "--library", library.folder, "--json").stdout)
    assert hit["matched"] == [{"source": "said", "snippet": "Then the river fell."}]


def test_subtitles_and_what_was_heard_are_one_hit_and_one_transcript(tmp_path):
    library = painted_library(tmp_path)
    add(library, "clip.mp4#1", said("The river rose.", 1, 3), extractor="subtitles")
    add(library, "clip.mp4#1", said("The river rows.", 1.2, 2.8), said("Really?", 4, 5))
    assert [hit[1:] for hit in found(library, "said:river")] == [(1, 3)]
    sentences = library.transcript(library.item("clip.mp4#1").file.number)
    assert [each.text for each in sentences] == ["The river rose.", "Really?"]
    assert sentences[0].words[1] == Word(" river", 1.667, 2.333)


def test_names_follow_moves_and_removals_and_yield_to_labels(tmp_path, with_words):
    library = painted_library(tmp_path)
    path = write_photo(tmp_path / "Kraków/green door.png", "white", 9)
    library.index(path.parent, skip=SLOW)
    assert found(library, "krakow")[0][0] == found(library, "green")[-1][0] == "green door.png"
    library.judge("green door.png", "green", False)
    assert "green door.png" not in [hit.id for hit in library.search("green")]
    path.rename(path.with_name("gate.png"))
    library.index(path.parent, skip=SLOW)
    assert (len(found(library, "name:gate")), found(library, "name:door")) == (1, [])
    library.remove(path.parent)
    assert library._store.select("SELECT 1 FROM full_text('gate')") == []


def test_a_run_of_all_concepts_goes_by_pictures_and_not_by_names(tmp_path, with_words):
    library = painted_library(tmp_path)
    library.index(write_photo(tmp_path / "green/door.png", "white", 9).parent, skip=SLOW)
    (run,) = export(library, "trec", tmp_path / "run.txt")
    lines = [line.split() for line in run.read_text().splitlines()]
    (score,) = [line[4] for line in lines if line[:3] == ["green", "Q0", "door.png"]]
    assert float(score) == pytest.approx(library.explain("door.png", "green").score, abs=1e-3)


def test_a_library_of_sound_alone_is_searched_and_follows_its_subtitles(tmp_path, with_words):
    path = write_sound(tmp_path / "talk.mov", tone(300, 5))
    with Library(tmp_path / "library") as library:
        for word in "river", "glacier":
            (tmp_path / "talk.srt").write_text(f"1\n00:00:01,000 --> 00:00:02,500\nA {word}.\n")
            library.index(path, model=ColourDetector(), skip=SLOW)
            assert found(library, word) == [("talk.mov", 1, 2.5)]
        assert found(library, "river") == []
        assert [item.file.kind for item in library.items()] == ["sound"]
        assert (library.info().sounds, library.review()) == (1, [])
        with pytest.raises(CotagError, match="no pictures"):
            library.explain("talk.mov", "red")
