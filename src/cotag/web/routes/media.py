"""Pictures and video, by item id or file number and never by path."""

from collections.abc import AsyncIterator, Generator
from contextlib import closing, suppress
from io import BytesIO
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body, HTTPException
from fastapi.concurrency import iterate_in_threadpool
from fastapi.responses import FileResponse, Response, StreamingResponse
from PIL import Image

from cotag.errors import CotagError
from cotag.library.library import Library
from cotag.library.records import Kind
from cotag.media import playback
from cotag.media.photos import read_photo
from cotag.web.assets import content_type
from cotag.web.inputs import MAX_PICTURE_BYTES, Id, Name, Number, Seconds, Served, Uploaded
from cotag.web.outputs import ApiOutput

PREVIEW_SIDE = 1200
UPLOAD_SIDE = 120
PREVIEW_QUALITY = 88

router = APIRouter(tags=["Media"])


class JpegResponse(Response):
    media_type = "image/jpeg"


class PlaybackOut(ApiOutput):
    direct: bool


class PictureOut(ApiOutput):
    picture: str


@router.get("/thumbnail", response_class=JpegResponse)
def thumbnail(library: Served, id: Id) -> JpegResponse:
    """An item's keyframe, also while its disk is unplugged."""
    return JpegResponse(library.thumbnail(id))


@router.get("/files/{number}/photo", response_class=JpegResponse)
def photo(library: Served, number: Number) -> JpegResponse:
    """A photo of any format as an upright JPEG of screen size, without its metadata."""
    return _preview(_path(library, number, "photo"), PREVIEW_SIDE)


@router.post("/pictures", max_body_size=MAX_PICTURE_BYTES)
def upload(
    uploads: Uploaded,
    content: Annotated[bytes, Body(media_type="application/octet-stream")],
    name: Id = "the picture",
) -> PictureOut:
    """Keep a picture for a while, so that a search can take its key as `picture`."""
    return PictureOut(picture=uploads.add(content, name))


@router.get("/pictures/{key}", response_class=JpegResponse)
def uploaded(uploads: Uploaded, key: Name) -> JpegResponse:
    """A small copy of an uploaded picture."""
    return _preview(uploads.path(key), UPLOAD_SIDE)


@router.get("/files/{number}/playback")
def how_to_play(library: Served, number: Number) -> PlaybackOut:
    """Whether browsers can play the video directly. If not, they need its stream."""
    return PlaybackOut(direct=playback.direct_type(_path(library, number, "video")) is not None)


@router.get("/files/{number}/video", response_class=FileResponse)
def video(library: Served, number: Number) -> FileResponse:
    """The video's own bytes. Takes a Range header."""
    path = _path(library, number, "video")
    return FileResponse(path, media_type=content_type(path))


@router.get("/files/{number}/stream", response_class=StreamingResponse)
def stream(library: Served, number: Number, start: Seconds = 0) -> StreamingResponse:
    """The video from a time in seconds on, converted to fragmented MP4 while it is sent.

    It has no length and takes no Range header, so browsers play it through Media Source Extensions.
    """
    path = _path(library, number, "video")
    chunks = playback.convert(path, start)
    # Taken before the headers leave, so that an unreadable file gets its message.
    first = next(chunks)
    return StreamingResponse(_relay(first, chunks), media_type=playback.stream_type(path))


async def _relay(first: bytes, rest: Generator[bytes, None, None]) -> AsyncIterator[bytes]:
    # Damage further on can only end the stream, since its status has been sent.
    with closing(rest), suppress(CotagError):
        yield first
        async for chunk in iterate_in_threadpool(rest):
            yield chunk


def _preview(path: Path, side: int) -> JpegResponse:
    jpeg = BytesIO()
    Image.fromarray(read_photo(path, side).picture).save(jpeg, "JPEG", quality=PREVIEW_QUALITY)
    return JpegResponse(jpeg.getvalue())


def _path(library: Library, number: int, kind: Kind) -> Path:
    file = library.file(number)
    if file.kind != kind:
        raise HTTPException(404, f"{file.id} is not a {kind}")
    if not file.path.is_file():
        raise HTTPException(404, f"{file.id} is offline; connect its disk, or relink its folder")
    return file.path
