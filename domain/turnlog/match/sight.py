"""What each viewer may see of a match. Every secret that leaves the referee passes here."""

from collections.abc import Iterable, Sequence

from turnlog.engine.errors import game_code
from turnlog.engine.game import AnyGame, AnyPosition, Game
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.play import seen_by
from turnlog.match.model.state import MatchState
from turnlog.v1.envelope_pb2 import Event
from turnlog.v1.log_pb2 import Sight

REFEREE = -1
"""The viewer from whom nothing on the table is hidden."""


def visible_position(match_state: MatchState, viewer: int) -> AnyPosition:
    position = match_state.position
    return position if viewer == REFEREE else seen_by(match_state.config.game, position, viewer)


def visible_events(game: AnyGame, events: Sequence[Event], viewer: int) -> Iterable[Event]:
    if viewer == REFEREE or type(game).redact is Game.redact:
        return events
    wrapper, visible = envelopes(game), []
    with game_code(game.id):
        for event in events:
            fact = wrapper.open_event(event)
            seen = game.redact(fact, viewer)
            if seen is not None:
                visible.append(event if seen is fact else wrapper.event(event.rule, seen))
    return visible


def sight(match_state: MatchState, viewer: int) -> Sight:
    game = match_state.config.game
    seen = Sight(events=visible_events(game, match_state.entry.body.events, viewer))
    if match_state.state is not None:
        with game_code(game.id):
            envelopes(game).wrap(visible_position(match_state, viewer).state, seen.state)
    return seen
