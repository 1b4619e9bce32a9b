"""The files in site/, which any web server could serve, their words, and the public keys."""

import json
from hashlib import sha256
from http import HTTPStatus
from pathlib import Path

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from turnlog.registry.languages import Languages
from turnlog.viewer.page import inline_digests

SITE = Path(__file__).with_name("site")
MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".key": "text/plain",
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
    """They are read once: the files at the start, and a language when it is first asked for."""

    def __init__(self, languages: Languages, public_keys: str) -> None:
        self._languages, self._source = languages, ""
        self._files: dict[str, Response] = {}
        for file in SITE.rglob("*"):
            if file.suffix in MEDIA_TYPES:
                self._add(f"/{file.relative_to(SITE).as_posix()}", content := file.read_bytes())
                self._source += content.decode()
        self._add("/languages.json", json.dumps(languages.tags).encode())
        self._add("/public.key", public_keys.encode())
        self._unread = {f"/languages/{tag}.json": tag for tag in languages.tags}

    def _add(self, path: str, content: bytes) -> None:
        """A page is also served without its .html, and index.html as its folder."""
        headers = HEADERS | {"etag": f'"{sha256(content).hexdigest()[:32]}"'}
        response = Response(content, headers=headers, media_type=MEDIA_TYPES[Path(path).suffix])
        for name in (path, path.removesuffix("index.html").removesuffix(".html")):
            self._files[name] = response

    def _words(self, tag: str) -> bytes:
        """The messages that stand in a script or a page."""
        words = {
            english: text
            for english, text in self._languages.find(tag).messages.items()
            if f'"{english}"' in self._source or f">{english}<" in self._source
        }
        return json.dumps(words, ensure_ascii=False).encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if tag := self._unread.pop(scope["path"], None):
            self._add(scope["path"], self._words(tag))
        response = self._files.get(scope["path"])
        if response is None:
            response = PlainTextResponse("There is no such page.\n", HTTPStatus.NOT_FOUND, HEADERS)
        elif scope["method"] not in ("GET", "HEAD"):
            response = Response(None, HTTPStatus.METHOD_NOT_ALLOWED, {"allow": "GET, HEAD"})
        elif (etag := response.headers["etag"]) == Headers(scope=scope).get("if-none-match"):
            response = Response(None, HTTPStatus.NOT_MODIFIED, HEADERS | {"etag": etag})
        await response(scope, receive, send)
