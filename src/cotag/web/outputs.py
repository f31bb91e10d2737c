"""The library's records that name files, in the form that JSON can carry."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

from cotag.library.records import Activity, Kind, Tag
from cotag.names import plain

Text = Annotated[str, BeforeValidator(plain)]


class Output(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class File(Output):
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


class Span(Output):
    id: str
    start: float | None
    end: float | None


class Hit(Span):
    score: float
    label: bool | None
    file: File


class Shot(Span):
    tags: list[Tag]


class Item(Shot):
    file: File


class Problem(Output):
    path: Text
    cause: Text
    partial: bool


class Info(Output):
    folder: Text
    model: Text | None
    photos: int
    videos: int
    items: int
    hours: float
    concepts: int
    labels: int
    offline: dict[Text, int]
    problems: list[Problem]
    activity: Activity | None
