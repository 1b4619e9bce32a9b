"""`turnlog matches` and `turnlog export`."""

import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from turnlog.cli.arguments import (
    Args,
    Commands,
    add_json,
    add_labels,
    add_namespace,
    command,
    length_of_time,
    number,
)
from turnlog.cli.arguments.when import period_around, zone_named
from turnlog.cli.output.files import write_output
from turnlog.cli.output.terminal import as_dict, print_json, print_lines, print_table, remark, utc
from turnlog.cli.sources.connection import add_connection, connected
from turnlog.engine import count, enum_name, require
from turnlog.match.model.times import millis
from turnlog.match.words.results import tell_result
from turnlog.store.namespaces import DEFAULT
from turnlog.v1.log_pb2 import MATCH_STATUS_RUNNING, MatchStatus
from turnlog.v1.match_pb2 import Match, Seat, SeatStatus

STATUSES = {enum_name(MatchStatus, status): status for status in MatchStatus.values() if status}
TITLES = (
    "MATCH", "GAME", "STATUS", "CREATED (UTC)", "LAST ENTRY (UTC)", "SEQ", "SEATS", "AWAITED",
    "RESULT",
)  # fmt: skip


def add_commands(commands: Commands) -> None:
    parser = command(commands, "matches", matches, "list matches, newest first")
    parser.add_argument("--player", metavar="ID", help="only this player's")
    parser.add_argument("--waiting", action="store_true", help="only those waiting for --player")
    about = "with --waiting: also where an offer or a proposal awaits their answer"
    parser.add_argument("--offers", action="store_true", help=about)
    parser.add_argument("--game", help="only this game")
    parser.add_argument("--status", choices=STATUSES)
    add_labels(parser)
    add_namespace(parser, "only this namespace's")
    about = "only those with no entry for this long, such as 2h; implies --status running"
    parser.add_argument("--idle", type=length_of_time, metavar="TIME", help=about)
    parser.add_argument("--open", action="store_true", help="only lobbies with an open seat")
    about = 'only those in play near then: "14 March 9pm", "yesterday evening", "2 hours ago"'
    parser.add_argument("--around", metavar="TIME", help=about)
    parser.add_argument("--within", type=length_of_time, default="3h", help="how near; default: 3h")
    parser.add_argument("--timezone", metavar="ZONE", help="of --around; default: this machine's")
    parser.add_argument("--limit", type=number(1), default=50, metavar="N", help="default: 50")
    add_connection(parser)
    add_json(parser)

    parser = command(commands, "export", export, "write a match's record")
    parser.add_argument("match", metavar="MATCH")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="default: standard output"
    )
    about = "of an unfinished match: what this seat may see (default: what a spectator may)"
    parser.add_argument("--seat", type=number(1), default=0, metavar="N", help=about)
    about = "of an unfinished match: every secret but the seed"
    parser.add_argument("--referee", action="store_true", help=about)
    parser.add_argument("--anonymous", action="store_true", help="no player ids or notes")
    about = "include the match's labels, which are not meant for its players"
    parser.add_argument("--with-labels", action="store_true", help=about)
    add_connection(parser)


def matches(args: Args) -> None:
    filters, token = _filters(args), ""
    found: list[Match] = []
    with connected(args) as client:
        while len(found) < args.limit:
            page = client.list_matches(
                **filters, page_size=args.limit - len(found), page_token=token
            )
            found += page.matches
            if not (token := page.next_page_token):
                break
    if args.json:
        print_json([as_dict(match) for match in found])
    elif found:
        rows = [TITLES, *map(_row, found)]
        if len({match.namespace for match in found}) > 1:
            names = ["NAMESPACE", *(match.namespace or DEFAULT for match in found)]
            rows = [(name, *row) for name, row in zip(names, rows, strict=True)]
        print_table(rows)
    else:
        print_lines("No match fits.")
    if token:
        remark(f"There are more than {args.limit:,}. Raise --limit, or narrow the search.")


def _filters(args: Args) -> dict[str, Any]:
    require(args.player or not args.waiting, "--waiting", "needs --player")
    require(args.waiting or not args.offers, "--offers", "needs --waiting")
    filters = {
        "player_id": args.player,
        "waiting_for_player": args.waiting,
        "include_offers": args.offers,
        "game": args.game,
        "status": STATUSES.get(args.status),
        "labels": dict(args.label),
        "namespace": args.namespace,
        "open_seats": args.open,
    }
    if args.idle is not None:
        filters["updated_before"] = datetime.now(UTC) - timedelta(milliseconds=args.idle)
        filters["status"] = filters["status"] or MATCH_STATUS_RUNNING
    if args.around is not None:
        now = datetime.now(zone_named(args.timezone))
        start, end = period_around(args.around, timedelta(milliseconds=args.within), now)
        remark(f"In play between {start:%a %d %b %Y %H:%M} and {end:%a %d %b %Y %H:%M %z}.")
        filters |= {"updated_after": start, "created_before": end}
    return filters


def _row(match: Match) -> tuple[object, ...]:
    return (
        match.match_id,
        match.game,
        enum_name(MatchStatus, match.status),
        utc(millis(match.create_time)),
        utc(millis(match.update_time)),
        match.seq,
        ", ".join(f"{seat.seat}:{_holder(seat)}" for seat in match.seats),
        ", ".join(_awaited(match)),
        tell_result(match.result)
        if match.HasField("result")
        else "Paused by a restore." * match.HasField("restore_pause"),
    )


def _awaited(match: Match) -> list[str]:
    asked = [(decision.seat, decision.kind) for decision in match.awaited]
    asked += [(seat.seat, "first link") for seat in match.seats if seat.owes_link]
    return [f"{seat}:{_holder(match.seats[seat - 1])} ({kind})" for seat, kind in asked]


def _holder(seat: Seat) -> str:
    if seat.player_id and seat.bot:
        return f"(bot for {seat.player_id})"
    return seat.player_id or f"({enum_name(SeatStatus, seat.status)})"


def export(args: Args) -> None:
    with connected(args) as client:
        record = client.export_record(
            match_id=args.match.strip().lower(),
            seat=args.seat,
            referee=args.referee,
            anonymous=args.anonymous,
            with_labels=args.with_labels,
        )
    if args.output is None or str(args.output) == "-":
        sys.stdout.buffer.write(record)
    else:
        is_private = bool(args.seat or args.referee or args.with_labels)
        write_output(args.output, record, private=is_private)
        entries = count(record.count(b"\n") - 2, "entry", "entries")
        print_lines(f"Wrote {entries} to {args.output}.")
