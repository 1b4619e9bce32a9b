"""`turnlog token`, `turnlog rotate-token-key` and `turnlog forget`."""

from turnlog.cli.arguments import (
    Args,
    Commands,
    add_json,
    add_namespace,
    command,
    length_of_time,
    number,
)
from turnlog.cli.output.terminal import print_json, print_lines, remark, utc
from turnlog.cli.sources.connection import add_connection, connected
from turnlog.engine import count, enum_name, require
from turnlog.match.model.times import duration, millis
from turnlog.v1.admin_service_pb2 import Role

ROLES = {enum_name(Role, role): role for role in Role.values() if role}


def add_commands(commands: Commands) -> None:
    parser = command(commands, "token", token, "issue a token, or revoke one")
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--role", choices=ROLES)
    what.add_argument("--revoke", metavar="TOKEN_ID", help="end the token with this id")
    parser.add_argument(
        "--subject", default="", help="names a person, or a service, which must have one"
    )
    add_namespace(parser, "bind it to this namespace; '*' lets an auditor or support see all")
    parser.add_argument("--match", default="", help="for a seat or a spectator")
    parser.add_argument("--seat", type=number(1), default=0, metavar="N")
    parser.add_argument("--ttl", type=length_of_time, help="how long it lasts; default: 30d")
    parser.add_argument("--delay", type=length_of_time, help="how late a spectator sees the match")
    add_connection(parser)
    add_json(parser)

    about = "sign tokens with a new key on every node, while they serve"
    parser = command(commands, "rotate-token-key", rotate_token_key, about)
    about = "required: how long earlier tokens go on working. After a leak, give 0s"
    parser.add_argument("--overlap", type=length_of_time, metavar="TIME", help=about)
    add_connection(parser)
    add_json(parser)

    parser = command(commands, "forget", forget, "erase a player's id, labels and notes")
    whom = parser.add_mutually_exclusive_group(required=True)
    whom.add_argument("player", nargs="?", metavar="PLAYER_ID")
    whom.add_argument("--subject", help="erase this subject of a token instead, such as staff's")
    parser.add_argument("--match", default="", help="only from this match")
    add_namespace(parser, "whose player it is, or '*' for all; needed unless only in default")
    add_connection(parser)
    add_json(parser)


def token(args: Args) -> None:
    with connected(args, writes=True, may_create=not args.revoke) as client:
        if args.revoke:
            client.revoke_token(token_id=args.revoke)
            remark("The token is revoked.")
            return
        issued = client.create_token(
            role=ROLES[args.role],
            subject=args.subject,
            match_id=args.match,
            seat=args.seat,
            ttl=None if args.ttl is None else duration(args.ttl),
            delay=None if args.delay is None else duration(args.delay),
            namespace=args.namespace,
        )
    if args.json:
        print_json(issued)
    else:
        print_lines(issued.token)
        remark(f"Its id is {issued.token_id}. It expires on {utc(millis(issued.expire_time))} UTC.")


def rotate_token_key(args: Args) -> None:
    advice = "is required. After a leak give 0s. Otherwise allow time to renew tokens, such as 30d."
    require(args.overlap is not None, "--overlap", advice)
    with connected(args, writes=True) as client:
        rotated = client.rotate_token_key(overlap=duration(args.overlap))
    if args.json:
        print_json(rotated)
    else:
        print_lines(
            "Tokens are now signed with a new key, and each node renews its admin.token.",
            f"Earlier tokens work until {utc(millis(rotated.overlap_end_time))} UTC at most.",
        )


def forget(args: Args) -> None:
    with connected(args, writes=True) as client:
        response = client.forget_player(
            player_id=args.player,
            subject=args.subject,
            match_id=args.match.strip().lower(),
            namespace=args.namespace,
        )
    if args.json:
        print_json({"matches": response.matches})
    else:
        whom = "subject" if args.subject else "player"
        print_lines(f"The {whom} is erased from {count(response.matches, 'match', 'matches')}.")
