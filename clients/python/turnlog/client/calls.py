"""What the blocking and the asyncio client share: their options, and a method for each RPC."""

import os
import re
from pathlib import Path
from typing import ClassVar

import grpc

from turnlog.client.channel import Target, require_safe_for_tokens
from turnlog.client.errors import invalid
from turnlog.client.methods import Download, Resumable, Unary
from turnlog.client.session import Session
from turnlog.client.signing.keystore import Keystore
from turnlog.client.signing.protocol import Protocol
from turnlog.client.signing.server_keys import ServerKeys
from turnlog.client.tls import configured_credentials
from turnlog.client.tokens import find_token
from turnlog.client.transports.base import Transport
from turnlog.common.files import read_text
from turnlog.common.folder import DEFAULT_ADDRESS, default_folder, running_server
from turnlog.v1 import admin_service_pb2 as admin
from turnlog.v1 import audit_service_pb2 as audit
from turnlog.v1 import catalog_service_pb2 as catalog
from turnlog.v1 import match_service_pb2 as matches


def _resume_watch(request: matches.WatchRequest, last: matches.WatchResponse) -> None:
    request.after_seq, request.after_hash = last.receipt.seq, last.receipt.hash


def _resume_log(request: audit.ReadLogRequest, last: audit.ReadLogResponse) -> None:
    request.cursor = last.cursor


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
    set_vacation = Unary(matches.SetVacationRequest, matches.SetVacationResponse)
    give_time = Unary(matches.GiveTimeRequest, matches.GiveTimeResponse)
    set_forced_moves = Unary(matches.SetForcedMovesRequest, matches.SetForcedMovesResponse)
    get_match = Unary(matches.GetMatchRequest, matches.GetMatchResponse)
    list_matches = Unary(matches.ListMatchesRequest, matches.ListMatchesResponse)
    get_view = Unary(matches.GetViewRequest, matches.GetViewResponse)
    submit = Unary(matches.SubmitRequest, matches.SubmitResponse)
    watch = Resumable(matches.WatchRequest, matches.WatchResponse, _resume_watch)
    list_entries = Unary(audit.ListEntriesRequest, audit.ListEntriesResponse)
    export_record = Download(audit.ExportRecordRequest, audit.ExportRecordResponse)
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

    _transport: ClassVar[type[Transport]]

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
