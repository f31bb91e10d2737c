"""The ASGI application: the API under /api, and the one page that all the app's addresses share."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from starlette.types import ASGIApp

from cotag.errors import CotagError
from cotag.library.library import Library
from cotag.library.store.database import NotFound
from cotag.names import plain
from cotag.web.access import Access
from cotag.web.assets import Assets, content_type
from cotag.web.downloads import Downloads
from cotag.web.guard import API_VIEWER_POLICY, Guard
from cotag.web.indexer import BackgroundIndexer
from cotag.web.inputs import MAX_BODY_BYTES
from cotag.web.messages import for_browser
from cotag.web.routes import concepts, exports, folders, lists, media, search
from cotag.web.uploads import Uploads

STATIC = Path(__file__).with_name("static")
PAGES = ("/", "/video", "/review", "/concepts", "/concept", "/graph", "/lists", "/library")


def create_app(library: Library, access: Access) -> ASGIApp:
    app = FastAPI(
        title="cotag",
        version=version("cotag"),
        # FastAPI's own pages load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        telemetry={"auto_configure": False},
        max_body_size=MAX_BODY_BYTES,
        lifespan=_lifespan,
    )
    app.state.library, app.state.access = library, access
    for subject in (search, concepts, media, lists, exports, folders):
        app.include_router(subject.router, prefix="/api")
    for path in PAGES:
        app.add_route(path, _page, include_in_schema=False)
    app.add_route("/docs", _api_viewer, include_in_schema=False)
    app.mount("/static/swagger", Assets(packages=[("fastapi_offline", "static")]))
    app.mount("/static", Assets(directory=STATIC))
    app.exception_handler(CotagError)(_refused)
    app.exception_handler(RequestValidationError)(_malformed)
    return Guard(app, access)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    with (
        closing(Uploads()) as app.state.uploads,
        closing(Downloads()) as app.state.downloads,
        closing(BackgroundIndexer(app.state.library)) as app.state.indexer,
    ):
        yield


async def _page(request: Request) -> FileResponse:
    return _html(STATIC / "index.html")


async def _api_viewer(request: Request) -> FileResponse:
    return _html(STATIC / "api.html", {"Content-Security-Policy": API_VIEWER_POLICY})


def _html(path: Path, headers: dict[str, str] | None = None) -> FileResponse:
    return FileResponse(path, headers=headers, media_type=content_type(path))


async def _refused(request: Request, error: CotagError) -> JSONResponse:
    detail = for_browser(error, request.app.state.library.folder)
    return JSONResponse({"detail": detail}, 404 if isinstance(error, NotFound) else 400)


async def _malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"][1:])) or fault["loc"][0]
    message = fault["msg"].removeprefix("Value error, ")
    return JSONResponse({"detail": plain(f"{place}: {message}")}, 422)
