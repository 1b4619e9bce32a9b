"""Everything that a page holds. What a viewer may not see is left out here, not hidden later."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from turnlog.audit.records.record import Record
from turnlog.audit.records.replay import dropped_seats, frames_for_each, require_viewer, viewers_of
from turnlog.audit.wording import bad_entry
from turnlog.engine import Invalid
from turnlog.engine.drawing import seat_colour
from turnlog.engine.errors import GameFault
from turnlog.engine.rulebook import GENERAL
from turnlog.engine.words import say, tell, template
from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.model.config import MatchConfig
from turnlog.match.model.entry import OVER
from turnlog.match.model.erasable import TextKind
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import millis
from turnlog.match.sight import REFEREE
from turnlog.match.words.results import tell_result
from turnlog.v1.audit_service_pb2 import RefusedCommand
from turnlog.v1.verdict_pb2 import SCOPE_FULL, Verdict
from turnlog.viewer.entries import Entries
from turnlog.viewer.frames import FrameRecorder
from turnlog.viewer.refusals import dropped, refusal_data
from turnlog.viewer.terms import tell_terms
from turnlog.viewer.tracks import Pool
from turnlog.viewer.verdict import verdict_data

HOLDS_SECRETS = template(
    "This page holds every seat's secrets, and the match may still be going on."
)
MAY_HOLD_SECRETS = template(
    "This page holds every seat's secrets, and the record is too damaged to show whether the "
    "match is over."
)


def page_data(
    record: Record,
    games: Catalog,
    verdict: Verdict,
    viewer: int = REFEREE,
    refusals: Sequence[RefusedCommand] | None = None,
    opens_at: int | None = None,
) -> dict[str, Any]:
    """The referee's page holds every view. Any other viewer's holds that view alone.

    `refusals` is None if they could not be had, which is not the same as there being none.
    """
    data: dict[str, Any] = {
        "match": {"id": record.match_id, "game": record.game, "warning": ""},
        "verdict": verdict_data(verdict, viewer),
        "opensAt": opens_at,
        "entries": [],
    }
    playable = min(verdict.seq, bad_entry(verdict) or verdict.seq)
    config = None
    with _up_to_the_fault(verdict):
        config = MatchState.opening(games, record.lines[0].entry).config if playable else None
        config = config and config.without_seats(dropped_seats(record))
    if config is None:
        return data

    require_viewer(record, viewer)
    viewers, pool = viewers_of(record) if viewer == REFEREE else [viewer], Pool()
    recorded = FrameRecorder(config, viewers, pool)
    entries = Entries(record, config.game.rulebook, pool)
    with _up_to_the_fault(verdict):
        for frames in islice(frames_for_each(record, games, viewers), playable):
            recorded.add(frames)
            entries.add(frames[0])

    own = [r for r in refusals or () if viewer in (REFEREE, r.seat)]
    shown = [r for r in own if r.after_seq <= len(entries)]
    last_time = record.lines[playable - 1].entry.time
    over_for = millis(verdict.sign_time) - last_time if verdict.status in OVER else 0
    data["match"] |= _match(record, config, verdict, viewer)
    return data | {
        **entries.as_data(),
        **recorded.as_data(),
        "pool": pool.values(),
        "refusals": [refusal_data(config, refusal) for refusal in shown],
        "knowsRefusals": refusals is not None,
        "droppedRefusals": [] if refusals is None else list(dropped(own, over_for)),
        "rules": _rules(config, recorded.cited | {refusal.rule for refusal in shown}),
    }


@contextmanager
def _up_to_the_fault(verdict: Verdict) -> Iterator[None]:
    """A sealed record is checked as a whole, so its damage may lie before the entry at fault."""
    try:
        yield
    except (Invalid, GameFault):
        if verdict.valid:
            raise


def _match(record: Record, config: MatchConfig, verdict: Verdict, viewer: int) -> dict[str, Any]:
    created, rulebook, is_referee = config.created, config.game.rulebook, viewer == REFEREE
    labels = [text.value for text in record.lines[0].texts if text.kind is TextKind.LABEL]
    lobby_seats = created.seats + len(config.dropped_seats)
    origin = {"id": created.origin.match_id, "seq": created.origin.seq}
    result = tell_result(verdict.result) if verdict.HasField("result") else say("Not over yet.")
    is_ruled = verdict.result != verdict.played_result
    return {
        "game": tell(config.game.name),
        "colours": [seat_colour(seat) for seat in range(1, lobby_seats + 1)],
        "seats": created.seats,
        "result": result if verdict.valid else "",
        "played": tell_result(verdict.played_result) if verdict.valid and is_ruled else "",
        "origin": origin if created.HasField("origin") else None,
        "labels": labels,
        "terms": list(tell_terms(config.game, created)),
        "isOver": verdict.status in OVER,
        "warning": tell(_warning(verdict)) if is_referee else "",
        "standing": tell(rulebook.standing),
    }


def _warning(verdict: Verdict) -> str:
    """The seed is revealed only at the end, so it shows the end even beyond a fault."""
    if verdict.status in OVER or verdict.scope == SCOPE_FULL:
        return ""
    return HOLDS_SECRETS if verdict.valid or not bad_entry(verdict) else MAY_HOLD_SECRETS


def _rules(config: MatchConfig, cited: set[str]) -> dict[str, str]:
    rules = {**GENERAL.rules, **config.game.rulebook.rules}
    return {rule.id: rule.text for rule in rules.values() if rule.id in cited}
