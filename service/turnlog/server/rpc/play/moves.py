"""A command's way in and its answer's way out, for Submit, SubmitBatch and the streams."""

import asyncio
from collections.abc import Sized
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, cast

import structlog
from eventsourcing.persistence import PersistenceError

from turnlog.admission import limits
from turnlog.admission.shares import Share
from turnlog.admission.turns import Slicer
from turnlog.engine import SPECTATOR, Invalid, Refusal, require
from turnlog.engine.errors import GameFault
from turnlog.failures import Failure, Overrun, as_failure, without_frames
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import timestamp
from turnlog.match.sight import visible_position
from turnlog.match.signed.checks import LINK_NEEDED
from turnlog.match.signed.statement import command_bytes, signed_command
from turnlog.match.views import fill_view
from turnlog.match.wire import field_of
from turnlog.referee.move import Move, command_of
from turnlog.referee.unit_of_work import Job, RetryKey, UnitOfWork
from turnlog.referee.watchers.updates import encode_events, encode_reply
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.rpc import checks
from turnlog.server.rpc.json_codec import require_unambiguous
from turnlog.server.rpc.matches.changing import seat_finder
from turnlog.server.rpc.servicer import Servicer, failure_of, rpc
from turnlog.server.rpc.statuses import status_of
from turnlog.v1 import errors_pb2 as reasons
from turnlog.v1 import match_service_pb2 as pb
from turnlog.v1.audit_service_pb2 import RefusedCommand
from turnlog.v1.envelope_pb2 import Command
from turnlog.v1.match_pb2 import View

REPLY_HEADERS = 32
KEPT_COMMAND_BYTES = 2000
KEPT_REASONS = (
    reasons.ERROR_REASON_RULE_REFUSED,
    reasons.ERROR_REASON_STALE_SEQ,
    reasons.ERROR_REASON_INVALID_ARGUMENT,
    reasons.ERROR_REASON_REQUEST_ID_REUSED,
    reasons.ERROR_REASON_GAME_FAULT,
)

logger = structlog.get_logger()


class Sent(NamedTuple):
    """A command that the referee has, and whose answer the caller is still owed."""

    job: Job
    ready: asyncio.Future[Any]
    """Done once the reply can be written: the job's answer, or a signed command's headers."""

    @property
    def move(self) -> Move:
        return cast(Move, self.job.change)

    async def wait(self) -> None:
        with suppress(Exception):
            await self.ready

    def abandon(self) -> None:
        """Nobody will read this answer. The command is still judged."""
        for future in (self.job.answer, self.ready):
            if not future.cancel() and not future.cancelled():
                future.exception()


class MoveServicer(Servicer):
    @rpc("Submit", access.PLAYERS)
    async def submit(self, caller: Caller, request: pb.SubmitRequest) -> bytes:
        await (sent := self._send(caller, request)).wait()
        return self._reply(caller, sent)

    @rpc("SubmitBatch", access.PLAYERS)
    async def submit_batch(
        self, caller: Caller, request: pb.SubmitBatchRequest
    ) -> pb.SubmitBatchResponse:
        require_batch(request.requests)
        share, response, batch = self.node.shares.of(caller), pb.SubmitBatchResponse(), []
        slicer = Slicer(share)
        try:
            for item in request.requests:
                await slicer.pause_if_due()
                batch.append(await self.send_in_turn(share, caller, item))
            for sent in batch:
                await slicer.pause_if_due()
                await sent.wait()
                response.results.add().MergeFromString(self.result(caller, sent))
        finally:
            for sent in batch:
                sent.abandon()
        _shorten(response, max(request.max_reply_bytes, checks.MAX_MESSAGE_BYTES))
        return response

    async def send_in_turn(self, share: Share, caller: Caller, request: pb.SubmitRequest) -> Sent:
        """A seat has only a few commands pending, so its opponent never queues behind many."""
        if not share.is_player:
            return self._send(caller, request, metered=True)
        pending = limits.lane(share, "commands", limits.PENDING_COMMANDS)
        await pending.acquire()
        sent = self._send(caller, request, metered=True)
        sent.job.answer.add_done_callback(lambda _: pending.release())
        return sent

    def _send(self, caller: Caller, request: pb.SubmitRequest, *, metered: bool = False) -> Sent:
        """Queue a command at once, so that commands keep their order. Never raises."""
        seat = request.seat
        try:
            if metered:
                access.require_role(caller, access.PLAYERS, "Play")
                self.node.quotas.spend(caller)
            access.require_match(caller, request.match_id)
            access.require_named(caller, seat, player_id := request.player_id)
            seat = caller.seat or seat
            move, retry = Move(seat, request), _retry_key(seat, request)
            resolve = (
                partial(_follow_player, caller, move, retry) if caller.seat or player_id else None
            )
            job = Job(move, retry, resolve, sender=caller.sender)
            self.referee.submit(request.match_id, job)
        except (Failure, Invalid) as error:
            job = Job(Move(seat, request))
            job.answer.set_exception(without_frames(error))
        if request.HasField("signed"):
            return Sent(job, asyncio.create_task(self._headers_since(request.signed.seq, job)))
        return Sent(job, job.answer)

    def result(self, caller: Caller, sent: Sent) -> bytes:
        """The SubmitResult of a command that is ready."""
        request_id = sent.move.request.request_id[: checks.MAX_ID]
        try:
            outcome = field_of(pb.SubmitResult.RESPONSE_FIELD_NUMBER, self._reply(caller, sent))
        except Exception as error:
            outcome = pb.SubmitResult(
                error=status_of(failure_of(error, "Submit"))
            ).SerializeToString()
        return outcome + field_of(pb.SubmitResult.REQUEST_ID_FIELD_NUMBER, request_id.encode())

    def _reply(self, caller: Caller, sent: Sent) -> bytes:
        """A SubmitResponse."""
        try:
            ready = sent.ready.result()
            match_state = sent.job.answer.result()
        except Exception as error:
            self._note_refusal(caller, sent, error)
            raise
        (seat, request), entry = sent.move, match_state.entry
        reply = encode_reply(match_state)
        if request.sign_receipt:
            reply += pb.SubmitResponse(receipt=self.node.signer.receipt(entry)).SerializeToString()
        if sent.ready is not sent.job.answer:
            reply += pb.SubmitResponse(header_bytes=ready).SerializeToString()
        try:
            reply += encode_events(match_state, seat)
            if request.return_view:
                view = fill_view(View(), match_state, seat).SerializeToString()
                reply += field_of(pb.SubmitResponse.VIEW_FIELD_NUMBER, view)
        except (GameFault, Overrun) as fault:
            # The command is in the log, so the caller must still get its receipt.
            if isinstance(fault, GameFault):
                logger.error("game_fault", match_id=request.match_id, error=str(fault))
        if metrics := self.node.telemetry.metrics:
            metrics.note_accepted(match_state.config.game.id)
        logger.info(
            "command_accepted",
            by=caller.name,
            match_id=request.match_id,
            seat=seat,
            request_id=request.request_id,
            seq=entry.seq,
        )
        return reply

    async def _headers_since(self, seq: int, job: Job) -> list[bytes]:
        """Without them the device reads the headers itself, so a failed read costs no receipt."""
        entry = (await job.answer).entry
        if (between := entry.seq - seq - 1) == 0:
            return [entry.header_bytes]
        if 0 < between < REPLY_HEADERS and seq > 0:
            with suppress(PersistenceError):
                read = self.store.log.entries
                entries = await self.threads.quick(read, entry.originator_id, seq, between)
                return [each.header_bytes for each in (*entries, entry)]
        return []

    def _note_refusal(self, caller: Caller, sent: Sent, error: Exception) -> None:
        failure, move, judged_at = as_failure(error), sent.move, sent.job.judged_at
        request, rule = move.request, _public_rule(failure, judged_at, move.seat)
        if rule == LINK_NEEDED:
            return  # It is a step of the protocol, and no dispute turns on it.
        if metrics := self.node.telemetry.metrics:
            metrics.note_refused(failure.reason_name, rule)
        if limits.may_log_refusal(self.node.shares.of(caller)):
            logger.info(
                "command_refused",
                by=caller.name,
                match_id=request.match_id[: checks.MAX_ID],
                seat=move.seat,
                request_id=request.request_id[: checks.MAX_ID],
                reason=failure.reason_name,
                **({"rule": rule} if rule else {}),
            )
        if judged_at and 1 <= move.seat <= len(judged_at.seats) and failure.reason in KEPT_REASONS:
            refusal = RefusedCommand(
                time=timestamp(self.referee.uptime.now()),
                seat=move.seat,
                after_seq=judged_at.seq,
                command=_kept_command(request),
                request_id=request.request_id,
                reason=failure.reason_name,
                rule=failure.metadata.get("rule", ""),
                message=failure.message,
            )
            self.node.follower.keep_refusal(request.match_id, refusal)


def _shorten(reply: pb.SubmitBatchResponse, most_bytes: int) -> None:
    """The commands are stored by now, so the caller must be able to read what became of them."""
    excess = reply.ByteSize() - most_bytes
    for result in reversed(reply.results):
        if excess <= 0:
            return
        if result.HasField("response"):
            size = result.ByteSize()
            result.response.ClearField("events")
            result.response.ClearField("view")
            result.response.ClearField("header_bytes")
            result.shortened = True
            excess -= size - result.ByteSize()


def _kept_command(request: pb.SubmitRequest) -> Command | None:
    signed = command_bytes(request.signed)
    if (len(signed) or request.command.ByteSize()) > KEPT_COMMAND_BYTES:
        return None
    try:
        return signed_command(request.signed) if signed else request.command
    except Invalid:
        return None


def _follow_player(
    caller: Caller, move: Move, retry: RetryKey | None, work: UnitOfWork
) -> tuple[Move, RetryKey | None]:
    """Make a player's command that of the seat which the player has now (GEN-25)."""
    request, head = move.request, work.head
    seat = seat_finder(caller, request)(work)
    if request.dice and caller.seat and head.config.settings.dice_from_services_only:
        raise Refusal("GEN-11", "This match takes given dice from services only.")
    if head.state is None:
        # A lobby has accepted no command, and its numbers may yet change.
        return Move(move.seat or seat, request), None
    return (move, retry) if seat == move.seat else (Move(seat, request), _retry_key(seat, request))


def require_batch(requests: Sized) -> None:
    limit = f"has {len(requests):,} commands; the limit is {checks.MAX_BATCH:,}"
    require(len(requests) <= checks.MAX_BATCH, "requests", limit)


def _public_rule(failure: Failure, judged_at: MatchState | None, seat: int) -> str:
    """The rule for logs and metrics: none, if its id could tell what only the seat may know."""
    rule = failure.metadata.get("rule", "")
    if not rule or rule.startswith("GEN-") or judged_at is None:
        return rule
    try:
        own, public = (visible_position(judged_at, viewer).state for viewer in (seat, SPECTATOR))
    except Exception:
        return ""  # The game's `view` is at fault, which the seat's next view will report.
    return rule if own == public else ""


def _retry_key(seat: int, request: pb.SubmitRequest) -> RetryKey | None:
    """Checks the request's size too. What only shapes the reply is no part of its content, and
    neither is what the command was offered for: a retry may take it from a later view."""
    sent, command = request.command, request.command.SerializeToString(deterministic=True)
    if request.HasField("signed") and request.signed.WhichOneof("encoding"):
        require(not command, "command", "must be unset when `signed` holds the command")
        command = command_bytes(request.signed)
        checks.require_size(len(command), checks.MAX_COMMAND_BYTES, "command")
        sent = command_of(request)
    if sent.HasField("offered_for"):
        unmarked = Command.FromString(sent.SerializeToString())
        unmarked.ClearField("offered_for")
        command = unmarked.SerializeToString(deterministic=True)
    require(command, "command", "is empty. Send one of the view's legal_commands.")
    checks.require_size(len(command) + len(request.dice), checks.MAX_COMMAND_BYTES, "command")
    if text := request.signed.command_json:
        require_unambiguous(text, request.command.DESCRIPTOR, "signed.command_json")
    if not request.request_id:
        return None
    checks.require_text(request.request_id, "request_id")
    expected = request.expected_seq if request.HasField("expected_seq") else ""
    conditions = f"{request.decision_id} {expected} {list(request.dice)}\n".encode()
    return RetryKey.of(f"seat {seat}", request.request_id, conditions + command, personal=False)
