"""What the blocking and the asyncio client share: their options, and how a call is made."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import grpc

from turnlog.client.channel import Target, require_safe_for_tokens
from turnlog.client.errors import invalid
from turnlog.client.methods import METHODS, request_of
from turnlog.client.session import Session
from turnlog.client.signing.keystore import Keystore
from turnlog.client.signing.protocol import Protocol
from turnlog.client.signing.server_keys import ServerKeys
from turnlog.client.tls import configured_credentials
from turnlog.client.tokens import find_token
from turnlog.client.transports.base import Transport
from turnlog.common.files import read_text
from turnlog.common.folder import DEFAULT_ADDRESS, default_folder, running_server
from turnlog.v1.audit_service_pb2 import ExportRecordRequest


class Calls:
    _transport: ClassVar[type[Transport]]

    _answer: Callable[..., Any]
    _messages: Callable[..., Any]

    def __init__(
        self,
        server: str | None = None,
        *,
        token: str | None = None,
        data: str | os.PathLike[str] | None = None,
        credentials: grpc.ChannelCredentials | None = None,
        allow_plaintext: bool = False,
        timeout: float = 30.0,
        retry_for: float = 30.0,
        seat_keys: str | os.PathLike[str] | None = None,
        server_key: str | os.PathLike[str] | None = None,
        locale: str = "",
    ) -> None:
        """What is not given comes from TURNLOG_SERVER and TURNLOG_TOKEN, then the data folder.
        Without `credentials` (see `tls_credentials`), TLS follows TURNLOG_TLS, TURNLOG_SERVER_CA,
        TURNLOG_CLIENT_CERT and TURNLOG_CLIENT_KEY. Another machine is called only over TLS,
        unless `allow_plaintext` or TURNLOG_ALLOW_PLAINTEXT is set.

        `timeout` bounds one attempt, and `retry_for` the time spent on further ones, in seconds.
        With a `locale`, such as "zh-Hans", an error's `localized_message` is in that language.

        With `seat_keys`, a folder, each seat that this client takes gets a key and a hash chain
        there, and signs what it does. Receipts are checked against `server_key`, the path of the
        server's public.key, or else against the key first seen. See docs/guides/signed-play.md.
        """
        for name, value in {"server": server, "data": data, "seat_keys": seat_keys}.items():
            if value == "":
                raise invalid(f"{name} is empty. Give it a value, or leave it out.")
        if not re.fullmatch(r"[A-Za-z0-9_-]*", locale):
            raise invalid("locale must be a language tag, such as zh-Hans.")
        folder = Path(data).expanduser() if data else default_folder()
        self.server = (
            server or os.environ.get("TURNLOG_SERVER") or running_server(folder) or DEFAULT_ADDRESS
        )
        self.token = find_token(token, self.server, folder, is_named=data is not None)
        target = Target(self.server, credentials or configured_credentials())
        require_safe_for_tokens(target, allow_plaintext)
        signing = None
        if seat_keys:
            keystore = Keystore(Path(seat_keys).expanduser())
            given = None if server_key is None else read_text(Path(server_key).expanduser())
            signing = Protocol(keystore, ServerKeys(keystore.path, self.server, given))
        self._session = Session(
            self._transport(target), self.token, timeout, retry_for, signing, locale
        )

    def _call(self, kind: Any, arguments: dict[str, Any]) -> Any:
        del arguments["self"]
        seconds, method = arguments.pop("timeout", None), METHODS[kind]
        session = self._session if seconds is None else self._session.within(seconds)
        request = request_of(kind, arguments)
        if kind is ExportRecordRequest:
            return self._answer(session.download(method, request))
        if method.is_stream:
            return self._messages(session.follow(method, request))
        return self._answer(session.unary(method, request))

    def new_key(self, *, match_id: str) -> bytes:
        """A public key for a service to pass to `replace_key`, after a device was lost."""
        return self._signing().new_key(match_id)

    def hand_over(self, *, match_id: str, seat: int = 0) -> str:
        """A secret code for `take_over` on the player's other device. This one stops signing."""
        return self._signing().hand_over(match_id, seat)

    def take_over(self, code: str) -> str:
        """Sign for the seat in a code from `hand_over`. Returns the id of its match."""
        return self._signing().take_over(code)

    def _signing(self) -> Protocol:
        if self._session.signing is None:
            raise ValueError("The client has nowhere to keep a key. Give it seat_keys.")
        return self._session.signing
