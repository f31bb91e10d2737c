import pytest

from cotag import register_model
from cotag.errors import CotagError
from cotag.library.indexing import reembedding
from tests.library.fakes import ColourDetector, write_photo
from tests.library.indexed import add_label, colours, contents, index, labelled, query

pytestmark = pytest.mark.usefixtures("decoded")


def dimensions(store):
    stored = query(store, "SELECT DISTINCT length(vector) / 2 FROM embeddings")
    assert stored == [(store.setting("model")["dimensions"],)]
    return stored[0][0]


def test_another_model_replaces_only_the_embeddings(store, media):
    index(store, media)
    add_label(store, "trip/c.mp4#2")
    before, shown, epoch = contents(store), colours(store), store.setting("epoch")
    index(store, media / "a.jpg", model=ColourDetector(3))
    changed = {table for table, rows in contents(store).items() if rows != before[table]}
    assert changed == {"embeddings", "model"}
    assert (dimensions(store), colours(store), labelled(store)) == (11, shown, ["trip/c.mp4#2"])
    assert store.setting("epoch") != epoch


def test_the_library_keeps_its_model(store, media):
    index(store, media, model="colours-2")
    write_photo(media / "new.jpg", "cyan")
    assert index(store, media, model=None).indexed == 1
    assert dimensions(store) == 10


@pytest.mark.parametrize(("padding", "decodings"), [(3, 0), (5, 3)])
def test_an_interrupted_change_leaves_the_old_model_and_resumes_only_for_the_same(
    store, media, monkeypatch, decoded, padding, decodings
):
    index(store, media)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(reembedding, "_swap", lambda *_: 1 / 0)
        index(store, media, model=ColourDetector(3))
    assert dimensions(store) == 8
    decoded.clear()
    index(store, media, model=ColourDetector(padding))
    assert (dimensions(store), len(decoded)) == (8 + padding, decodings)


def test_offline_files_get_by_on_their_thumbnails_until_they_return(store, media, decoded):
    index(store, media)
    shown = colours(store)
    away = (media / "trip").rename(media.parent / "away")
    assert index(store, media, model=ColourDetector(3)).provisional == 2
    assert (dimensions(store), colours(store)) == (11, shown)
    away.rename(media / "trip")
    decoded.clear()
    for _ in range(2):
        index(store, media, model=ColourDetector(3))
    assert sorted(decoded) == ["trip/b.png", "trip/c.mp4"]
    assert (dimensions(store), colours(store)) == (11, shown)


def test_a_model_that_has_changed_under_its_name_is_not_adopted_unasked(store, media):
    index(store, media / "trip")
    changed = register_model("colours-0", lambda device: ColourDetector(3))
    with changed, pytest.raises(CotagError, match="name it with --model"):
        index(store, media, model=None)
    assert dimensions(store) == 8
