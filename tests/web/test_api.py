import io
import itertools
import json
import os
import threading
import zipfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from cotag.exports.formats import FORMATS
from cotag.media import playback
from cotag.web.messages import for_browser
from tests.library.fakes import COLOURS, write_photo
from tests.web.serving import api_client, serving


def get(client, path, **params):
    answer = client.get(f"/api/{path}", params=params)
    assert answer.status_code == 200, answer.text
    return answer.json()


def ids(client, **search):
    return [hit["id"] for hit in get(client, "search", **search)["hits"]]


def number_of(client, id):
    return get(client, "item", id=id)["file"]["number"]


def test_search_gives_the_librarys_hits_page_by_page(client, library):
    expected = [hit.id for hit in library.search("red", top=10)]
    assert ids(client, q="red", top=4) + ids(client, q="red", top=6, offset=4) == expected
    assert get(client, "search", q="RED")["concept"] == "red"
    assert get(client, "search", q="a red thing")["concept"] is None
    assert ids(client, q="red", raw=True) == [hit.id for hit in library.search("red", raw=True)]
    assert ids(client, like="blue0.png") == [h.id for h in library.search(like_item="blue0.png")]
    assert sorted(ids(client, q="green", kind="video")) == ["clip.mp4#2", "old.mpg#1"]
    assert len(ids(client, top=1000)) == library.info().items


def test_an_item_has_tags_reasons_and_strips(client):
    assert get(client, "item", id="clip.mp4#2")["tags"][0]["concept"] == "green"
    assert get(client, "explanation", id="clip.mp4#2", concept="green")["score"] > 0.5
    path = f"files/{number_of(client, 'clip.mp4#1')}"
    assert [(i["start"], i["end"]) for i in get(client, path)["items"]] == [(0, 2), (2, 4), (4, 6)]
    assert np.argmax(get(client, f"{path}/strips", concept="blue")["blue"]) == 2


def test_a_label_changes_the_ranking_until_it_is_undone(client):
    before = ids(client, q="red")
    report = client.post("/api/labels", json={"id": before[0], "concept": "red", "value": False})
    assert before[0] not in ids(client, q="red")
    assert [c["no"] for c in get(client, "concepts") if c["name"] == "red"] == [1]
    assert client.delete(f"/api/labels/{report.json()['batch']}").status_code == 204
    assert ids(client, q="red") == before


def test_a_taught_concept_is_searched_and_reviewed(client):
    lesson = {"name": "sky", "examples": ["blue0.png", "blue1.png"]}
    assert client.post("/api/concepts", json=lesson).json()["new_concepts"] == ["sky"]
    assert set(ids(client, q="sky", top=2)) == set(lesson["examples"])
    questions = get(client, "review", concept="sky", top=3)
    assert [(q["concept"], q["hit"]["label"]) for q in questions] == [("sky", None)] * 3


def test_lists_are_kept_in_order(client):
    name = "a/b #1?"
    for id in ("clip.mp4#3", "red0.png", "clip.mp4#1"):
        assert client.post("/api/list", json={"name": name, "id": id}).status_code == 204
    client.delete("/api/list", params={"name": name, "id": "red0.png"})
    assert [hit["id"] for hit in get(client, "list", name=name)] == ["clip.mp4#3", "clip.mp4#1"]
    assert get(client, "lists") == {name: 2}
    client.delete("/api/list", params={"name": name})
    assert get(client, "lists") == {}


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_downloads(client, format):
    search = {} if format == "lists" else {"q": "red", "top": 30}
    answer = client.get("/api/export", params={"format": format, **search})
    assert answer.status_code == 200, answer.text
    assert answer.headers["Content-Disposition"].startswith("attachment")
    assert answer.content


def test_several_files_come_as_an_archive_and_a_name_stays_a_name(client):
    name = '../é"\r\nX-Added: 1'
    for id in ("clip.mp4#1", "old.mpg#1"):
        client.post("/api/list", json={"name": name, "id": id})
    answer = client.get("/api/export", params={"format": "vtt", "list": name})
    assert answer.headers["Content-Disposition"].endswith("''%C3%A9-X-Added-1-vtt.zip")
    assert sorted(zipfile.ZipFile(io.BytesIO(answer.content)).namelist()) == ["clip.vtt", "old.vtt"]


def test_a_video_is_served_in_ranges(client, media):
    path, content = f"files/{number_of(client, 'clip.mp4#1')}", (media / "clip.mp4").read_bytes()
    assert get(client, f"{path}/playback") == {"direct": True}
    answer = client.get(f"/api/{path}/video", headers={"Range": "bytes=10-19"})
    assert (answer.status_code, answer.content) == (206, content[10:20])
    assert answer.headers["Content-Range"] == f"bytes 10-19/{len(content)}"


def test_an_old_codec_is_converted_from_the_time_asked(client):
    path = f"files/{number_of(client, 'old.mpg#1')}"
    assert get(client, f"{path}/playback") == {"direct": False}
    with av.open(io.BytesIO(client.get(f"/api/{path}/stream?start=2").content)) as stream:
        first = next(stream.decode(video=0)).to_ndarray(format="rgb24")
    assert first.mean(axis=(0, 1)) == pytest.approx(COLOURS["yellow"], abs=25)


def test_a_conversion_ends_when_its_viewer_leaves_or_the_server_stops(library, monkeypatch):
    ended = threading.Event()

    def endless(path, start, duration):
        try:
            yield from itertools.repeat(bytes(2**16))
        finally:
            ended.set()

    monkeypatch.setattr(playback, "convert", endless)
    path = f"files/{library.item('old.mpg#1').file.number}/stream"
    with ExitStack() as viewers:
        with serving(library) as url:
            viewer = viewers.enter_context(api_client(url))
            request = viewer.build_request("GET", path)
            viewer.send(request, stream=True).close()
            assert ended.wait(30)
            ended.clear()
            paused = viewer.send(request, stream=True)
        assert paused.is_success
        assert ended.is_set()


def test_pictures_are_jpeg(client):
    for path in ("thumbnail?id=red0.png", f"files/{number_of(client, 'red0.png')}/photo"):
        answer = client.get(f"/api/{path}")
        assert answer.headers["Content-Type"] == "image/jpeg"
        colour = np.asarray(Image.open(io.BytesIO(answer.content))).mean(axis=(0, 1))
        assert colour == pytest.approx(COLOURS["red"], abs=15)


def test_media_is_not_served_by_path(client, media):
    photo = number_of(client, "red0.png")
    paths = [
        f"/api/thumbnail?id={media / 'red0.png'}", "/api/files/999/video", "/static/%2e%2e/app.py",
        f"/api/files/{photo}/video", f"/api/files/{media / 'clip.mp4'}/video",
    ]  # fmt: skip
    assert [client.get(path).status_code for path in paths] == [404] * len(paths)


def test_a_missing_file_keeps_its_thumbnail_and_says_what_to_do(client, library, tmp_path):
    path = write_photo(tmp_path / "card" / "gone.png", "purple")
    library.index([path.parent])
    path.unlink()
    assert client.get("/api/thumbnail?id=gone.png").status_code == 200
    answer = client.get(f"/api/files/{number_of(client, 'gone.png')}/photo")
    assert answer.status_code == 404
    assert "relink its folder" in answer.json()["detail"]
    assert sum(get(client, "info")["offline"].values()) == 1


def test_names_that_are_not_utf8_are_shown(client, library, tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    write_photo(folder / os.fsdecode(b"\xe9.png"), "purple")
    (folder / "broken.jpg").write_text("not a picture")
    library.index([folder])
    (hit,) = get(client, "search", q="purple", top=1)["hits"]
    assert hit["file"]["path"].endswith("caf�/�.png")
    assert client.get(f"/api/files/{hit['file']['number']}/photo").status_code == 200
    assert any("caf�" in problem["path"] for problem in get(client, "info")["problems"])


def test_a_picture_is_uploaded_and_searched_by(client, library, tmp_path):
    path = write_photo(tmp_path / "mine.png", "blue")
    content = path.read_bytes() + bytes(2**21)
    key = client.post("/api/pictures", content=content).json()["picture"]
    assert ids(client, picture=key) == [hit.id for hit in library.search(like=path)]
    refusal = client.post("/api/pictures?name=notes.txt", content=b"words").json()["detail"]
    assert refusal == "notes.txt: not a picture in a format that cotag reads"
    assert client.get("/api/search?picture=gone").status_code == 404


def test_messages_quote_no_flags_and_commands_name_the_library(client):
    assert "--" not in client.get("/api/export?format=edl&q=white").json()["detail"]
    message = for_browser("no hits; --all ranks everything; or run `cotag index`", Path("my films"))
    assert message == "no hits; or run `cotag index --library 'my films'`"


def test_a_misspelt_parameter_is_refused(client):
    answer = client.get("/api/search?query=red")
    assert (answer.status_code, answer.json()["detail"][:6]) == (422, "query:")


VALUES = st.one_of(
    st.text(max_size=8),
    st.integers(-(2**70), 2**70),
    st.sampled_from(
        ["red", "red0.png", "clip.mp4#1", "red AND", "NOT (", "nan", "\0", "_", 1, True]
    ),
)


@pytest.fixture
def confined(client, tmp_path):
    """A client for which a random path cannot have the whole disk indexed."""
    state = client.app.app.state
    state.access = replace(state.access, folders=(tmp_path,))
    return client


@settings(max_examples=120, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_no_input_crashes_a_route(confined, data):
    document = confined.get("/openapi.json").json()
    path = data.draw(st.sampled_from(list(document["paths"])))
    method, operation = data.draw(st.sampled_from(list(document["paths"][path].items())))
    given = {
        (parameter["in"], parameter["name"]): data.draw(VALUES)
        for parameter in operation.get("parameters", [])
        if parameter["required"] or not data.draw(st.integers(0, 2))
    }
    fields = {}
    if content := operation.get("requestBody", {}).get("content", {}).get("application/json"):
        name = content["schema"]["$ref"].split("/")[-1]
        required = document["components"]["schemas"][name]["required"]
        fields = {field: data.draw(VALUES | st.just("\ud800")) for field in required}
    numbers = {name: data.draw(st.integers(-1, 2**70)) for place, name in given if place == "path"}
    answer = confined.request(
        method,
        path.format(**numbers),
        params={name: value for (place, name), value in given.items() if place == "query"},
        content=json.dumps(fields),
        headers={"Content-Type": "application/json"},
    )
    assert answer.status_code < 300 or isinstance(answer.json()["detail"], str)
