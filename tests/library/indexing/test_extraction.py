import shutil
from dataclasses import dataclass

import pytest

from cotag import Library
from cotag.errors import CotagError
from cotag.extractors.protocol import Checkpoint
from cotag.library.indexing.extraction import Stage
from cotag.library.store import items
from cotag.library.store.lock import request_stop
from cotag.library.store.settings import EPOCH
from tests.library.fakes import ColourDetector, write_photo
from tests.library.indexed import colours, index, info, query

pytestmark = pytest.mark.usefixtures("decoded")


@dataclass(frozen=True)
class Starts:
    """Gives each item's start, and fails at `fails_at`."""

    version: int = 1
    fails_at: float | None = None
    opens: int = 1
    has_model: bool = True
    name = "starts"
    kinds = ("video",)

    def processes(self, cores):
        return self.opens

    def prepare(self):
        if not self.has_model:
            raise CotagError("there is no network")

    def stamps(self, files):
        return [str(file.media.path.with_suffix(".srt").exists()) for file in files]

    def extract(self, file, report):
        for start, end, _ in file.items:
            if start == self.fails_at:
                raise ValueError("a bad packet")
            if start >= file.resume_at:
                report(Checkpoint(end / file.duration, [(self.version, start)], end))
        return ["end"]


def run(store, path, **options):
    """The report, and the evidence stored."""

    def save(store, number, evidence):
        store.set_setting("starts", store.setting("starts") + [str(each) for each in evidence])

    stage = Stage("Timing", Starts(**options), save, lambda s, _: s.set_setting("starts", []))
    return index(store, path, stages=[stage]), store.setting("starts")


WHOLE = ["(1, 0.0)", "(1, 2.0)", "end"]


def test_an_extractor_fills_in_older_files_once_and_again_for_a_new_version(store, media):
    index(store, media)
    report, evidence = run(store, media / "a.jpg")
    assert (report.extracted, evidence) == ({"starts": 1}, WHOLE)
    assert run(store, media)[0].extracted == {}
    assert run(store, media, version=2)[1] == ["(2, 0.0)", "(2, 2.0)", "end"]


def test_a_changed_stamp_replaces_the_evidence(store, media):
    run(store, media)
    (media / "trip/c.srt").touch()
    report, evidence = run(store, media)
    assert (report.extracted, evidence) == ({"starts": 1}, WHOLE)


def test_a_file_that_fails_midway_is_reported_and_resumed_at_its_checkpoint(store, media):
    report, evidence = run(store, media, fails_at=2)
    assert evidence == WHOLE[:1]
    assert [problem.cause for problem in report.problems] == ["starts: a bad packet"]
    assert info(store).problems == tuple(report.problems)
    assert run(store, media, fails_at=None)[1] == WHOLE
    assert info(store).problems == ()


def test_without_its_model_an_extractor_waits_and_the_pictures_are_indexed(store, media):
    report, _ = run(store, media, has_model=False)
    assert (report.indexed, report.waiting) == (3, {"starts": "there is no network"})
    assert run(store, media)[1] == WHOLE


def test_offline_files_wait_unless_the_extractor_opens_none(store, media):
    index(store, media)
    shutil.rmtree(media / "trip")
    assert run(store, media)[1] is None
    assert run(store, media, opens=0)[1] == WHOLE


class WithRegions(ColourDetector):
    """Its regions say how wide the picture was."""

    has_regions = True

    def embed_with_regions(self, pictures):
        return self.embed(pictures), [bytes([picture.shape[1]]) for picture in pictures]


def test_older_items_get_regions_also_when_offline_and_keep_their_embeddings(store, media):
    index(store, media)
    with store.writing() as db:
        db.execute("UPDATE extractions SET version = 1")
    before, epoch = query(store, "SELECT * FROM embeddings"), EPOCH.get(store)
    away = (media / "trip").rename(media.parent / "away")
    index(store, media, model=WithRegions())
    assert len(items.regions(store, range(9))) == 4
    assert query(store, "SELECT * FROM embeddings") == before
    assert (items.provisional_files(store), EPOCH.get(store) != epoch) == ([2, 3], True)
    away.rename(media / "trip")
    index(store, media, model=WithRegions())
    assert items.provisional_files(store) == []


def test_a_run_stops_when_asked_and_the_next_finishes(store, media):
    assert not request_stop(store)
    report = index(store, media, progress=lambda *_: request_stop(store))
    assert (report.stopped, colours(store)) == (True, {})
    assert index(store, media).indexed == 3


def test_the_indexed_folders_are_scanned_again_and_follow_relink_and_remove(store, media):
    with Library(store.folder) as library:
        library.index(media, model=ColourDetector())
        new = media.rename(media.with_name("new"))
        library.relink(media, new)
        write_photo(new / "later.png", "cyan")
        assert library.index(model=ColourDetector()).indexed == 1
        assert [folder.path for folder in library.folders()] == [new]
        library.remove(new)
        assert library.folders() == []
