"""`turnlog simulate`."""

import time
from collections import Counter
from pathlib import Path
from statistics import median

from turnlog.audit.record import whole_record
from turnlog.audit.signing import to_pem
from turnlog.cli.input.arguments import Args, Commands, add_json, command, number
from turnlog.cli.input.options_file import add_options, load_options
from turnlog.cli.output.terminal import progress_bar, say, say_json, say_table
from turnlog.engine import count, require
from turnlog.match.gameplay.envelope import envelopes
from turnlog.registry import installed_games
from turnlog.simulation import simulate, simulation_signer
from turnlog.v1.envelope_pb2 import Options
from turnlog.v1.log_pb2 import BOT_RANDOM, BOT_STANDARD

BOTS = {"standard": BOT_STANDARD, "random": BOT_RANDOM}
KEY_FILE = "simulation.key"


def add_commands(commands: Commands) -> None:
    parser = command(commands, "simulate", run, "play matches between bots, with no server")
    parser.add_argument("game", metavar="GAME")
    parser.add_argument("--players", type=number(1), metavar="N", help="default: the fewest")
    parser.add_argument(
        "--matches", type=number(1, 10**7), default=1, metavar="M", help="default: 1"
    )
    parser.add_argument("--seed", default="1", metavar="S", help="the same seed, the same matches")
    about = "standard or random: one for all seats, or one for each, with commas"
    parser.add_argument("--bots", default="standard", help=about)
    parser.add_argument("--out", type=Path, metavar="DIR", help="write each match's record here")
    add_options(parser)
    add_json(parser)


def run(args: Args) -> None:
    game = installed_games()[args.game]
    names = [name.strip().lower() for name in args.bots.split(",")]
    require(set(names) <= BOTS.keys(), "--bots", "takes standard and random")
    seats = args.players or (len(names) if len(names) > 1 else game.seats[0])
    options = envelopes(game).wrap(load_options(game, args.options, seats), Options())
    require(len(names) in (1, seats), "--bots", f"must name one bot, or {seats}")
    names *= seats // len(names)
    signer = simulation_signer()
    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)
        (args.out / KEY_FILE).write_text(to_pem(signer.public_key))

    wins: Counter[int] = Counter()
    endings: Counter[str] = Counter()
    lengths, began = [], time.perf_counter()
    with progress_bar() as progress:
        for index in range(1, args.matches + 1):
            entries = simulate(
                game, [BOTS[name] for name in names], f"{args.seed}/{index}", options
            )
            result = entries[-1].header.result
            wins.update(result.winners)
            endings[result.rule] += 1
            lengths.append(len(entries))
            if args.out:
                name = f"{game.id}-{index:0{len(str(args.matches))}}.jsonl"
                (args.out / name).write_bytes(whole_record(entries, signer, entries[-1].time))
            progress("Simulating", index, args.matches)
    rate = round(sum(lengths) / (time.perf_counter() - began))

    if args.json:
        say_json(
            {
                "game": game.id,
                "matches": args.matches,
                "entries": sum(lengths),
                "median_entries": median(lengths),
                "entries_per_second": rate,
                "wins": [wins[seat] for seat in range(1, seats + 1)],
                "endings": endings,
            }
        )
        return
    played = count(args.matches, "match", "matches")
    say(f"{played} of {game.name}: a median of {median(lengths):g} entries, {rate:,} a second.")
    say("Ended by " + ", ".join(f"{rule}: {n}" for rule, n in endings.most_common()) + ".")
    rows = [(s, bot, wins[s], f"{wins[s] / args.matches:.0%}") for s, bot in enumerate(names, 1)]
    say_table([("SEAT", "BOT", "WINS", "SHARE"), *rows])
    if args.out:
        say(f"The records are in {args.out}.")
