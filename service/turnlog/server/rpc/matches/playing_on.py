"""The table at which play goes on, when a match is forked for the same players."""

from collections.abc import Sequence

from turnlog.engine.game import AnyGame
from turnlog.match.model.callers import NOBODY
from turnlog.referee.changes import NewMatch, by_operator
from turnlog.referee.unit_of_work import UnitOfWork
from turnlog.v1 import log_pb2 as log
from turnlog.v1.match_pb2 import Match

CALLED_OFF = "The server was restored from a backup. Play goes on in match {}, with fresh dice."
WAITING = "This match goes on from another. It waits until its players are back."


def same_table(
    game: AnyGame, terms: log.Created, opening: log.Opening, old: Match, labels: Sequence[str]
) -> NewMatch:
    """A bot keeps its seat, unless it stood in for a player who may come back."""
    before = old.terms
    if before.HasField("clock"):
        terms.clock.CopyFrom(before.clock)
    terms.idle_timeout.CopyFrom(before.idle_timeout)
    terms.lobby_timeout.CopyFrom(before.lobby_timeout)
    terms.substitute, terms.host_seat = before.substitute, before.host_seat
    terms.allowed_proposals.extend(before.allowed_proposals)
    terms.proposal_limit, terms.entry_limit = before.proposal_limit, before.entry_limit
    terms.scripted, terms.rematch_offers = before.scripted, before.rematch_offers
    terms.dice_from_services_only = before.dice_from_services_only or (
        before.scripted and before.engine_version < 3
    )
    bots = {seat.seat: seat.bot for seat in old.seats if seat.bot and not seat.timed_out}
    people = [seat for seat in old.seats if seat.seat not in bots]
    must_join = any(seat.public_key or not seat.player_id for seat in people)
    players = ["" if seat.seat in bots else seat.player_id for seat in old.seats]
    return NewMatch(
        game, terms, opening, players, bots, labels, start=not must_join, reserve_only=must_join
    )


def wait_for_players(work: UnitOfWork) -> None:
    """They have no tokens for the new match yet, so no clock may run. A service can end this."""
    head = work.head
    if head.config.clocked and head.header.status == log.MATCH_STATUS_RUNNING:
        work.sender = NOBODY
        by_operator(log.Paused(), WAITING)(work)
