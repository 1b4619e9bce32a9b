"""`turnlog simulate`."""

import time
from argparse import BooleanOptionalAction
from collections import Counter
from fractions import Fraction
from pathlib import Path
from statistics import median
from typing import Any

from turnlog.audit.records.record import whole_record
from turnlog.audit.transparency.signing import to_pem
from turnlog.cli.arguments import Args, Commands, add_json, command, number
from turnlog.cli.files.bots import SERVER_BOTS, bot_names, load_bot
from turnlog.cli.files.options_file import add_options, load_options
from turnlog.cli.output.terminal import print_json, print_lines, print_table, progress_bar
from turnlog.engine import count, listing, require
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.play import complete_options, set_up
from turnlog.match.gameplay.results import Teams, teams_of, turns_of_the_table
from turnlog.registry import installed_games
from turnlog.simulation import player_ids, simulate, simulation_signer
from turnlog.simulation.standings import Standings, percentages, wilson_interval
from turnlog.v1.envelope_pb2 import Options

KEY_FILE = "simulation.key"


def add_commands(commands: Commands) -> None:
    parser = command(commands, "simulate", run, "play matches between bots, with no server")
    parser.add_argument("game", metavar="GAME")
    parser.add_argument("--players", type=number(1), metavar="N", help="default: the fewest")
    parser.add_argument(
        "--matches", type=number(1, 10**7), default=1, metavar="M", help="default: 1"
    )
    parser.add_argument("--seed", default="1", metavar="S", help="the same seed, the same matches")
    about = (
        "standard, random, monte_carlo or module:function: one for all seats, "
        "or one for each seat or team, with commas"
    )
    parser.add_argument("--bots", default="standard", help=about)
    about = "move the bots round the table (default: unless all are standard or random)"
    parser.add_argument("--turn-seats", action=BooleanOptionalAction, help=about)
    parser.add_argument("--out", type=Path, metavar="DIR", help="write each match's record here")
    add_options(parser)
    add_json(parser)


def run(args: Args) -> None:
    game, names = installed_games()[args.game], bot_names(args.bots)
    bots = {name: load_bot(game, name) for name in names}
    seats = args.players or max(len(names), game.seats[0])
    own_options = load_options(game, args.options, seats)
    options = envelopes(game).wrap(own_options, Options())
    teams = teams_of(game, set_up(game, complete_options(game, own_options), seats))
    names = _for_each_seat(names, teams, seats)
    is_contest = len(bots) > 1 and not bots.keys() <= SERVER_BOTS.keys()
    should_turn = is_contest if args.turn_seats is None else args.turn_seats
    turns = turns_of_the_table(teams, seats) if should_turn else [0]
    signer = simulation_signer()
    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)
        (args.out / KEY_FILE).write_text(to_pem(signer.public_key))

    standings = Standings(teams, seats)
    endings: Counter[str] = Counter()
    lengths, began = [], time.perf_counter()
    with progress_bar() as progress:
        for index in range(1, args.matches + 1):
            by = turns[(index - 1) % len(turns)]
            seated = [bots[names[place - by]] for place in range(seats)]
            entries = simulate(game, seated, f"{args.seed}/{index}", options)
            result = entries[-1].header.result
            standings.add(result.winners, by)
            endings[result.rule] += 1
            lengths.append(len(entries))
            if args.out:
                record = whole_record(entries, signer, entries[-1].time, player_ids(seated))
                name = f"{game.id}-{index:0{len(str(args.matches))}}.jsonl"
                (args.out / name).write_bytes(record)
            progress("Simulating", index, args.matches)
    rate = round(sum(lengths) / (time.perf_counter() - began))

    sides = _sides(standings, names)
    if args.json:
        print_json(
            {
                "game": game.id,
                "matches": args.matches,
                "entries": sum(lengths),
                "median_entries": median(lengths),
                "entries_per_second": rate,
                "wins": standings.wins,
                "endings": endings,
                "seats_turned": len(turns) > 1,
                "sides": sides,
            }
        )
        return
    played = count(args.matches, "match", "matches")
    print_lines(
        f"{played} of {game.name}: a median of {median(lengths):g} entries, {rate:,} a second."
    )
    print_lines("Ended by " + ", ".join(f"{rule}: {n}" for rule, n in endings.most_common()) + ".")
    _print_sides(standings, sides, "FIRST SEAT" if len(turns) > 1 else "SEAT")
    if len(turns) > 1:
        print_lines("The bots moved round the table after each match.")
    elif should_turn and seats > 1:
        print_lines("The bots kept their seats, since moving would have split a team.")
    elif len(bots) > 1:
        print_lines("The bots kept their seats. With --turn-seats, none has the better one.")
    if args.out:
        print_lines(f"The records are in {args.out}. They verify with --key {args.out / KEY_FILE}.")


def _for_each_seat(names: list[str], teams: Teams, seats: int) -> list[str]:
    counts = sorted({1, len(teams) or 1, seats})
    wanted = f"must name {listing(counts, 'or')} of them, not {len(names)}"
    require(len(names) in counts, "--bots", wanted)
    if len(names) in (1, seats):
        return names * (seats // len(names))
    by_seat = {seat: name for name, team in zip(names, teams, strict=True) for seat in team}
    return [by_seat[seat] for seat in sorted(by_seat)]


def _sides(standings: Standings, names: list[str]) -> list[dict[str, Any]]:
    return [
        {
            "seats": side,
            "bots": [names[seat - 1] for seat in side],
            "wins": float(credit),
            "win_rate": float(credit / standings.matches),
            "interval": wilson_interval(float(credit), standings.matches),
        }
        for side, credit in zip(standings.sides, standings.credits, strict=True)
    ]


def _print_sides(standings: Standings, sides: list[dict[str, Any]], title: str) -> None:
    *shares, unwon = percentages([*standings.credits, Fraction(standings.unwon)])
    rows = [
        (
            listing(side["seats"]),
            listing(dict.fromkeys(side["bots"])),
            f"{side['wins']:.2f}".rstrip("0").rstrip("."),
            f"{share}%",
            "{:.0%} to {:.0%}".format(*side["interval"]),
        )
        for side, share in zip(sides, shares, strict=True)
    ]
    if standings.unwon:
        rows.append(("", "nobody", str(standings.unwon), f"{unwon}%", ""))
    print_table([(title, "BOT", "WINS", "SHARE", "95% INTERVAL"), *rows])
