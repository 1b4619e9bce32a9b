"""Turns one match's entries into rows. Whatever is secret in a running match stops here."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from turnlog.cli.tables.columns import ENTRIES, MATCHES, SEATS, Row, Table, as_json, event_table
from turnlog.engine import SPECTATOR, enum_name
from turnlog.engine.game import AnyGame
from turnlog.engine.proto_dict import to_plain
from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.versions import game_rules
from turnlog.match.model.seating import Seats, seat_results, seats_after
from turnlog.match.model.times import millis
from turnlog.match.model.undoable import taken_back_to
from turnlog.match.sight import visible_events
from turnlog.match.signed.statement import command_in
from turnlog.v1 import log_pb2 as log
from turnlog.v1.envelope_pb2 import Event


class Step(NamedTuple):
    """An entry, as far as its source shows it."""

    header: log.Header
    events: Sequence[Event]
    body: log.Body | None = None
    is_public: bool = False
    """Whether the events are already a spectator's."""


class MatchLog(NamedTuple):
    game: str
    namespace: str | None
    labels: Mapping[str, str]
    player_ids: Sequence[str]
    is_over: bool
    create_time: int
    steps: Iterable[Step]
    """From entry 1, read as they are needed."""
    new: range
    """The entries that have no rows yet. If a ruling follows them, it brings the match's row."""


def rows_of(
    match: MatchLog, games: Catalog, wanted: Collection[str]
) -> Iterator[tuple[Table, Row]]:
    game, seats = games[match.game], Seats()
    times: dict[str, int] = {}
    for step in match.steps:
        header = step.header
        if header.seq > match.new[-1]:
            return
        if header.seq == 1:
            created, rules = header.created, game_rules(game, header.created.rules_version)
        seats, time = seats_after(seats, header), millis(header.time)
        for column, field in (("create", "created"), ("start", "started"), ("end", "result")):
            if header.HasField(field):  # type: ignore[arg-type]
                times.setdefault(f"{column}_time", time)
        key = {"match_id": header.match_id, "game": game.id, "seq": header.seq}
        if header.seq in match.new and "entries" in wanted:
            body = step.body if match.is_over else None
            yield ENTRIES, key | {"time": time} | _entry(header) | _secrets(game, header, body)
        if header.seq in match.new and "events" in wanted:
            table, open_event = event_table(game), envelopes(game).open_event
            may_show = match.is_over or step.is_public
            events = step.events if may_show else visible_events(rules, step.events, SPECTATOR)
            for number, event in enumerate(events, start=1):
                place = {"number": number, "time": time, "rule": event.rule}
                yield table.table, key | place | table.cells(open_event(event))
    if "matches" in wanted:
        yield MATCHES, key | times | {"seats": len(seats)} | _match(match, game, created, header)
    if "seats" in wanted:
        for cells in _seats(seats, match.player_ids, header.result):
            yield SEATS, key | cells


def _entry(header: log.Header) -> Row:
    role = header.caller_role
    return {
        "change": header.WhichOneof("change"),
        "actor": enum_name(log.ActorKind, header.actor.kind),
        "seat": header.actor.seat or None,
        "caller_role": enum_name(log.CallerRole, role) if role else None,
        "status": enum_name(log.MatchStatus, header.status),
        "awaited": [decision.seat for decision in header.awaited],
        "taken_back_to": taken_back_to(header) or None,
    }


def _secrets(game: AnyGame, header: log.Header, body: log.Body | None) -> Row:
    if body is None:
        return {}
    row: Row = {"dice": [draw.value for draw in body.draws if draw.seat]}
    if header.HasField("played"):
        for kind, command in envelopes(game).unwrap(command_in(body)).ListFields():
            row["command"], row["command_fields"] = kind.name, as_json(to_plain(command))
    return row


def _match(match: MatchLog, game: AnyGame, created: log.Created, last: log.Header) -> Row:
    options = to_plain(envelopes(game).unwrap(created.options))
    options.pop("board", None)
    row: Row = {
        "namespace": match.namespace,
        "rules_version": created.rules_version,
        "status": enum_name(log.MatchStatus, last.status),
        "scripted": created.scripted,
        "from_position": created.from_position,
        "forked_from": created.origin.match_id or None,
        "labels": as_json(dict(sorted(match.labels.items()))),
        "options": as_json(options),
    }
    if last.HasField("result"):
        row["reason"] = enum_name(log.EndReason, last.result.reason)
        row["rule"], row["winners"] = last.result.rule, list(last.result.winners)
    return row


def _seats(seats: Seats, player_ids: Sequence[str], result: log.Result) -> Iterator[Row]:
    teams = {seat: number for number, team in enumerate(result.teams, 1) for seat in team.seats}
    for index, (seat, held) in enumerate(zip(seats, seat_results(seats), strict=True)):
        yield {
            "seats": len(seats),
            "seat": seat.seat,
            "player_id": player_ids[index] or None,
            "rank": result.ranks[index] if result.ranks else None,
            "won": seat.seat in result.winners if result.ranks else None,
            "score": result.scores[index] if result.scores else None,
            "team": teams.get(seat.seat),
            "bot": enum_name(log.Bot, seat.bot) if seat.bot else None,
            "bot_played": held.bot_played,
            "resigned": seat.resigned,
            "timed_out": seat.timed_out,
        }
