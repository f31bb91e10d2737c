"""The ASGI application: the API under /api, and the one page that all the app's addresses share."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from cotag.errors import CotagError
from cotag.library.library import Library
from cotag.library.store.database import NotFound
from cotag.names import plain
from cotag.web.access import Access
from cotag.web.guard import Guard
from cotag.web.inputs import MAX_BODY_BYTES
from cotag.web.routes import concepts, lists, media, search

STATIC = Path(__file__).with_name("static")
PAGES = ("/", "/video", "/review", "/concepts", "/graph", "/lists", "/library", "/docs")


def create_app(library: Library, access: Access) -> ASGIApp:
    app = FastAPI(
        title="cotag",
        version=version("cotag"),
        # FastAPI's own pages load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        telemetry={"auto_configure": False},
        max_body_size=MAX_BODY_BYTES,
    )
    app.state.library = library
    for subject in (search, concepts, media, lists):
        app.include_router(subject.router, prefix="/api")
    for path in PAGES:
        app.add_route(path, _page, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.exception_handler(CotagError)(_refused)
    app.exception_handler(RequestValidationError)(_malformed)
    return Guard(app, access)


async def _page(request: Request) -> FileResponse:
    return FileResponse(STATIC / "index.html")


async def _refused(request: Request, error: CotagError) -> JSONResponse:
    return JSONResponse({"detail": plain(error)}, 404 if isinstance(error, NotFound) else 400)


async def _malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"][1:])) or fault["loc"][0]
    return JSONResponse({"detail": plain(f"{place}: {fault['msg']}")}, 422)
