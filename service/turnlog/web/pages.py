"""The files in site/, which any web server could serve as they are."""

from hashlib import sha256
from http import HTTPStatus
from pathlib import Path

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from turnlog.viewer.page import inline_digests

SITE = Path(__file__).with_name("site")
MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
# A replay is opened from memory, and so is bound by the policy of the page that opened it.
_VIEWER_SCRIPT, _VIEWER_STYLE = inline_digests()
POLICY = (
    f"default-src 'none'; script-src 'self' {_VIEWER_SCRIPT}; style-src 'self' {_VIEWER_STYLE}; "
    "img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "cache-control": "no-cache",
    "content-security-policy": POLICY,
    "cross-origin-opener-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}


class Pages:
    """They are read once, so no request reaches the file system."""

    def __init__(self) -> None:
        self._files: dict[str, Response] = {}
        for file in SITE.rglob("*"):
            if file.suffix in MEDIA_TYPES:
                self.add(f"/{file.relative_to(SITE).as_posix()}", file)

    def add(self, path: str, file: Path) -> None:
        """A page is also served without its .html, and index.html as its folder."""
        content = file.read_bytes()
        headers = HEADERS | {"etag": f'"{sha256(content).hexdigest()[:32]}"'}
        response = Response(content, headers=headers, media_type=MEDIA_TYPES[file.suffix])
        for name in (path, path.removesuffix("index.html").removesuffix(".html")):
            self._files[name] = response

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        response = self._files.get(scope["path"])
        if response is None:
            response = PlainTextResponse("There is no such page.\n", HTTPStatus.NOT_FOUND, HEADERS)
        elif scope["method"] not in ("GET", "HEAD"):
            response = Response(None, HTTPStatus.METHOD_NOT_ALLOWED, {"allow": "GET, HEAD"})
        elif (etag := response.headers["etag"]) == Headers(scope=scope).get("if-none-match"):
            response = Response(None, HTTPStatus.NOT_MODIFIED, HEADERS | {"etag": etag})
        await response(scope, receive, send)
