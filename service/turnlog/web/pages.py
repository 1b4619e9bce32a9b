"""The files in site/, which any web server could serve, their words, and the public keys."""

import gzip
import json
import re
from hashlib import sha256
from http import HTTPStatus
from pathlib import Path

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from turnlog.registry.languages import Languages
from turnlog.viewer.page import embedded, words_in

SITE = Path(__file__).with_name("site")
MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".key": "text/plain",
    ".txt": "text/plain",
}
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "cache-control": "no-cache",
    "content-security-policy": POLICY,
    "cross-origin-opener-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}
CHECKING_PAGE = "/check.html"
CHECKING_WORDS = re.compile(r'(?<=<script id="words" type="application/json">)[^<]*')
FOR_A_WHILE = {"cache-control": "max-age=600"}
OWN_HEADERS = {
    # It is also used as a file, so it holds the rest of its policy itself.
    CHECKING_PAGE: {"content-security-policy": "frame-ancestors 'none'"},
    "/languages.json": FOR_A_WHILE,
}
FOR_GOOD = {"cache-control": "max-age=31536000, immutable"}


class File:
    def __init__(self, path: str, content: bytes) -> None:
        self._content, self._media_type = content, MEDIA_TYPES[Path(path).suffix]
        self._version = sha256(content).hexdigest()[:16]
        self._headers = HEADERS | OWN_HEADERS.get(path, {})
        self._headers |= {"etag": f'W/"{self._version}"', "vary": "accept-encoding"}
        # The checking page is mostly packed already, and packing it again would hold up the node.
        self._may_pack, self._packed = path != CHECKING_PAGE, b""

    def response(self, scope: Scope) -> Response:
        """A page names its script and its style by their versions, so those need no checking."""
        asked, headers = Headers(scope=scope), self._headers
        if scope["query_string"] == f"v={self._version}".encode():
            headers = headers | FOR_GOOD
        if asked.get("if-none-match") == headers["etag"]:
            return Response(None, HTTPStatus.NOT_MODIFIED, headers)
        if not (self._may_pack and "gzip" in asked.get("accept-encoding", "")):
            return Response(self._content, headers=headers, media_type=self._media_type)
        self._packed = self._packed or gzip.compress(self._content, compresslevel=6)
        headers = headers | {"content-encoding": "gzip"}
        return Response(self._packed, headers=headers, media_type=self._media_type)


class Pages:
    """They are read once: at the start, or on first use if they need a language."""

    def __init__(self, languages: Languages, public_keys: str) -> None:
        self._languages = languages
        self._files: dict[str, File] = {}
        for file in SITE.iterdir():
            if file.suffix in MEDIA_TYPES and f"/{file.name}" != CHECKING_PAGE:
                self._add(f"/{file.name}", file.read_bytes())
        self._script = (SITE / "app.js").read_text("utf-8")
        self._add("/languages.json", json.dumps(languages.tags).encode())
        self._add("/public.key", public_keys.encode())
        self._unread = {f"/languages/{tag}.json": tag for tag in languages.tags}

    def _add(self, path: str, content: bytes) -> None:
        """A page is also served without its .html, and index.html as its folder."""
        short = path.removesuffix("index.html").removesuffix(".html")
        self._files[path] = self._files[short] = File(path, content)

    def _add_checking_page(self) -> None:
        """It may fetch nothing, so the operator's languages are put into it beside ours."""

        def with_every_language(block: re.Match[str]) -> str:
            words = json.loads(block[0])
            needed = {english for shipped in words["languages"].values() for english in shipped}
            found = {}
            for tag in self._languages.tags:
                messages = self._languages.find(tag).messages
                if known := {own: messages[own] for own in needed & messages.keys()}:
                    found[tag] = dict(sorted(known.items()))
            is_as_built = found == words["languages"]
            return block[0] if is_as_built else embedded(words | {"languages": found})

        page = (SITE / CHECKING_PAGE[1:]).read_text("utf-8")
        self._add(CHECKING_PAGE, CHECKING_WORDS.sub(with_every_language, page, 1).encode())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_checking_page = scope["path"].removesuffix(".html") == "/check"
        if is_checking_page and CHECKING_PAGE not in self._files:
            self._add_checking_page()
        if tag := self._unread.pop(scope["path"], None):
            words = words_in(self._script, self._languages.find(tag))
            self._add(scope["path"], json.dumps(words, ensure_ascii=False).encode())
        response: Response
        if (file := self._files.get(scope["path"])) is None:
            response = PlainTextResponse("There is no such page.\n", HTTPStatus.NOT_FOUND, HEADERS)
        elif scope["method"] not in ("GET", "HEAD"):
            response = Response(None, HTTPStatus.METHOD_NOT_ALLOWED, {"allow": "GET, HEAD"})
        else:
            response = file.response(scope)
        await response(scope, receive, send)
