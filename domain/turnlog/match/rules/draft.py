"""An entry in the making."""

from collections.abc import Sequence

from google.protobuf.message import Message

from turnlog.engine.chance import Source
from turnlog.engine.errors import Refusal, game_code, require_range
from turnlog.engine.game import AnyPosition, Awaited
from turnlog.engine.table import Position
from turnlog.match.gameplay.play import Play
from turnlog.match.gameplay.results import full_result, team_messages
from turnlog.match.model.actions import BOT, CLOCK, FORCED, Action
from turnlog.match.model.entry import OVER
from turnlog.match.model.seating import joint_forfeits, seat_results, seats_after
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import set_millis
from turnlog.match.model.undoable import LEAVES_PLAY_ALONE, UndoableMove
from turnlog.match.rules import clocks, idle, returning
from turnlog.match.rules.forced import mark_forced
from turnlog.match.rules.seat_clocks import SeatClocks, restore_clocks
from turnlog.v1 import log_pb2 as log

CHANGE_FIELDS: dict[type[Message], str] = {
    type(getattr(log.Header(), field.name)): field.name
    for field in log.Header.DESCRIPTOR.oneofs_by_name["change"].fields
}


class Draft:
    """Starts as an entry that changes nothing. The general rules then fill it in, or refuse."""

    __slots__ = (
        "_has_marks", "_position", "_source", "_undone", "action", "before", "body", "decisions",
        "header", "state", "time",
    )  # fmt: skip

    def __init__(
        self, before: MatchState, action: Action, time: int, salt: bytes, source: Source
    ) -> None:
        self.before = before
        self.action = action
        self.time = max(time, before.entry.time)
        self.state = before.state
        self.decisions: Sequence[Awaited] = before.decisions
        self._source = source
        signing = before.signing
        self._has_marks = signing is not None and signing.has_marks and signing.closed_seq > 0
        self._position: AnyPosition | None = None
        """The position after the entry, once something has been played."""
        self._undone: UndoableMove | None = None
        self.header = header = log.Header(
            match_id=before.match_id,
            seq=before.seq + 1,
            status=before.header.status,
            previous_hash=before.entry.hash,
            note_digest=action.note_digest,
        )
        actor = header.actor
        actor.kind, actor.seat = action.actor, action.seat
        has_caller = action.caller_role and action.actor not in (CLOCK, BOT, FORCED)
        if has_caller and before.config.general.records_callers:
            header.caller_role, header.caller_digest = action.caller_role, action.caller_digest
        set_millis(header.time, self.time)
        getattr(header, CHANGE_FIELDS[type(action.change)]).CopyFrom(action.change)
        last = before.entry.body
        self.body = log.Body(salt=salt, draw_count=last.draw_count, script_count=last.script_count)
        if action.request_id and not before.config.general.omits_request_ids:
            self.body.request_id = action.request_id

    def play(self) -> Play:
        config, dice = self.before.config, self.action.dice
        if dice:
            if not config.settings.scripted:
                raise Refusal("GEN-11", "This match rolls its own dice.")
            for face in dice:
                require_range(face, 1, config.game.die_sides, "dice")
            self.body.dice.extend(dice)
        position = self.before.position
        return Play(config.game, position, self.body, self._source, config.script, config.general)

    def adopt(self, play: Play) -> None:
        self.state, self.decisions = play.table.state, play.awaited
        config = self.before.config
        self._position = play.table
        if play.result is not None:
            self.end_with_ranks(play.result)
        elif self.before.seq + 1 >= config.entry_limit and not self.end_if_won():
            with game_code(config.game.id):
                standing = config.game.standing(play.table)
            self.end_with_ranks(self.ranked(log.END_REASON_ENTRY_LIMIT, "GEN-17", standing))

    def ranked(
        self,
        reason: log.EndReason.ValueType,
        rule: str,
        merits: Sequence[int],
        *,
        won: bool = False,
    ) -> log.Result:
        """The result if the match ends with this entry, given how well each seat has done."""
        config, position = self.before.config, self._position or self.before.position
        return full_result(config.game, position, config.general, reason, rule, merits, won=won)

    def take_back(self, move: UndoableMove) -> None:
        """Restore the position before a move. The count of draws stays, and so do the next dice."""
        config = self.before.config
        self._undone, self.state = move, move.state
        self._position = Position(config.setup, move.state, self.before.resigned)
        with game_code(config.game.id):
            self.decisions = config.game.awaited(self._position)

    def end_if_won(self) -> bool:
        """End a match that will not be played on, if a seat has already won it (GEN-22)."""
        config, position = self.before.config, self._position or self.before.position
        with game_code(config.game.id):
            ranks = config.general.keeps_settled_wins and config.game.settled_ranks(position)
        if ranks:
            merits = [-rank for rank in ranks]
            self.end_with_ranks(self.ranked(log.END_REASON_RULES, "GEN-22", merits, won=True))
        return bool(ranks)

    def end_with_ranks(self, result: log.Result) -> None:
        """Seats that forfeited together share the best of their ranks (GEN-13)."""
        for together in joint_forfeits(seats_after(self.before.seats, self.header)):
            for seat in together:
                result.ranks[seat - 1] = min(result.ranks[other - 1] for other in together)
        self.end(log.MATCH_STATUS_ENDED, result)

    def end(self, status: log.MatchStatus.ValueType, result: log.Result) -> None:
        self.header.status = status
        self.header.result.CopyFrom(result)
        self.decisions = ()
        if self.before.config.general.has_seat_choices and self.state is not None:
            seats = seats_after(self.before.seats, self.header)
            self.header.result.seats.extend(seat_results(seats))
        if self.state is not None and not result.teams:
            self.header.result.teams.extend(team_messages(self.before.config.teams))

    def finish(self, seed: bytes) -> None:
        header, before = self.header, self.before
        if before.header.HasField("proposal"):
            self._carry_proposal()
        if header.status in OVER:
            if not before.is_over:
                header.seed = seed
            return
        seats = before.seats if self.action.command else seats_after(before.seats, header)
        clocks.open_decisions(header, before, self.decisions, all_new=self._undone is not None)
        if self._has_marks and self.decisions:
            clocks.mark_decisions(header, before, self.decisions, self._position or before.position)
        if before.config.clocked and self._undone is not None:
            restore_clocks(header, before, self._undone, seats)
        elif before.config.clocked and header.status != log.MATCH_STATUS_LOBBY:
            seat_clocks = SeatClocks(header, before, self.action, self.decisions, self._position)
            for seat in seats:
                seat_clocks.write(seat)
        elif before.config.general.silence_forfeits and header.status != log.MATCH_STATUS_LOBBY:
            idle.set_deadlines(header, before, seats, before.interruption_in(self._position))
        if before.config.settings.substitute and before.config.general.bots_wait:
            returning.await_lone_player(header, before, seats, self._position or before.position)
        if before.config.has_offers and self.state is not None:
            game = before.config.game
            with game_code(game.id):
                offered = game.offered(self._position or before.position)
            if offered:
                header.offered_seats.extend(sorted(set(offered)))
        is_running = header.status == log.MATCH_STATUS_RUNNING
        if is_running and any(seats[asked.seat - 1].forced_moves for asked in self.decisions):
            position = self._position or before.position
            mark_forced(header, before.config.game, position, self.decisions, seats)
        clocks.set_due_time(header, before, self.decisions, seats, self.time)

    def _carry_proposal(self) -> None:
        """The open proposal stays open, or lapses, unless this entry answers it (GEN-27)."""
        header, change = self.header, self.header.WhichOneof("change")
        if change not in LEAVES_PLAY_ALONE:
            self.close_proposal(self.before.header.proposal, log.PROPOSAL_OUTCOME_LAPSED)
        elif change != "answered":
            header.proposal.CopyFrom(self.before.header.proposal)

    def close_proposal(
        self, proposal: log.Proposal, outcome: log.ProposalOutcome.ValueType
    ) -> None:
        closed = self.header.closed_proposal
        closed.CopyFrom(proposal)
        closed.ClearField("awaited_seats")
        closed.outcome = outcome
