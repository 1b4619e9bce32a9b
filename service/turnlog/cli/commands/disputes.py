"""What support staff do: `pause`, `resume`, `abort`, `ruling`, `fork`, `receipt`, `checkpoint`."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from turnlog.audit.records.record import receipt_to_json
from turnlog.audit.transparency.checkpoint import Checkpoint
from turnlog.audit.transparency.cosignatures import Witness
from turnlog.audit.transparency.merkle import is_consistent
from turnlog.cli.arguments import Args, Commands, add_json, command, number
from turnlog.cli.files.evidence import load_checkpoint, load_receipt
from turnlog.cli.output.terminal import CHECK_FAILED, complain, print_json, print_lines
from turnlog.cli.sources.connection import add_connection, connected
from turnlog.client import Client, NotFound
from turnlog.common.files import write_file
from turnlog.engine import Invalid, ranks_by, require, require_range
from turnlog.match.gameplay.results import team_of
from turnlog.match.words.results import tell_result
from turnlog.v1 import match_service_pb2 as pb
from turnlog.v1.audit_service_pb2 import RecordRulingResponse
from turnlog.v1.log_pb2 import (
    BOT_STANDARD,
    BOT_UNSPECIFIED,
    MATCH_STATUS_LOBBY,
    MATCH_STATUS_PAUSED,
    MATCH_STATUS_RUNNING,
)

Changed = (
    pb.PauseMatchResponse | pb.ResumeMatchResponse | pb.AbortMatchResponse | RecordRulingResponse
)


FORK_STATES = {
    MATCH_STATUS_RUNNING: "It has the same players, who need new tokens.",
    MATCH_STATUS_PAUSED: "Its players need new tokens. Resume it when they are back.",
    MATCH_STATUS_LOBBY: "Its seats are reserved for the same players, who must join again.",
}


def add_commands(commands: Commands) -> None:
    for run, about in (
        (pause, "stop a match's play and clocks"),
        (resume, "let a paused match go on"),
        (abort, "call off a match that is not over"),
    ):
        parser = command(commands, run.__name__, run, about)
        parser.add_argument("match", type=_match_id, metavar="MATCH")
        if run is not resume:
            parser.add_argument("--note", default="", help="why; the players can read it")
        add_connection(parser)
        add_json(parser)

    parser = command(commands, "ruling", ruling, "void a match that is over, or award its result")
    parser.add_argument("match", type=_match_id, metavar="MATCH")
    outcome = parser.add_mutually_exclusive_group(required=True)
    outcome.add_argument("--void", action="store_true", help="set the result aside")
    about = "award the win to this seat and its partners; the others keep their order"
    outcome.add_argument("--winner", type=number(1), metavar="SEAT", help=about)
    about = "award each seat this rank, in seat order"
    outcome.add_argument("--ranks", type=number(1), nargs="+", metavar="RANK", help=about)
    parser.add_argument("--reason", required=True, help="why; the players can read it")
    add_connection(parser)
    add_json(parser)

    parser = command(
        commands, "fork", fork, "let the players of a match that is over play on from an entry"
    )
    parser.add_argument("match", type=_match_id, metavar="MATCH")
    parser.add_argument("--at", type=number(1, 2**62), required=True, metavar="SEQ")
    table = parser.add_mutually_exclusive_group()
    table.add_argument("--bots", action="store_true", help="let bots play it out instead")
    table.add_argument("--open-seats", action="store_true", help="leave its seats open instead")
    order = parser.add_mutually_exclusive_group()
    about = "shuffle the cards that nobody had seen; this is the default"
    order.add_argument("--shuffle", action="store_true", help=about)
    about = "keep their order, which the old match's record gives away"
    order.add_argument("--keep-order", action="store_true", help=about)
    about = "with --open-seats: let a bot take over from a player who leaves"
    parser.add_argument("--substitute", action="store_true", help=about)
    add_connection(parser)
    add_json(parser)

    parser = command(commands, "receipt", receipt, "get a signed receipt for an entry")
    parser.add_argument("match", type=_match_id, metavar="MATCH")
    parser.add_argument("--at", type=number(1, 2**62), metavar="SEQ", help="default: the latest")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="default: standard output"
    )
    add_connection(parser)

    parser = command(commands, "checkpoint", checkpoint, "get a signed checkpoint of the whole log")
    about = "a checkpoint there is replaced only if the log extends it; default: standard output"
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help=about)
    about = "get the latest checkpoint that the witness with this key has cosigned"
    parser.add_argument("--witness", metavar="KEY", help=about)
    add_connection(parser)


def _match_id(text: str) -> str:
    return text.strip().lower()


def pause(args: Args) -> None:
    with connected(args, writes=True) as client:
        _report(args, client.pause_match(match_id=args.match, note=args.note), "Play is paused.")


def resume(args: Args) -> None:
    with connected(args, writes=True) as client:
        _report(args, client.resume_match(match_id=args.match), "Play goes on.")


def abort(args: Args) -> None:
    with connected(args, writes=True) as client:
        response = client.abort_match(match_id=args.match, note=args.note)
    _report(args, response, tell_result(response.match.result))


def _report(args: Args, response: Changed, outcome: str) -> None:
    if args.json:
        print_json(response)
    else:
        print_lines(f"Entry {response.receipt.seq}: {outcome}")


def ruling(args: Args) -> None:
    with connected(args, writes=True) as client:
        ranks = args.ranks or []
        if args.winner:
            match = client.get_match(match_id=args.match).match
            require_range(args.winner, 1, len(match.seats), "--winner")
            before = list(match.result.ranks) or [1] * len(match.seats)
            winners = team_of([team.seats for team in match.teams], args.winner)
            ranks = ranks_by(
                [0 if seat in winners else -rank for seat, rank in enumerate(before, 1)]
            )
        response = client.record_ruling(
            match_id=args.match, void_match=args.void, ranks=ranks, reason=args.reason
        )
    _report(args, response, tell_result(response.match.result))


def fork(args: Args) -> None:
    same_players = not (args.bots or args.open_seats or args.substitute)
    with connected(args, writes=True) as client:
        seats = client.get_match(match_id=args.match).match.seats if args.bots else ()
        bots = {seat.seat: BOT_STANDARD for seat in seats}
        match = client.fork_match(
            match_id=args.match,
            seq=args.at,
            bots=bots,
            start=args.bots,
            same_players=same_players,
            keep_order=args.keep_order,
            substitute=BOT_STANDARD if args.substitute else BOT_UNSPECIFIED,
        ).match
        if args.bots:
            for _ in client.watch(match_id=match.match_id):
                pass
            match = client.get_match(match_id=match.match_id).match
    if args.json:
        print_json(match)
    else:
        outcome = (
            tell_result(match.result)
            if args.bots
            else FORK_STATES[match.status]
            if same_players
            else "Its seats are open."
        )
        print_lines(
            f"Match {match.match_id} goes on from entry {args.at}, with fresh dice. {outcome}"
        )


def receipt(args: Args) -> int:
    with connected(args) as client:
        signed = client.get_receipt(match_id=args.match, seq=args.at).receipt
        if _is_contradicted(client, args.match, args.output):
            complain(
                f"The match no longer holds the entry that the receipt in {args.output} is for, "
                "so that file was kept. It is evidence that the log was rolled back or altered."
            )
            return CHECK_FAILED
    _deliver(json.dumps(receipt_to_json(signed), indent=2) + "\n", args.output)
    return 0


def _is_contradicted(client: Client, match_id: str, path: Path | None) -> bool:
    """Whether the file holds a receipt for an entry that the match has lost."""
    try:
        kept = load_receipt(path) if path and path.is_file() else None
    except (Invalid, OSError):
        return False
    if kept is None or kept.match_id != match_id:
        return False
    try:
        return client.get_receipt(match_id=match_id, seq=kept.seq).receipt.hash != kept.hash
    except NotFound:
        return True


def checkpoint(args: Args) -> int:
    witness = None if args.witness is None else Witness.parse(args.witness)
    path: Path | None = args.output
    kept = load_checkpoint(path) if path and path.is_file() and path.stat().st_size else None
    with connected(args) as client:
        response = client.get_checkpoint()
        new = latest = Checkpoint.parse(response.checkpoint.note)
        if witness is not None:
            offered = (Checkpoint.parse(each.note) for each in response.witnessed)
            cosigned = [each for each in offered if witness.cosignature_on(each)]
            require(cosigned, "--witness", f"the server holds no cosignature by {witness.name}")
            new = cosigned[0]
        if path is None or kept is None:
            _deliver(new.note, path)
        elif _extends(client, new, kept):
            write_file(path.resolve(), new.note)
        else:
            advice = f"is behind: {path} holds a later checkpoint, and was kept."
            require(new is latest or not _extends(client, latest, kept), "--witness", advice)
            complain(
                f"The log does not extend the checkpoint in {path}, so that file was kept. It is "
                "evidence that the log was rolled back or altered, unless it is another log's. "
                "Run `turnlog audit --since` with it."
            )
            return CHECK_FAILED
    return 0


def _extends(client: Client, new: Checkpoint, old: Checkpoint) -> bool:
    if old.size > new.size:
        return False
    proof: Sequence[bytes] = ()
    if 0 < old.size < new.size:
        try:
            proof = client.get_consistency_proof(old_size=old.size, size=new.size).hashes
        except NotFound:
            return False
    return is_consistent(old.size, old.root, new.size, new.root, proof)


def _deliver(text: str, output: Path | None) -> None:
    if output is None:
        sys.stdout.buffer.write(text.encode())
    else:
        output.write_bytes(text.encode())
