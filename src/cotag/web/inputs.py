"""What routes take: the library, and parameters with their limits."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Request
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from cotag.library.labels.batches import MAX_NAME
from cotag.library.library import Library
from cotag.library.records import Filters, Kind
from cotag.library.search.query import MAX_QUERY
from cotag.web.uploads import Uploads

MAX_BODY_BYTES = 2**20
MAX_PICTURE_BYTES = 200 * 2**20
MAX_ID_LENGTH = 4096
MAX_PAGE = 1000
MAX_NUMBER = 2**53

Id = Annotated[str, StringConstraints(min_length=1, max_length=MAX_ID_LENGTH, pattern="^[^\0]*$")]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME)]
Number = Annotated[int, Field(ge=1, le=MAX_NUMBER)]
PageSize = Annotated[int, Field(ge=1, le=MAX_PAGE)]
Seconds = Annotated[float, Field(ge=0, le=1e7)]


def _state(name: str) -> Any:
    """A dependency on something that the app holds for as long as it runs."""

    async def held(request: Request) -> Any:
        return getattr(request.app.state, name)

    return Depends(held)


Served = Annotated[Library, _state("library")]
Uploaded = Annotated[Uploads, _state("uploads")]


class ApiInput(BaseModel):
    """A misspelt field is refused, not ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class SearchIn(ApiInput):
    q: Annotated[str, Field(max_length=MAX_QUERY)] = ""
    """A concept, free text, or several joined by AND, OR and NOT. Empty for every item."""
    like: Id | None = None
    """The id of an item to find more like."""
    picture: Name | None = None
    """The key of an uploaded picture to find more like."""
    all: bool = False
    """Rank every item, also where nothing seems to match."""
    raw: bool = False
    """Rank without context."""
    folder: Id | None = None
    """Only files under this folder."""
    kind: Kind | None = None
    """Only photos, or only videos."""
    since: date | None = None
    """Recorded on this day or later."""
    until: date | None = None
    """Recorded on this day or earlier."""
    min_duration: Seconds | None = None
    """At least this many seconds long."""
    max_duration: Seconds | None = None
    """At most this many seconds long."""
    per_file: Number | None = None
    """At most this many hits from one file."""

    @property
    def filters(self) -> Filters:
        return Filters(
            Path(self.folder) if self.folder else None,
            self.kind,
            self.since,
            self.until,
            self.min_duration,
            self.max_duration,
            self.per_file,
        )
