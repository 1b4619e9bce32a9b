"""An entry in plain sentences, in the present reader's words."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from turnlog.engine.errors import game_code
from turnlog.engine.optional_parts import Step
from turnlog.engine.words import Who, listing, say, sentences
from turnlog.engine.words import tell as told
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.config import MatchConfig
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import millis, span
from turnlog.match.sight import visible_events
from turnlog.match.words.changes import tell_change, tell_closing
from turnlog.match.words.results import tell_result
from turnlog.v1 import log_pb2 as log
from turnlog.v1.envelope_pb2 import Event


class Sentence(NamedTuple):
    rule: str
    text: str
    working: Sequence[Step] = ()


def tell(config: MatchConfig, header: log.Header, events: Iterable[Event]) -> list[Sentence]:
    """The entry's sentences, given the events that the listener may see."""
    found = [Sentence(*change)] if (change := tell_change(config, header)) else []
    for team in config.teams if header.HasField("started") else ():
        found.append(
            Sentence("GEN-38", say("{partners} are a team.", partners=listing(map(Who, team))))
        )
    if closing := tell_closing(header):
        found.append(Sentence(*closing))
    found += _of_events(config, events)
    waits = millis(header.awaited_return.deadline) - millis(header.time)
    if header.HasField("awaited_return") and waits == config.idle_timeout:
        who = Who(header.awaited_return.seat)
        text = say("The bots wait up to {time} for {who}.", time=span(waits), who=who)
        found.append(Sentence("GEN-41", text))
    if header.HasField("result"):
        found.append(Sentence(header.result.rule, tell_result(header.result)))
    return found


def tell_latest(match_state: MatchState, viewer: int, events: Iterable[Event]) -> list[Sentence]:
    """As `tell`, and for the proposal of a take-back also what it would undo."""
    found = tell(match_state.config, match_state.header, events)
    to_seq = match_state.header.proposed.to_seq
    moves = tell_undoable(match_state, viewer, to_seq) if to_seq else ()
    if undone := [text for _, texts in moves for text in texts]:
        found.insert(
            1, Sentence("GEN-29", say("It would undo this: {moves}", moves=sentences(*undone)))
        )
    return found


def tell_undoable(
    match_state: MatchState, viewer: int, to_seq: int
) -> Iterator[tuple[int, list[str]]]:
    """Each move that a take-back to that entry would undo, by the entry before it."""
    config = match_state.config
    for move in match_state.undoable:
        if move.header.seq >= to_seq:
            events = visible_events(config.game, move.events, viewer)
            texts = [sentence.text for sentence in _of_events(config, events)]
            yield move.header.seq, texts or [say("{who} {:makes|make} a move.", who=Who(move.seat))]


def _of_events(config: MatchConfig, events: Iterable[Event]) -> list[Sentence]:
    game, found = config.game, []
    with game_code(game.id):
        for event in events:
            fact = envelopes(game).open_event(event)
            if text := game.describe(config.setup, fact):
                working = [
                    Step(rule, told(line)) for rule, line in game.explain(config.setup, fact)
                ]
                found.append(Sentence(event.rule, told(text), working))
    return found
