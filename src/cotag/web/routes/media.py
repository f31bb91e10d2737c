"""Pictures and video, by item id or file number and never by path."""

from collections.abc import AsyncIterator, Generator
from contextlib import closing, suppress
from io import BytesIO
from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.concurrency import iterate_in_threadpool
from fastapi.responses import FileResponse, Response, StreamingResponse
from PIL import Image

from cotag.errors import CotagError
from cotag.library.library import Library
from cotag.library.records import Kind
from cotag.media import playback
from cotag.media.photos import read_photo
from cotag.web.inputs import Id, Number, Seconds, Served
from cotag.web.outputs import Output

PREVIEW_SIDE = 1200
PREVIEW_QUALITY = 88

router = APIRouter(tags=["Media"])


class Jpeg(Response):
    media_type = "image/jpeg"


class Playback(Output):
    direct: bool


@router.get("/thumbnail", response_class=Jpeg)
def thumbnail(library: Served, id: Id) -> Jpeg:
    """An item's keyframe, also while its disk is unplugged."""
    return Jpeg(library.thumbnail(id))


@router.get("/files/{number}/photo", response_class=Jpeg)
def photo(library: Served, number: Number) -> Jpeg:
    """A photo of any format as an upright JPEG of screen size, without its metadata."""
    picture = read_photo(_path(library, number, "photo"), PREVIEW_SIDE).picture
    jpeg = BytesIO()
    Image.fromarray(picture).save(jpeg, "JPEG", quality=PREVIEW_QUALITY)
    return Jpeg(jpeg.getvalue())


@router.get("/files/{number}/playback")
def how_to_play(library: Served, number: Number) -> Playback:
    """Whether browsers can play the video directly. If not, they need its stream."""
    return Playback(direct=playback.direct_type(_path(library, number, "video")) is not None)


@router.get("/files/{number}/video", response_class=FileResponse)
def video(library: Served, number: Number) -> FileResponse:
    """The video's own bytes. Takes a Range header."""
    return FileResponse(_path(library, number, "video"))


@router.get("/files/{number}/stream", response_class=StreamingResponse)
def stream(library: Served, number: Number, start: Seconds = 0) -> StreamingResponse:
    """The video from a time in seconds on, converted to MP4 while it is sent."""
    chunks = playback.convert(_path(library, number, "video"), start)
    # Taken before the headers leave, so that an unreadable file gets its message.
    first = next(chunks)
    return StreamingResponse(_relay(first, chunks), media_type="video/mp4")


async def _relay(first: bytes, rest: Generator[bytes, None, None]) -> AsyncIterator[bytes]:
    # Damage further on can only end the stream, since its status has been sent.
    with closing(rest), suppress(CotagError):
        yield first
        async for chunk in iterate_in_threadpool(rest):
            yield chunk


def _path(library: Library, number: int, kind: Kind) -> Path:
    file = library.file(number)
    if file.kind != kind:
        raise HTTPException(404, f"{file.id} is not a {kind}")
    if not file.path.is_file():
        raise HTTPException(404, f"{file.id} is offline; connect its disk, or run `cotag relink`")
    return file.path
