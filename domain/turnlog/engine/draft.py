"""An entry in the making."""

from collections.abc import Sequence

from google.protobuf.message import Message

from turnlog.engine import clocks
from turnlog.engine.acts import Act
from turnlog.engine.chance import Source
from turnlog.engine.entry import OVER
from turnlog.engine.errors import Refusal, game_code, require_range
from turnlog.engine.game import Awaited
from turnlog.engine.moment import Moment
from turnlog.engine.play import Play, ranked
from turnlog.engine.seating import seats_after
from turnlog.engine.times import set_millis
from turnlog.v1 import log_pb2 as log

CHANGE_FIELDS: dict[type[Message], str] = {
    type(getattr(log.Header(), field.name)): field.name
    for field in log.Header.DESCRIPTOR.oneofs_by_name["change"].fields
}


class Draft:
    """Starts as an entry that changes nothing. The general rules then fill it in, or refuse."""

    __slots__ = ("_source", "act", "asks", "before", "body", "header", "state", "time")

    def __init__(self, before: Moment, act: Act, time: int, salt: bytes, source: Source) -> None:
        self.before = before
        self.act = act
        self.time = max(time, before.entry.time)
        self.state = before.state
        self.asks: Sequence[Awaited] = before.asks
        self._source = source
        self.header = header = log.Header(
            match_id=before.match_id,
            seq=before.seq + 1,
            status=before.header.status,
            previous_hash=before.entry.hash,
            note_digest=act.note_digest,
        )
        actor = header.actor
        actor.kind, actor.seat = act.actor, act.seat
        set_millis(header.time, self.time)
        getattr(header, CHANGE_FIELDS[type(act.change)]).CopyFrom(act.change)
        last = before.entry.body
        self.body = log.Body(
            salt=salt,
            request_id=act.request_id,
            draw_count=last.draw_count,
            script_count=last.script_count,
        )

    def play(self) -> Play:
        terms, dice = self.before.terms, self.act.dice
        if dice:
            if not terms.brief.scripted:
                raise Refusal("GEN-11", "This match rolls its own dice.")
            for face in dice:
                require_range(face, 1, terms.game.die_sides, "dice")
            self.body.dice.extend(dice)
        return Play(terms.game, self.before.position, self.body, self._source, terms.script)

    def adopt(self, play: Play) -> None:
        self.state, self.asks = play.table.state, play.awaited
        terms = self.before.terms
        if play.result is not None:
            self.end(log.MATCH_STATUS_ENDED, play.result)
        elif self.before.seq + 1 >= terms.entry_limit:
            with game_code(terms.game.id):
                standing = terms.game.standing(play.table)
            result = ranked(play.table, log.END_REASON_ENTRY_LIMIT, "GEN-17", standing, won=False)
            self.end(log.MATCH_STATUS_ENDED, result)

    def end(self, status: log.MatchStatus.ValueType, result: log.Result) -> None:
        self.header.status = status
        self.header.result.CopyFrom(result)
        self.asks = ()

    def finish(self, seed: bytes) -> None:
        header, before = self.header, self.before
        if header.status in OVER:
            if not before.is_over:
                header.seed = seed
            return
        seats = before.seats if self.act.command else seats_after(before.seats, header)
        clocks.open_decisions(header, before, self.asks)
        if before.terms.clocked and header.status != log.MATCH_STATUS_LOBBY:
            clocks.run_clocks(header, before, self.act, self.asks, seats)
        clocks.set_due_time(header, before, self.asks, seats, self.time)
