"""What the sync and async clients share: the RPCs, the connection and the retries."""

import os
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar, overload
from uuid import uuid4

import grpc
from google.protobuf.message import Message

from turnlog.client import folder
from turnlog.client.channel import CHANNEL_OPTIONS, proxy_options
from turnlog.client.errors import TurnlogError, Unauthenticated, from_rpc_error
from turnlog.client.signing.keystore import Keystore
from turnlog.client.signing.protocol import Protocol
from turnlog.client.tls import configured_credentials
from turnlog.v1 import admin_service_pb2 as admin
from turnlog.v1 import audit_service_pb2 as audit
from turnlog.v1 import catalog_service_pb2 as catalog
from turnlog.v1 import match_service_pb2 as matches

if TYPE_CHECKING:
    from turnlog.client.aio import AsyncClient
    from turnlog.client.sync import Client

P = ParamSpec("P")
R = TypeVar("R", bound=Message)

ROUTING_HEADER = "turnlog-match-id"

METHODS: dict[object, "Method[..., Any]"] = {}
"""Each RPC, by the class of its request."""


class Method(Generic[P, R]):
    """An RPC. As a client's method it takes the fields of its request as keywords."""

    def __init__(self, request: Callable[P, Message], response: type[R]) -> None:
        self.request, self.response = request, response
        METHODS[request] = self
        [service] = response.DESCRIPTOR.file.services_by_name.values()
        self.path = f"/{service.full_name}/{response.DESCRIPTOR.name.removesuffix('Response')}"

    def bind(self, kind: Callable[..., Any]) -> Any:
        return kind(
            self.path, lambda request: request.SerializeToString(), self.response.FromString
        )


class Unary(Method[P, R]):
    @overload
    def __get__(self, client: "Client", owner: type) -> Callable[P, R]: ...
    @overload
    def __get__(self, client: "AsyncClient", owner: type) -> Callable[P, Awaitable[R]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        if client is None:
            return self
        return lambda *args, **fields: client._unary(self, self.request(*args, **fields))


class Resumable(Method[P, R]):
    """A stream that goes on from its last message when it breaks or falls silent."""

    def __init__(
        self, request: Callable[P, Message], response: type[R], resume: Callable[[Any, R], None]
    ) -> None:
        super().__init__(request, response)
        self.resume = resume

    @overload
    def __get__(self, client: "Client", owner: type) -> Callable[P, Iterator[R]]: ...
    @overload
    def __get__(self, client: "AsyncClient", owner: type) -> Callable[P, AsyncIterator[R]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        if client is None:
            return self
        return lambda *args, **fields: client._stream(self, self.request(*args, **fields))


def _resume_watch(request: matches.WatchRequest, last: matches.WatchResponse) -> None:
    request.after_seq, request.after_hash = last.receipt.seq, last.receipt.hash


def _resume_log(request: audit.ReadLogRequest, last: audit.ReadLogResponse) -> None:
    request.cursor = last.cursor


SUBMIT_BATCH = Method(matches.SubmitBatchRequest, matches.SubmitBatchResponse)
PLAY = Method(matches.PlayRequest, matches.PlayResponse)
WATCH_MANY = Method(matches.WatchManyRequest, matches.WatchManyResponse)
EXPORT_RECORD = Method(audit.ExportRecordRequest, audit.ExportRecordResponse)


class Calls:
    list_games = Unary(catalog.ListGamesRequest, catalog.ListGamesResponse)
    get_game = Unary(catalog.GetGameRequest, catalog.GetGameResponse)
    create_match = Unary(matches.CreateMatchRequest, matches.CreateMatchResponse)
    join_match = Unary(matches.JoinMatchRequest, matches.JoinMatchResponse)
    leave_match = Unary(matches.LeaveMatchRequest, matches.LeaveMatchResponse)
    update_seat = Unary(matches.UpdateSeatRequest, matches.UpdateSeatResponse)
    start_match = Unary(matches.StartMatchRequest, matches.StartMatchResponse)
    enrol_key = Unary(matches.EnrolKeyRequest, matches.EnrolKeyResponse)
    reveal_link = Unary(matches.RevealLinkRequest, matches.RevealLinkResponse)
    replace_key = Unary(matches.ReplaceKeyRequest, matches.ReplaceKeyResponse)
    pause_match = Unary(matches.PauseMatchRequest, matches.PauseMatchResponse)
    resume_match = Unary(matches.ResumeMatchRequest, matches.ResumeMatchResponse)
    abort_match = Unary(matches.AbortMatchRequest, matches.AbortMatchResponse)
    fork_match = Unary(matches.ForkMatchRequest, matches.ForkMatchResponse)
    rematch = Unary(matches.RematchRequest, matches.RematchResponse)
    create_invitation = Unary(matches.CreateInvitationRequest, matches.CreateInvitationResponse)
    reclaim_seat = Unary(matches.ReclaimSeatRequest, matches.ReclaimSeatResponse)
    propose = Unary(matches.ProposeRequest, matches.ProposeResponse)
    answer_proposal = Unary(matches.AnswerProposalRequest, matches.AnswerProposalResponse)
    get_match = Unary(matches.GetMatchRequest, matches.GetMatchResponse)
    list_matches = Unary(matches.ListMatchesRequest, matches.ListMatchesResponse)
    get_view = Unary(matches.GetViewRequest, matches.GetViewResponse)
    submit = Unary(matches.SubmitRequest, matches.SubmitResponse)
    watch = Resumable(matches.WatchRequest, matches.WatchResponse, _resume_watch)
    list_entries = Unary(audit.ListEntriesRequest, audit.ListEntriesResponse)
    verify_match = Unary(audit.VerifyMatchRequest, audit.VerifyMatchResponse)
    get_receipt = Unary(audit.GetReceiptRequest, audit.GetReceiptResponse)
    get_public_keys = Unary(audit.GetPublicKeysRequest, audit.GetPublicKeysResponse)
    get_checkpoint = Unary(audit.GetCheckpointRequest, audit.GetCheckpointResponse)
    get_inclusion_proof = Unary(audit.GetInclusionProofRequest, audit.GetInclusionProofResponse)
    get_consistency_proof = Unary(
        audit.GetConsistencyProofRequest, audit.GetConsistencyProofResponse
    )
    read_log = Resumable(audit.ReadLogRequest, audit.ReadLogResponse, _resume_log)
    list_refusals = Unary(audit.ListRefusalsRequest, audit.ListRefusalsResponse)
    record_ruling = Unary(audit.RecordRulingRequest, audit.RecordRulingResponse)
    create_token = Unary(admin.CreateTokenRequest, admin.CreateTokenResponse)
    get_caller = Unary(admin.GetCallerRequest, admin.GetCallerResponse)
    revoke_token = Unary(admin.RevokeTokenRequest, admin.RevokeTokenResponse)
    rotate_token_key = Unary(admin.RotateTokenKeyRequest, admin.RotateTokenKeyResponse)
    forget_player = Unary(admin.ForgetPlayerRequest, admin.ForgetPlayerResponse)

    def __init__(
        self,
        server: str | None = None,
        *,
        token: str | None = None,
        data: str | os.PathLike[str] | None = None,
        credentials: grpc.ChannelCredentials | None = None,
        timeout: float = 30.0,
        retry_for: float = 30.0,
        seat_keys: str | os.PathLike[str] | None = None,
    ) -> None:
        """What is not given comes from TURNLOG_SERVER and TURNLOG_TOKEN, then the data folder.
        Without `credentials` (see `tls_credentials`), TLS follows TURNLOG_TLS, TURNLOG_SERVER_CA,
        TURNLOG_CLIENT_CERT and TURNLOG_CLIENT_KEY.

        `timeout` bounds one attempt, and `retry_for` the time spent on further ones, in seconds.

        With `seat_keys`, a folder, each seat that this client takes gets a key and a hash chain
        there, and signs what it does. See docs/signed-play.md.
        """
        named = data or os.environ.get("TURNLOG_DATA")
        path = Path(data).expanduser() if data else folder.default_folder()
        self.server = (
            server
            or os.environ.get("TURNLOG_SERVER")
            or folder.running_server(path)
            or folder.DEFAULT_ADDRESS
        )
        token = token or os.environ.get("TURNLOG_TOKEN")
        # This machine's own admin token never goes to another host unless its folder was named.
        if not token and (named or folder.is_loopback(self.server)):
            token = folder.admin_token(path)
        token = (token or "").strip()
        if not token or not (token.isascii() and token.isprintable()):
            raise Unauthenticated(
                f"No usable token was given, and {path / folder.ADMIN_TOKEN} is not one for "
                f"{self.server}. Start a server there, or give a token.",
                grpc.StatusCode.UNAUTHENTICATED,
            )
        self.timeout, self.retry_for = timeout, retry_for
        self.token = token
        self._authorization = ("authorization", f"Bearer {token}")
        self._credentials = credentials or configured_credentials()
        self._stubs: dict[str, Any] = {}
        self._closed = False
        self._channel: Any = None
        self._signing = Protocol(Keystore(Path(seat_keys).expanduser())) if seat_keys else None

    def new_key(self, *, match_id: str) -> bytes:
        """A public key for a service to pass to `replace_key`, after a device was lost."""
        if self._signing is None:
            raise ValueError("The client has nowhere to keep a key. Give it seat_keys.")
        return self._signing.new_key(match_id)

    def _open(self, api: Any) -> Any:
        """`api` is `grpc` or `grpc.aio`."""
        if self._channel is None:
            options = CHANNEL_OPTIONS + proxy_options(self.server)
            if self._credentials is None:
                self._channel = api.insecure_channel(self.server, options)
            else:
                self._channel = api.secure_channel(self.server, self._credentials, options)
        return self._channel

    def _stub(self, api: Any, method: Method[..., Any], kind: str) -> Any:
        if method.path not in self._stubs:
            self._stubs[method.path] = method.bind(getattr(self._open(api), kind))
        return self._stubs[method.path]

    def _metadata(self, request: object = None) -> tuple[tuple[str, str], ...]:
        match_id = getattr(request, "match_id", "")
        if 0 < len(match_id) <= 64 and match_id.isascii() and match_id.isprintable():
            return self._authorization, (ROUTING_HEADER, match_id)
        return (self._authorization,)


def give_id(request: Any) -> Any:
    """The id is made once, outside any retry loop: a new id would ask for a second move."""
    if getattr(request, "request_id", None) == "":
        request.request_id = str(uuid4())
    return request


class Retries:
    """Growing pauses, with jitter, for as long as the client allows."""

    def __init__(self, client: Calls) -> None:
        self._client = client
        self.reset()

    def reset(self) -> None:
        self._since: float | None = None
        self._longest = 0.05

    def pause_after(self, error: Exception) -> float:
        """Seconds to wait before the next attempt. Raises the typed error if there is none."""
        typed = (
            error if isinstance(error, TurnlogError) else from_rpc_error(error, self._client.server)
        )
        self._since = self._since or time.monotonic()
        spent = time.monotonic() - self._since
        if not typed.retryable or spent >= self._client.retry_for or self._client._closed:
            raise typed from None
        self._longest = min(self._longest * 2, 1.0)
        return random.uniform(self._longest / 2, self._longest)
