"""`turnlog namespaces` and `turnlog namespace`."""

import sys
import time

from turnlog.cli.arguments import Args, Commands, add_json, command, long_time
from turnlog.cli.output.terminal import as_dict, print_json, print_table, progress_bar, remark
from turnlog.cli.sources.connection import add_connection, connected
from turnlog.client import Client
from turnlog.engine import count, enum_name, require
from turnlog.match.model.times import duration, millis, span
from turnlog.v1.admin_service_pb2 import NAMESPACE_STATE_DELETING, Namespace, NamespaceState

PATIENT_SECONDS = 3600
"""For pausing or resuming all of a namespace's matches."""


def add_commands(commands: Commands) -> None:
    parser = command(commands, "namespaces", list_all, "list the namespaces")
    add_connection(parser)
    add_json(parser)

    about = "set a namespace's retention, or disable, enable or delete it"
    parser = command(commands, "namespace", change, about)
    parser.add_argument("name", metavar="NAME")
    what = parser.add_mutually_exclusive_group(required=True)
    about = "delete each match this long after it is over, such as 90d or 7y; or 'forever'"
    what.add_argument("--retention", type=_retention, metavar="TIME", help=about)
    about = "pause its matches and refuse its tokens; nothing is lost"
    what.add_argument("--disable", action="store_true", help=about)
    what.add_argument("--enable", action="store_true", help="undo --disable")
    what.add_argument("--delete", action="store_true", help="delete all its matches for good")
    about = "the name again, for what deletes matches; a terminal asks for it"
    parser.add_argument("--confirm", default="", metavar="NAME", help=about)
    add_connection(parser)
    add_json(parser)


def _retention(text: str) -> int | str:
    return "forever" if text.strip().lower() == "forever" else long_time(text)


def list_all(args: Args) -> None:
    with connected(args) as client:
        page = client.list_namespaces()
        namespaces = list(page.namespaces)
        while page.next_page_token:
            page = client.list_namespaces(page_token=page.next_page_token)
            namespaces += page.namespaces
    if args.json:
        print_json([as_dict(namespace) for namespace in namespaces])
    else:
        _print(*namespaces)


def change(args: Args) -> None:
    with connected(args, writes=True) as client:
        if args.delete:
            namespace = _delete(client, args)
        elif args.retention is not None:
            namespace = _set_retention(client, args)
        else:
            namespace = client.update_namespace(
                namespace=args.name, disabled=args.disable, timeout=PATIENT_SECONDS
            ).namespace
    if args.json:
        print_json(namespace)
    else:
        _print(namespace)


def _set_retention(client: Client, args: Args) -> Namespace:
    advice = "must be at least 1s. To keep matches for good, give 'forever'."
    require(args.retention, "--retention", advice)
    retention = 0 if args.retention == "forever" else args.retention
    before, confirm = _find(client, args.name), ""
    if retention and (before.retention_suspended or not 0 < millis(before.retention) <= retention):
        loss = f"Each match of {args.name} is deleted for good {span(retention)} after it is over."
        confirm = _confirmed(args, loss)
    return client.update_namespace(
        namespace=args.name, retention=duration(retention), confirm=confirm
    ).namespace


def _delete(client: Client, args: Args) -> Namespace:
    before = _find(client, args.name)
    matches = count(before.matches, "match", "matches")
    loss = f"This deletes {args.name} and its {matches} for good."
    confirm = _confirmed(args, f"{loss} {before.unfinished_matches:,} of them are not over.")
    namespace = client.delete_namespace(namespace=args.name, confirm=confirm).namespace
    remark("Its tokens are refused. If you stop waiting, the server goes on deleting.")
    with progress_bar() as progress:
        while namespace.state == NAMESPACE_STATE_DELETING:
            progress("Deleting", before.matches - namespace.matches, before.matches)
            time.sleep(0.5)
            namespace = _find(client, args.name)
    return namespace


def _find(client: Client, name: str) -> Namespace:
    found = [
        each for each in client.list_namespaces(namespace=name).namespaces if each.name == name
    ]
    require(found, "", f"There is no namespace {name}. `turnlog namespaces` lists them.")
    return found[0]


def _confirmed(args: Args, loss: str) -> str:
    typed: str = args.confirm
    if not typed and sys.stdin.isatty():
        remark(f"{loss} To go on, type its name:")
        typed = sys.stdin.readline().strip()
    advice = f"Nothing was changed. {loss} To go on, give --confirm {args.name}"
    require(typed == args.name, "", advice)
    return typed


def _print(*namespaces: Namespace) -> None:
    def retention(each: Namespace) -> str:
        suspended = ", but suspended since a restore: set it again" * each.retention_suspended
        return span(millis(each.retention)) + suspended if each.HasField("retention") else "forever"

    rows = [
        (n.name, enum_name(NamespaceState, n.state), n.matches, n.unfinished_matches, retention(n))
        for n in namespaces
    ]
    print_table([("Namespace", "State", "Matches", "Not over", "Retention"), *rows])
