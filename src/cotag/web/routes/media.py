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
from cotag.library.records import MediaFile
from cotag.media import playback
from cotag.media.kinds import Kind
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
    return _preview(_online(library, number, "photo").path, PREVIEW_SIDE)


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
    file = _online(library, number, "video", "sound")
    return PlaybackOut(direct=file.kind == "video" and playback.direct_type(file.path) is not None)


@router.get("/files/{number}/video", response_class=FileResponse)
def video(library: Served, number: Number) -> FileResponse:
    """The video's own bytes. Takes a Range header."""
    path = _online(library, number, "video").path
    return FileResponse(path, media_type=content_type(path))


@router.get("/files/{number}/stream", response_class=StreamingResponse)
def stream(library: Served, number: Number, start: Seconds = 0) -> StreamingResponse:
    """The video or sound from a time in seconds on, converted to fragmented MP4 while it is sent.

    It has no length and takes no Range header, so browsers play it through Media Source Extensions.
    """
    file = _online(library, number, "video", "sound")
    if file.kind == "sound":
        chunks, media_type = playback.convert_sound(file.path, start), playback.SOUND_TYPE
    else:
        chunks = playback.convert(file.path, start, file.duration)
        media_type = playback.stream_type(file.path)
    # Taken before the headers leave, so that an unreadable file gets its message.
    first = next(chunks)
    return StreamingResponse(_relay(first, chunks), media_type=media_type)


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


def _online(library: Library, number: int, *kinds: Kind) -> MediaFile:
    file = library.file(number)
    if file.kind not in kinds:
        raise HTTPException(404, f"{file.id} is not a {kinds[0]}")
    if not file.path.is_file():
        raise HTTPException(404, f"{file.id} is offline; connect its disk, or relink its folder")
    return file
