"""The checks that every request passes, and the headers that every response carries."""

import re
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cotag.web.access import Access

HOST = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::(?P<port>\d{1,5}))?")
READS = ("GET", "HEAD")
COOKIE_SECONDS = 400 * 86_400
"""As long as browsers keep any cookie."""
OWN_CONTENT = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
POLICY = (
    f"{OWN_CONTENT}; img-src 'self'; media-src 'self' blob:; require-trusted-types-for 'script'"
)
# Swagger UI has its icons in its style sheet, and writes markup that it has cleaned.
API_VIEWER_POLICY = f"{OWN_CONTENT}; img-src 'self' data: blob:"
NO_TOKEN = "open the link that `cotag serve` printed, or send its token"
HEADERS = {
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


@dataclass(frozen=True)
class Guard:
    """ASGI middleware that refuses foreign hosts, other sites and requests without the token."""

    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers.setdefault("Content-Security-Policy", POLICY)
            await send(message)

        answer = self._intercept(Request(scope)) if scope["type"] == "http" else None
        await (answer or self.app)(scope, receive, send_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        host = HOST.fullmatch(request.headers.get("host", "").lower())
        if not host or not self.access.answers_to(host["ipv6"] or host["name"]):
            return _refusal(400, "unknown host name; allow it with `cotag serve --allow-host`")
        if _comes_from_another_site(request):
            return _refusal(403, "requests from other web sites are refused")
        # Browsers share cookies among the ports of a host.
        cookie = f"cotag-{host['port'] or 'token'}"
        linked = request.query_params.get("token")
        if linked and _opens_a_page(request) and self.access.redeems(linked):
            return self._entry(request, cookie)
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if any(map(self.access.admits, [bearer, unquote(request.cookies.get(cookie, ""))])):
            return None
        response = _refusal(401, NO_TOKEN)
        if _opens_a_page(request):
            response = PlainTextResponse(f"This library is private: {NO_TOKEN}.", 401)
        response.headers["WWW-Authenticate"] = "Bearer"
        return response

    def _entry(self, request: Request, cookie: str) -> Response:
        """Move the token into a cookie, and go on to the same page without it."""
        rest = urlencode(
            [pair for pair in request.query_params.multi_items() if pair[0] != "token"]
        )
        # A second slash would name another host.
        page = quote("/" + request.scope["path"].lstrip("/"))
        entry = RedirectResponse(f"{page}?{rest}" if rest else page, status_code=303)
        token, secure = quote(self.access.token, safe=""), request.scope["scheme"] == "https"
        entry.set_cookie(cookie, token, COOKIE_SECONDS, httponly=True, secure=secure)
        return entry


def _opens_a_page(request: Request) -> bool:
    return request.method in READS and not request.scope["path"].startswith("/api/")


def _comes_from_another_site(request: Request) -> bool:
    """Other sites may link to a page, and do nothing else. Scripts send neither header."""
    if _opens_a_page(request):
        return False
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    foreign_origin = origin is not None and origin.partition("://")[2] != request.headers["host"]
    return foreign_origin or site not in (None, "none", "same-origin")


def _refusal(status: int, reason: str) -> Response:
    return JSONResponse({"detail": reason}, status_code=status)
