"""`turnlog after-restore`: what becomes of the matches that a restore paused."""

from collections.abc import Iterator

from turnlog.cli.arguments import Args, Commands, add_json, add_namespace, command
from turnlog.cli.output.terminal import BAD_INPUT, print_json, print_lines
from turnlog.cli.sources.connection import add_connection, connected
from turnlog.client import Client, InvalidRequest, RuleRefused
from turnlog.engine import require
from turnlog.v1.log_pb2 import MATCH_STATUS_LOBBY, MATCH_STATUS_PAUSED
from turnlog.v1.match_pb2 import Match

WAITS_FOR = {
    MATCH_STATUS_LOBBY: " It waits for its players to join.",
    MATCH_STATUS_PAUSED: " It has a clock, so resume it once its players have their tokens.",
}


def add_commands(commands: Commands) -> None:
    about = "decide on the matches that a restore paused"
    parser = command(commands, "after-restore", run, about)
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("match", nargs="?", metavar="MATCH")
    which.add_argument("--all", action="store_true", help="every match that a restore paused")
    how = parser.add_mutually_exclusive_group(required=True)
    about = "call it off, and play on from there in a new match with fresh dice"
    how.add_argument("--fork", action="store_true", help=about)
    about = "play on with dice that players may have seen; the record shows it"
    how.add_argument("--resume", action="store_true", help=about)
    about = "with --fork: do not shuffle what nobody had seen"
    parser.add_argument("--keep-order", action="store_true", help=about)
    add_namespace(parser, "with --all: only this namespace's")
    add_connection(parser)
    add_json(parser)


def run(args: Args) -> int:
    outcomes: list[dict[str, str]] = []
    with connected(args, writes=True) as client:
        if args.all:
            matches = list(_paused_by_restore(client, args.namespace))
        else:
            matches = [client.get_match(match_id=args.match.strip().lower()).match]
        for match in matches:
            try:
                outcome = _decide(client, match, args)
            except (RuleRefused, InvalidRequest) as refusal:
                if not args.all:
                    raise
                outcome = {"outcome": "refused", "message": str(refusal)}
            outcomes.append({"match_id": match.match_id, **outcome})
            if not args.json:
                print_lines(f"{match.match_id}: {outcome['message']}")
    if args.json:
        print_json(outcomes)
    elif not matches:
        print_lines("No match is paused by a restore.")
    return BAD_INPUT if any(each["outcome"] == "refused" for each in outcomes) else 0


def _paused_by_restore(client: Client, namespace: str) -> Iterator[Match]:
    token = ""
    while True:
        page = client.list_matches(
            status=MATCH_STATUS_PAUSED, namespace=namespace, page_size=1000, page_token=token
        )
        yield from (match for match in page.matches if match.HasField("restore_pause"))
        if not (token := page.next_page_token):
            return


def _decide(client: Client, match: Match, args: Args) -> dict[str, str]:
    if args.all and match.restore_pause.was_paused:
        return _skipped("It was paused before the restore too")
    if args.fork:
        fork = client.fork_match(
            match_id=match.match_id, after_restore=True, keep_order=args.keep_order
        ).match
        message = f"Play goes on in match {fork.match_id}.{WAITS_FOR.get(fork.status, '')}"
        return {"outcome": "forked", "fork_id": fork.match_id, "message": message}
    require(match.HasField("restore_pause"), "", "That match is not paused by a restore.")
    if args.all and any(seat.public_key for seat in match.seats):
        return _skipped("Its seats have keys, and their clients may have seen the lost entries")
    client.resume_match(match_id=match.match_id)
    return {"outcome": "resumed", "message": "Play goes on."}


def _skipped(why: str) -> dict[str, str]:
    return {"outcome": "skipped", "message": f"Left paused. {why}, so decide on it by its id."}
