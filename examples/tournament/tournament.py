"""Runs a round-robin tournament on turnlog, and rates its players. See README.md."""

import argparse
import sqlite3
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing

from google.protobuf.duration_pb2 import Duration
from openskill.models import PlackettLuce, PlackettLuceRating

from turnlog.client import Client, CursorLost, TurnlogError
from turnlog.v1.admin_service_pb2 import ROLE_SEAT
from turnlog.v1.audit_service_pb2 import LogItem
from turnlog.v1.log_pb2 import BOT_STANDARD, END_REASON_AWARDED, Clock, Result

SCHEMA = """
CREATE TABLE IF NOT EXISTS tournament (name TEXT, game TEXT, seconds INTEGER, cursor TEXT);
CREATE TABLE IF NOT EXISTS fixtures (
    number INTEGER PRIMARY KEY, round INTEGER, first TEXT, second TEXT,
    match_id TEXT UNIQUE,  -- NULL until its players are seated
    outcome TEXT           -- NULL until it is over; then first, second, tie or void
);
"""
RANKS = {"first": [1, 2], "second": [2, 1], "tie": [1, 1]}
CURRENT_ROUND = "(SELECT min(round) FROM fixtures WHERE outcome IS NULL)"


def round_robin(players: Sequence[str]) -> Iterator[tuple[int, str, str]]:
    """The circle method. Each player has the first seat in half of their matches, within one."""
    circle = len(players) - 1 + len(players) % 2
    for round_ in range(circle):
        if circle < len(players):  # Otherwise the player whose turn it is has a bye.
            pair = players[round_], players[-1]
            yield round_ + 1, pair[round_ % 2], pair[1 - round_ % 2]
        for step in range(1, circle // 2 + 1):
            pair = players[(round_ + step) % circle], players[(round_ - step) % circle]
            yield round_ + 1, pair[step % 2], pair[1 - step % 2]


def outcome_of(result: Result) -> str:
    """A player for whom the substitute played forfeits, so that leaving neither wins a match nor
    escapes a loss. Only a ruling overrides that."""
    if not result.ranks:
        return "void"
    first, second = result.ranks
    absent = [seat.bot_played for seat in result.seats]
    if any(absent) and result.reason != END_REASON_AWARDED:
        return "void" if all(absent) else "second" if absent[0] else "first"
    return "tie" if first == second else "first" if first < second else "second"


def create(database: sqlite3.Connection, client: Client, args: argparse.Namespace) -> None:
    if database.execute("SELECT 1 FROM tournament").fetchone():
        sys.exit("This file already holds a tournament.")
    if not 2 <= len(set(args.players)) == len(args.players) or not all(args.players):
        sys.exit("Name two or more players, each once.")
    if args.seconds < 1:
        sys.exit("Allow at least a second for each decision.")
    client.get_game(game=args.game)
    with database:
        terms = args.name, args.game, args.seconds
        database.execute("INSERT INTO tournament VALUES (?, ?, ?, '')", terms)
        insert = "INSERT INTO fixtures (round, first, second) VALUES (?, ?, ?)"
        database.executemany(insert, round_robin(args.players))


def seat(database: sqlite3.Connection, client: Client, which: str) -> None:
    """The request id makes this safe to repeat: after a crash, it finds the same match."""
    name, game, seconds = database.execute("SELECT name, game, seconds FROM tournament").fetchone()
    fixtures = database.execute(f"SELECT number, round, first, second FROM fixtures WHERE {which}")
    for number, round_, *players in fixtures.fetchall():
        match = client.create_match(
            request_id=f"{name}/{number}",
            game=game,
            player_ids=players,
            labels={"tournament": name, "round": str(round_)},
            lasting_labels=["tournament", "round"],
            clock=Clock(per_decision=Duration(seconds=seconds)),
            substitute=BOT_STANDARD,
            start=True,
        ).match
        with database:
            update = "UPDATE fixtures SET match_id = ? WHERE number = ?"
            database.execute(update, [match.match_id, number])


def record(database: sqlite3.Connection, items: Sequence[LogItem], cursor: str) -> None:
    """One transaction, so no result is missed. A ruling is a later result, and replaces the first.

    A friendly rematch has the tournament's labels too, but is no fixture, so it changes nothing.
    """
    with database:
        outcomes = [(outcome_of(item.result), item.header.match_id) for item in items]
        database.executemany("UPDATE fixtures SET outcome = ? WHERE match_id = ?", outcomes)
        database.execute("UPDATE tournament SET cursor = ?", [cursor])


def follow(database: sqlite3.Connection, client: Client, args: argparse.Namespace) -> None:
    next_round = f"match_id IS NULL AND round = {CURRENT_ROUND}"
    while True:
        seat(database, client, next_round)
        name, cursor = database.execute("SELECT name, cursor FROM tournament").fetchone()
        try:
            for run in client.read_log(
                cursor=cursor, results_only=True, labels={"tournament": name}, follow=not args.once
            ):
                record(database, run.items, run.cursor)
                seat(database, client, next_round)
            return
        except CursorLost:  # The server was restored from a backup. Lost matches are played again.
            seat(database, client, "match_id IS NOT NULL")
            with database:
                database.execute("UPDATE fixtures SET outcome = NULL")
                database.execute("UPDATE tournament SET cursor = ''")


def token(database: sqlite3.Connection, client: Client, args: argparse.Namespace) -> None:
    playing = "? IN (first, second) AND match_id IS NOT NULL AND outcome IS NULL"
    found = database.execute(f"SELECT match_id, first FROM fixtures WHERE {playing}", [args.player])
    if not (fixture := found.fetchone()):
        sys.exit("That player has no match at the moment.")
    number = 1 if fixture[1] == args.player else 2
    print(client.create_token(role=ROLE_SEAT, match_id=fixture[0], seat=number).token)


def standings(database: sqlite3.Connection) -> None:
    """Ratings depend on the order of results, so they are worked out afresh in that of the
    fixtures. Then a late ruling gives what the right result would have given at the time."""
    model, points, played = PlackettLuce(), Counter[str](), Counter[str]()
    fixtures = database.execute("SELECT outcome, first, second FROM fixtures ORDER BY number")
    ratings: dict[str, PlackettLuceRating] = {}
    for outcome, *pair in fixtures:
        teams = [[ratings.setdefault(player, model.rating())] for player in pair]
        if ranks := RANKS.get(outcome):
            rated = model.rate(teams, ranks=[float(rank) for rank in ranks])
            for player, rank, [rating] in zip(pair, ranks, rated, strict=True):
                ratings[player] = rating
                played[player] += 1
                points[player] += 1 if outcome == "tie" else 2 * (rank == 1)
    print("POINTS  PLAYED  RATING  PLAYER")
    for player in sorted(ratings, key=lambda name: (-points[name], -ratings[name].mu, name)):
        print(f"{points[player]:6}  {played[player]:6}  {ratings[player].mu:6.2f}  {player!r}")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="the tournament's own SQLite database")
    commands = parser.add_subparsers(required=True)
    new = commands.add_parser("new", help="draw up the fixtures")
    new.add_argument("name", help="one that no earlier tournament has had")
    new.add_argument("game")
    new.add_argument("players", nargs="+")
    new.add_argument("--seconds", type=int, default=3600, help="for each decision")
    new.set_defaults(run=create)
    serve = commands.add_parser("run", help="seat each round in turn, and follow the results")
    serve.add_argument("--once", action="store_true", help="catch up, and then stop")
    serve.set_defaults(run=follow)
    issue = commands.add_parser("token", help="print a token for a player's current match")
    issue.add_argument("player")
    issue.set_defaults(run=token)
    commands.add_parser("standings", help="print the table").set_defaults(run=standings)
    return parser.parse_args()


def main() -> None:
    args = arguments()
    with closing(sqlite3.connect(args.file)) as database:
        database.executescript(SCHEMA)
        if args.run is not create and not database.execute("SELECT 1 FROM tournament").fetchone():
            sys.exit("This file holds no tournament. Make one with `new`.")
        if args.run is standings:
            standings(database)
            return
        try:
            with Client(retry_for=3600 if args.run is follow else 5) as client:
                args.run(database, client, args)
        except TurnlogError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
