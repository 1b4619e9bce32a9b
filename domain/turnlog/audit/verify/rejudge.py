"""Decides every entry of a match again, and compares the outcome with what was recorded."""

from collections.abc import Iterable
from itertools import zip_longest

from google.protobuf.message import DecodeError

from turnlog.audit.verify.chain import Failed
from turnlog.audit.verify.headers.step import wrong_field
from turnlog.audit.verify.plugins import PluginDisagrees, is_deterministic
from turnlog.engine import Invalid, Refusal, copy_of
from turnlog.engine.chance import SEED_BYTES, Source, commitment
from turnlog.engine.errors import GameFault, game_code
from turnlog.engine.words import Verbatim, say
from turnlog.match.aggregate import Match, first_entry
from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.versions import is_plugin
from turnlog.match.model.actions import BOT, Action
from turnlog.match.model.entry import OVER, SALT_BYTES, Entry
from turnlog.match.model.state import MatchState
from turnlog.match.rules.clocks import awaited_bot, call_off_action, clock_action
from turnlog.match.rules.forced import forced_action
from turnlog.v1.envelope_pb2 import Event
from turnlog.v1.log_pb2 import Body, Draw, Header
from turnlog.v1.verdict_pb2 import FAULT_KIND_DAMAGED, FAULT_KIND_DICE, FAULT_KIND_RULES


def opens(first: Entry, seed: bytes) -> bool:
    """Whether this is the seed that the first entry committed to."""
    return len(seed) == SEED_BYTES and commitment(seed) == first.header.created.seed_commitment


class Rejudge:
    """Feed it a match's entries in order. Without the seed, recorded draws are taken on trust."""

    def __init__(self, games: Catalog, seed: bytes) -> None:
        self._games = games
        self._seed = seed
        self.match: Match | None = None
        self._source: Source | None = None
        """The present entry's dice, once it has passed the checks that need no rules."""
        self.rolls: dict[int, list[int]] = {}
        """For each seat, how often each face came up."""

    def check(self, entry: Entry) -> MatchState:
        self._source = None
        try:
            return self._check(entry)
        except Failed as failure:
            match, source = self.match, self._source
            game = match.head.config.game if match else self._games[entry.header.created.game]
            is_judged = source is not None or match is None
            if not (is_plugin(game) and is_judged) or failure.fault.kind == FAULT_KIND_DAMAGED:
                raise
            steady = match is None or source is None or is_deterministic(match, entry, source)
            raise PluginDisagrees(failure, game.id, deterministic=steady) from None

    def fails_on_default(self, time: int) -> bool:
        """Whether the game's code fails on what is due at `time`, as GEN-23 has it."""
        if self.match is None:
            return False
        head, game = self.match.head, self.match.head.config.game
        try:
            action = forced_action(head) or clock_action(head, time)
            if action is None and (seat := awaited_bot(head)):
                with game_code(game.id):
                    default = game.default(head.position, seat)
                action = Action.sending(BOT, seat, envelopes(game).command(default))
            if action is not None:
                self.match.judge(action, time, bytes(SALT_BYTES))
        except (Refusal, Invalid, GameFault) as error:
            return call_off_action(head, error) is not None
        return False

    def _check(self, entry: Entry) -> MatchState:
        seq = entry.seq
        try:
            if self.match is None:
                self.match = self._open(entry)
            else:
                self._follow(self.match, entry)
        except Refusal as refusal:
            message = say(
                "Entry {seq} breaks rule {rule}: {why}",
                seq=Verbatim(seq),
                rule=Verbatim(refusal.rule),
                why=refusal.message,
            )
            raise Failed(seq, FAULT_KIND_RULES, message) from None
        except (Invalid, GameFault) as fault:
            raise Failed(
                seq,
                FAULT_KIND_RULES,
                say("Entry {seq} cannot be played: {why}", seq=Verbatim(seq), why=Verbatim(fault)),
            ) from None
        except DecodeError:
            raise Failed(
                seq, FAULT_KIND_DAMAGED, say("Entry {seq} cannot be read.", seq=Verbatim(seq))
            ) from None
        return self.match.head

    def _open(self, entry: Entry) -> Match:
        match_state = MatchState.opening(self._games, entry)
        match_state.config.check()
        body, role = entry.body, entry.header.caller_role
        expected = first_entry(
            match_state.config, match_state.match_id, entry.time, body.salt, body.request_id, role
        )
        _compare(match_state, entry, *expected)
        return Match.at(match_state, self._seed)

    def _follow(self, match: Match, entry: Entry) -> None:
        seq, revealed = entry.seq, entry.header.seed
        if revealed and not opens(match.head.first, revealed):
            message = say(
                "The seed in entry {seq} is not the one that entry 1 locked in.", seq=Verbatim(seq)
            )
            raise Failed(seq, FAULT_KIND_DICE, message)
        if entry.header.status in OVER and not match.head.is_over and not revealed:
            raise Failed(
                seq,
                FAULT_KIND_DICE,
                say("Entry {seq} ends the match but does not reveal its seed.", seq=Verbatim(seq)),
            )
        drawn = [draw for draw in entry.body.draws if not draw.scripted]
        done = match.head.entry.body.draw_count
        action = Action.behind(entry)
        source = match.dice(action) if self._seed else _on_trust(drawn, done)
        for n, draw in enumerate(drawn, start=done):
            true = source(n, draw.sides) if draw.sides > 0 else 0
            if draw.value != true or not true:
                message = say(
                    "Entry {seq} records a draw of {value}, but the seed gives {true}.",
                    seq=Verbatim(seq),
                    value=Verbatim(draw.value),
                    true=Verbatim(true),
                )
                raise Failed(seq, FAULT_KIND_DICE, message)
        self._source = source
        draft = match.judge(action, entry.time, entry.body.salt, source)
        _compare(match.head, entry, draft.header, draft.body)
        match.accept(entry, draft)
        for draw in drawn:
            if draw.seat:
                self.rolls.setdefault(draw.seat, [0] * draw.sides)[draw.value - 1] += 1


def _on_trust(drawn: list[Draw], first: int) -> Source:
    def source(n: int, sides: int) -> int:
        if n - first >= len(drawn):
            raise GameFault("its move takes more draws than it records.")
        return min(max(drawn[n - first].value, 1), sides)

    return source


def _compare(before: MatchState, entry: Entry, header: Header, body: Body) -> None:
    seq, recorded = entry.seq, entry.body
    if body != recorded:
        if body.draws != recorded.draws or body.draw_count != recorded.draw_count:
            message = say(
                "Entry {seq} does not record the draws that its move takes from the seed.",
                seq=Verbatim(seq),
            )
            raise Failed(seq, FAULT_KIND_DICE, message)
        if difference := _first_difference(before, recorded.events, body.events):
            raise Failed(
                seq,
                FAULT_KIND_RULES,
                say(
                    "Entry {seq} records {difference}.",
                    seq=Verbatim(seq),
                    difference=Verbatim(difference),
                ),
            )
        # Bytes packed in an Any have no canonical form, so equal facts may differ in them.
        rest, recorded_rest = copy_of(body), copy_of(recorded)
        for part in (rest, recorded_rest):
            part.ClearField("events")
            if part.command.HasField("plugin"):
                part.command.plugin.ClearField("value")
        if rest != recorded_rest:
            raise Failed(
                seq,
                FAULT_KIND_RULES,
                say("Entry {seq} holds what no referee would write.", seq=Verbatim(seq)),
            )
    header.body_digest = entry.header.body_digest
    if header != entry.header:
        fields = (field.name for field in Header.DESCRIPTOR.fields)
        name = next((f for f in fields if getattr(header, f) != getattr(entry.header, f)), "header")
        raise wrong_field(seq, name)


def _first_difference(before: MatchState, recorded: Iterable[Event], true: Iterable[Event]) -> str:
    game, opened = before.config.game, envelopes(before.config.game).open_event

    def told(event: Event | None) -> str:
        if event is None:
            return "nothing more"
        try:
            return repr(
                game.describe(before.config.setup, opened(event)) or type(opened(event)).__name__
            )
        except Exception:
            return "an event that makes no sense"

    for one, other in zip_longest(recorded, true):
        if None in (one, other) or (one.rule, opened(one)) != (other.rule, opened(other)):
            same_words = told(one) == told(other)
            gives = "other details" if same_words else told(other)
            return f"{told(one)} where the rules give {gives}"
    return ""
