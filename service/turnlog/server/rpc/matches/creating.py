"""The RPCs that create a match: from nothing, or from a position of another."""

from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from os import urandom
from typing import Any

from turnlog.engine import Refusal, require
from turnlog.engine.game import AnyGame, Game
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.erasable import TextKind
from turnlog.match.model.seat_terms import minds_its_secrets
from turnlog.match.model.seating import joint_forfeits
from turnlog.match.model.state import MatchState
from turnlog.match.rules.restoring import is_paused_by_restore
from turnlog.referee.changes import NewMatch, by_operator
from turnlog.referee.unit_of_work import UnitOfWork
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.rpc import checks
from turnlog.server.rpc.common.summaries import match_at
from turnlog.server.rpc.matches import playing_on
from turnlog.server.rpc.matches.changing import ChangingServicer, require_not_both
from turnlog.server.rpc.servicer import rpc
from turnlog.store.namespaces import match_id_in, tag_in
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import match_service_pb2 as pb

MAX_SEATS = 1000


class CreatingServicer(ChangingServicer):
    @rpc("CreateMatch", access.SERVICES)
    async def create_match(
        self, caller: Caller, request: pb.CreateMatchRequest
    ) -> pb.CreateMatchResponse:
        require(request.game, "game", "is required. ListGames names them.")
        game = self.store.games[request.game]
        require_not_both(request, "dice_from_seats", "dice_from_services_only")
        scripted = request.scripted or bool(request.script) or request.dice_from_seats
        from_services_only = scripted and not request.dice_from_seats
        advice = "1 cannot keep seats from giving dice. Leave it unset, or set dice_from_seats."
        require(not from_services_only or request.engine_version != 1, "engine_version", advice)
        terms = log.Created(
            seats=request.seats or max(len(request.player_ids), *request.bots, game.seats[0]),
            options=request.options,
            scripted=scripted,
            dice_from_services_only=from_services_only or request.dice_from_services_only,
            lobby_timeout=request.lobby_timeout,
            idle_timeout=request.idle_timeout,
            rules_version=request.rules_version,
            engine_version=request.engine_version,
            signed_play=request.signed_play,
            rematch_offers=request.rematch_offers,
        )
        if request.HasField("start_timeout"):
            terms.start_timeout.CopyFrom(request.start_timeout)
        opening = log.Opening(script=request.script)
        if request.HasField("position"):
            checks.require_size(request.position.ByteSize(), checks.MAX_POSITION_BYTES, "position")
            opening.position.CopyFrom(request.position)
        if caller.tag:  # A restore may have lost the name, while its tokens live on.
            await self.threads.quick(self.store.namespaces.add, caller.namespace)
        return pb.CreateMatchResponse(**await self._create(caller, request, game, terms, opening))

    @rpc("ForkMatch", access.STAFF)
    async def fork_match(
        self, caller: Caller, request: pb.ForkMatchRequest
    ) -> pb.ForkMatchResponse:
        if request.after_restore:
            return await self._fork_after_restore(caller, request)
        require(request.seq, "seq", "is required")
        head = await self.visible_head(caller, request.match_id)
        if not head.is_over:
            raise Refusal("GEN-20", "The match is not over, so a fork would give its secrets away.")
        origin = await self.history.state_at(caller, head, request.seq)
        if origin.state is None or origin.is_over:
            raise Refusal("GEN-20", "Play was not under way after entry {seq}.", seq=origin.seq)
        if request.same_players:
            access.require_role(caller, access.STEWARDS, "ForkMatch with same_players")
            _require_only(request, "same_players", "seq")
            fork_id = _new_match_id(caller, tag_in(head.match_id), request.request_id)
            return await self._play_on(caller, request, origin, fork_id)
        game = self.store.games[origin.config.created.game]
        terms, opening = _fork_of(origin, request)
        return pb.ForkMatchResponse(**await self._create(caller, request, game, terms, opening))

    async def _fork_after_restore(
        self, caller: Caller, request: pb.ForkMatchRequest
    ) -> pb.ForkMatchResponse:
        """Each of its two steps can be asked for again, by anyone who may ask at all."""
        access.require_role(caller, access.STEWARDS & access.AUDITORS, "ForkMatch after a restore")
        _require_only(request, "after_restore")
        head = await self.visible_head(caller, request.match_id)
        fork_id = match_id_from(tag_in(head.match_id), f"turnlog restore v1\n{head.match_id}")

        def call_off(work: UnitOfWork) -> None:
            _require_paused_by_restore(work.head)
            _shuffles(work.head.config.game, request)  # It refuses now, while that costs nothing.
            by_operator(log.Aborted(), playing_on.CALLED_OFF.format(fork_id))(work)

        if not head.is_over:
            head = await self._commit(caller, head.match_id, request, call_off)
        origin = head
        while origin.is_over:
            origin = await self.history.state_at(caller, head, origin.seq - 1)
        _require_paused_by_restore(origin)
        return await self._play_on(caller, request, origin, fork_id)

    async def _play_on(
        self, caller: Caller, request: pb.ForkMatchRequest, origin: MatchState, fork_id: str
    ) -> pb.ForkMatchResponse:
        named = await match_at(self.node, caller, origin)
        lasting = await self.threads.quick(self.store.texts.lasting_labels, origin.match_id)
        game, labels = self.store.games[named.game], checks.checked_labels(named.labels)
        new = playing_on.same_table(game, *_fork_of(origin, request), named, labels)

        def create(work: UnitOfWork) -> None:
            if not work.exists:
                begin(new, lasting, work)
                playing_on.wait_for_players(work)

        fork = await self._commit(caller, fork_id, request, create)
        return pb.ForkMatchResponse(**await self._reply(caller, fork))

    async def _create(
        self,
        caller: Caller,
        request: pb.CreateMatchRequest | pb.ForkMatchRequest,
        game: AnyGame,
        terms: log.Created,
        opening: log.Opening,
    ) -> dict[str, Any]:
        players = list(request.player_ids)
        require(len(players) <= MAX_SEATS, "player_ids", f"lists {len(players):,} players")
        if terms.seats in game.seats:
            require(len(players) <= terms.seats, "player_ids", f"lists more than {terms.seats}")
        for index, player_id in enumerate(players):
            checks.require_text(player_id, f"player_ids[{index}]")
            unique = not player_id or player_id not in players[:index]
            require(unique, f"player_ids[{index}]", "names a player twice")
            require(not player_id or index + 1 not in request.bots, "bots", "names a player's seat")
        if request.HasField("clock"):
            terms.clock.CopyFrom(request.clock)
        terms.substitute, terms.host_seat = request.substitute, request.host_seat
        terms.allowed_proposals.extend(request.allowed_proposals)
        terms.proposal_limit = request.proposal_limit
        terms.entry_limit = self.node.settings.entry_limit
        labels = checks.checked_labels(request.labels)
        lasting = checks.checked_lasting(request.labels, request.lasting_labels)
        new = NewMatch(game, terms, opening, players, request.bots, labels, request.start)
        tag = tag_in(terms.origin.match_id) or caller.tag or ""
        match_id = _new_match_id(caller, tag, request.request_id)
        match_state = await self._commit(caller, match_id, request, partial(begin, new, lasting))
        return await self._reply(caller, match_state)


def _fork_of(origin: MatchState, request: pb.ForkMatchRequest) -> tuple[log.Created, log.Opening]:
    assert origin.state is not None
    old = origin.config.created
    terms = log.Created(
        seats=old.seats,
        options=old.options,
        rules_version=old.rules_version,
        origin=origin.entry.receipt,
        resigned_seats=origin.resigned,
        joint_forfeits=[
            log.Resigned(seat=first, with_seats=others)
            for first, *others in joint_forfeits(origin.seats)
        ],
        shuffle_unseen=_shuffles(origin.config.game, request),
        signed_play=old.signed_play,
        start_timeout=old.start_timeout if old.HasField("start_timeout") else None,
    )
    opening = log.Opening()
    envelopes(origin.config.game).wrap(origin.state, opening.position)
    return terms, opening


def _require_only(request: pb.ForkMatchRequest, flag: str, *others: str) -> None:
    allowed = ("match_id", "request_id", "keep_order", flag, *others)
    for field, _ in request.ListFields():
        require(field.name in allowed, field.name, f"cannot be set together with {flag}")


def _require_paused_by_restore(match_state: MatchState) -> None:
    if not is_paused_by_restore(match_state):
        raise Refusal("GEN-42", "The match is not paused by a restore.")


def _shuffles(game: AnyGame, request: pb.ForkMatchRequest) -> bool:
    require_not_both(request, "keep_order", "shuffle_unseen")
    if request.keep_order:
        return False
    reason = f"is required, since {game.name} has secrets and does not say how to shuffle them"
    require(minds_its_secrets(game, "shuffle_unseen"), "keep_order", reason)
    return type(game).shuffle_unseen is not Game.shuffle_unseen


def begin(new: NewMatch, lasting: Sequence[str], work: UnitOfWork) -> None:
    for label in lasting:
        work.digest_of(TextKind.LASTING, label)
    new(work)


def _new_match_id(caller: Caller, tag: str, request_id: str) -> str:
    """A retry names the same match, on any node, and so finds the first answer."""
    if not request_id:
        return match_id_in(tag, urandom(16))
    return match_id_from(tag, f"turnlog match v1\n{caller.name}\n{request_id}")


def match_id_from(tag: str, text: str) -> str:
    return match_id_in(tag, sha256(text.encode()).digest())
