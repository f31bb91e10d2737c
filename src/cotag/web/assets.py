"""Sending files under content types of our own, since the system's table may be wrong."""

import os
from pathlib import Path
from typing import Any

from starlette.responses import Response
from starlette.staticfiles import StaticFiles

CONTENT_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".3gp": "video/mp4",
    ".m4v": "video/mp4",
    ".mov": "video/mp4",
    ".mp4": "video/mp4",
    ".webm": "video/webm",
}


def content_type(path: str | os.PathLike[str]) -> str:
    """The type under which a file is sent."""
    return CONTENT_TYPES.get(Path(path).suffix.lower(), "application/octet-stream")


class Assets(StaticFiles):
    """A folder of scripts, styles and icons."""

    def file_response(self, full_path: Any, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(full_path, *arguments, **options)
        response.headers["Content-Type"] = content_type(full_path)
        return response
