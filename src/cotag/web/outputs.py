"""The library's records that name files, in the form that JSON can carry."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

from cotag.library.records import Activity, Tag
from cotag.media.kinds import Kind
from cotag.names import plain

Text = Annotated[str, BeforeValidator(plain)]


class ApiOutput(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class FileOut(ApiOutput):
    number: int
    id: str
    kind: Kind
    path: Text
    disk: Text
    online: bool
    width: int
    height: int
    recorded: str | None
    duration: float | None
    rate: float | None
    codec: str | None
    changed: bool


class SpanOut(ApiOutput):
    id: str
    start: float | None
    end: float | None


class MatchOut(ApiOutput):
    source: str
    snippet: Text


class HitOut(SpanOut):
    score: float
    label: bool | None
    timecode: str | None
    matched: list[MatchOut]
    duplicates: list[str]
    file: FileOut


class TaggedSpanOut(SpanOut):
    tags: list[Tag]


class ItemOut(TaggedSpanOut):
    file: FileOut


class ProblemOut(ApiOutput):
    path: Text
    cause: Text
    partial: bool


class StrandedOut(ApiOutput):
    path: Text
    labels: int
    entries: int


class InfoOut(ApiOutput):
    folder: Text
    model: Text | None
    photos: int
    videos: int
    sounds: int
    items: int
    hours: float
    concepts: int
    labels: int
    offline: dict[Text, int]
    problems: list[ProblemOut]
    stranded: list[StrandedOut]
    activity: Activity | None
