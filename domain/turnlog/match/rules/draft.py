"""An entry in the making."""

from collections.abc import Sequence

from google.protobuf.message import Message

from turnlog.engine.chance import Source
from turnlog.engine.errors import Refusal, game_code, require_range
from turnlog.engine.game import AnyPosition, Awaited
from turnlog.match.gameplay.play import Play, ranked
from turnlog.match.model.actions import Action
from turnlog.match.model.entry import OVER
from turnlog.match.model.seating import seats_after
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import set_millis
from turnlog.match.rules import clocks
from turnlog.old_names import keeps_old_names
from turnlog.v1 import log_pb2 as log

CHANGE_FIELDS: dict[type[Message], str] = {
    type(getattr(log.Header(), field.name)): field.name
    for field in log.Header.DESCRIPTOR.oneofs_by_name["change"].fields
}


@keeps_old_names
class Draft:
    """Starts as an entry that changes nothing. The general rules then fill it in, or refuse."""

    __slots__ = (
        "_position", "_source", "action", "before", "body", "decisions", "header", "state", "time",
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
        self._position: AnyPosition | None = None
        """The position after the entry, once something has been played."""
        self.header = header = log.Header(
            match_id=before.match_id,
            seq=before.seq + 1,
            status=before.header.status,
            previous_hash=before.entry.hash,
            note_digest=action.note_digest,
        )
        actor = header.actor
        actor.kind, actor.seat = action.actor, action.seat
        set_millis(header.time, self.time)
        getattr(header, CHANGE_FIELDS[type(action.change)]).CopyFrom(action.change)
        last = before.entry.body
        self.body = log.Body(
            salt=salt,
            request_id=action.request_id,
            draw_count=last.draw_count,
            script_count=last.script_count,
        )

    def play(self) -> Play:
        config, dice = self.before.config, self.action.dice
        if dice:
            if not config.settings.scripted:
                raise Refusal("GEN-11", "This match rolls its own dice.")
            for face in dice:
                require_range(face, 1, config.game.die_sides, "dice")
            self.body.dice.extend(dice)
        return Play(config.game, self.before.position, self.body, self._source, config.script)

    def adopt(self, play: Play) -> None:
        self.state, self.decisions = play.table.state, play.awaited
        config = self.before.config
        self._position = play.table
        if play.result is not None:
            self._end_with_ranks(play.result)
        elif self.before.seq + 1 >= config.entry_limit and not self.end_if_won():
            with game_code(config.game.id):
                standing = config.game.standing(play.table)
            result = ranked(play.table, log.END_REASON_ENTRY_LIMIT, "GEN-17", standing, won=False)
            self._end_with_ranks(result)

    def end_if_won(self) -> bool:
        """End a match that will not be played on, if a seat has already won it (GEN-22)."""
        config, position = self.before.config, self._position or self.before.position
        with game_code(config.game.id):
            ranks = config.general.keeps_settled_wins and config.game.settled_ranks(position)
        if ranks:
            scores = [-rank for rank in ranks]
            self._end_with_ranks(ranked(position, log.END_REASON_RULES, "GEN-22", scores, won=True))
        return bool(ranks)

    def _end_with_ranks(self, result: log.Result) -> None:
        """Seats that forfeited together share the best of their ranks (GEN-13)."""
        seats = seats_after(self.before.seats, self.header)
        for seat in (seat for seat in seats if seat.joint_forfeit_seq):
            together = [s.seat for s in seats if s.joint_forfeit_seq == seat.joint_forfeit_seq]
            result.ranks[seat.seat - 1] = min(result.ranks[number - 1] for number in together)
        self.end(log.MATCH_STATUS_ENDED, result)

    def end(self, status: log.MatchStatus.ValueType, result: log.Result) -> None:
        self.header.status = status
        self.header.result.CopyFrom(result)
        self.decisions = ()

    def finish(self, seed: bytes) -> None:
        header, before = self.header, self.before
        if header.status in OVER:
            if not before.is_over:
                header.seed = seed
            return
        seats = before.seats if self.action.command else seats_after(before.seats, header)
        clocks.open_decisions(header, before, self.decisions)
        if before.config.clocked and header.status != log.MATCH_STATUS_LOBBY:
            interruption = before.interruption_in(self._position)
            clocks.run_clocks(header, before, self.action, self.decisions, seats, interruption)
        clocks.set_due_time(header, before, self.decisions, seats, self.time)
