"""`turnlog verify`."""

from functools import partial
from pathlib import Path
from typing import Any

from turnlog.audit import wording
from turnlog.audit.verify import verify
from turnlog.audit.wording.dice import DICE_CAVEAT, tally_in_words
from turnlog.cli.arguments import Args, Commands, add_data, add_json, command
from turnlog.cli.arguments.language import add_locale, language_of
from turnlog.cli.files import evidence
from turnlog.cli.output.terminal import (
    BAD_INPUT,
    CHECK_FAILED,
    UNTRUSTED,
    as_dict,
    complain,
    print_json,
    print_lines,
    print_table,
    progress_bar,
)
from turnlog.engine import Invalid
from turnlog.engine.words import Reader, Verbatim, Who, reading, say
from turnlog.registry import installed_games
from turnlog.v1.verdict_pb2 import Verdict


def add_commands(commands: Commands) -> None:
    parser = command(commands, "verify", run, "check records offline: every hash, move and die")
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help="or a folder of them")
    evidence.add_key(parser)
    evidence.add_witness(parser)
    about = "a signed receipt that a player kept, to check the record against"
    parser.add_argument(
        "--receipt", type=Path, action="append", default=[], metavar="FILE", help=about
    )
    add_locale(parser, "English")
    add_data(parser)
    add_json(parser)


def run(args: Args) -> int:
    with reading(Reader(language_of(args))):
        return _verify_all(args)


def _verify_all(args: Args) -> int:
    keys_for, receipts = (
        evidence.trust(args),
        [evidence.load_receipt(path) for path in args.receipt],
    )
    games, witnesses = installed_games(), evidence.witnesses(args)
    statuses, reports = set[int](), list[dict[str, Any]]()
    files = evidence.records_among(args.files)
    for path in files:
        try:
            record = evidence.load_record(path)
            with evidence.about(path), progress_bar() as progress:
                on_entry = partial(progress, "Verifying")
                verdict = verify(record, games, keys_for(record), receipts, on_entry, witnesses)
        except Invalid as fault:
            complain(str(fault))
            statuses.add(BAD_INPUT)
            reports.append({"file": str(path), "valid": False, "error": fault.reason})
            continue
        statuses.add(exit_code(verdict))
        always = {"valid": verdict.valid, "trusted_signer": verdict.trusted_signer}
        reports.append({"file": str(path)} | always | as_dict(verdict))
        if not verdict.valid:
            reports[-1]["fault"] |= {"seq": str(verdict.fault.seq)}  # Even when it is 0.
        if not args.json:
            _print(path, verdict, with_dice=len(files) == 1)
    if args.json:
        print_json(reports)
    return next((code for code in (BAD_INPUT, CHECK_FAILED, UNTRUSTED) if code in statuses), 0)


def exit_code(verdict: Verdict) -> int:
    if not verdict.valid:
        return CHECK_FAILED
    return 0 if verdict.trusted_signer else UNTRUSTED


def _print(path: Path, verdict: Verdict, *, with_dice: bool) -> None:
    print_lines(f"{path}: {wording.headline(verdict)}")
    for heading, lines in wording.sections(verdict):
        if heading:
            print_lines(f"  {heading}")
        print_lines(*(f"{'    ' if heading else '  '}{line}" for line in lines))
    match_id, game = Verbatim(verdict.match_id), Verbatim(verdict.game)
    print_lines("  " + say("Match {match} of {game}.", match=match_id, game=game))
    if with_dice and verdict.valid and verdict.dice:
        faces = range(1, len(verdict.dice[0].counts) + 1)
        with reading(wording.reader_of(verdict)):
            rows = [
                (say("{who}", who=Who(t.seat)), *t.counts, tally_in_words(t, len(verdict.dice)))
                for t in sorted(verdict.dice, key=lambda t: t.seat != verdict.reader_seat)
            ]
        print_table([(say("Face"), *faces, ""), *rows], indent="    ")
        print_lines(f"  {say(DICE_CAVEAT)}")
