"""What routes take: the library, and parameters with their limits."""

import os
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from cotag.errors import CotagError
from cotag.library.labels.batches import MAX_NAME
from cotag.library.library import Library
from cotag.library.records import Filters, date_prefix
from cotag.library.search.query import MAX_QUERY
from cotag.media.kinds import Kind
from cotag.web.access import Access
from cotag.web.uploads import Uploads

MAX_BODY_BYTES = 2**20
MAX_PICTURE_BYTES = 200 * 2**20
MAX_ID_LENGTH = 4096
MAX_PAGE = 1000
MAX_NUMBER = 2**53

Id = Annotated[str, StringConstraints(min_length=1, max_length=MAX_ID_LENGTH, pattern="^[^\0]*$")]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME)]
Day = Annotated[str, StringConstraints(max_length=40), AfterValidator(date_prefix)]
Number = Annotated[int, Field(ge=1, le=MAX_NUMBER)]
Position = Annotated[int, Field(ge=0, le=MAX_NUMBER)]
PageSize = Annotated[int, Field(ge=1, le=MAX_PAGE)]
Seconds = Annotated[float, Field(ge=0, le=1e7)]


def held(name: str) -> Any:
    """A dependency on something that the app holds for as long as it runs."""

    async def held(request: Request) -> Any:
        return getattr(request.app.state, name)

    return Depends(held)


Served = Annotated[Library, held("library")]
Permitted = Annotated[Access, held("access")]
Uploaded = Annotated[Uploads, held("uploads")]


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
    """Only files under this folder: its full path, or its name if no other folder has that."""
    kind: Kind | None = None
    """Only photos, videos or files of sound."""
    since: Day | None = None
    """Recorded in this year, month or day, or later."""
    until: Day | None = None
    """Recorded in this year, month or day, or earlier."""
    min_duration: Seconds | None = None
    """At least this many seconds long."""
    max_duration: Seconds | None = None
    """At most this many seconds long."""
    per_file: Number | None = None
    """At most this many hits from one file."""
    min_score: Annotated[float, Field(ge=0, le=1)] | None = None
    """Only hits of at least this score."""
    min_rating: Annotated[int, Field(ge=0, le=5)] | None = None
    """Only files with at least so many stars."""
    camera: Name | None = None
    """Some words of a camera's name."""
    place: Name | None = None
    """A town, a region or a country."""

    def filters(self, library: Library) -> Filters:
        given = self.model_dump(include={field.name for field in fields(Filters)})
        given["folder"] = self.folder and _folder_named(library, self.folder)
        return Filters(**given)


def _folder_named(library: Library, name: str) -> Path:
    if Path(name).is_absolute():
        return Path(name)
    found = {
        above
        for folder in library.facets().folders
        for above in (folder, *folder.parents)
        if str(above).casefold().endswith(os.sep + str(Path(name)).casefold())
    }
    if len(found) == 1:
        return found.pop()
    if found:
        raise CotagError(f'folder: "{name}" may be {" or ".join(map(str, sorted(found)[:3]))}')
    raise CotagError(f'folder: the library has no folder "{name}"')
