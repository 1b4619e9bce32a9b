"""`turnlog console`, and the sign-in link that `turnlog serve` prints."""

import re
import sys
from contextlib import closing

from turnlog.cli.arguments import Args, Commands, add_namespace, command
from turnlog.cli.output.terminal import print_lines, remark
from turnlog.cli.sources.connection import add_connection, connected, folder_of, named_server
from turnlog.common.folder import http_url
from turnlog.engine import require
from turnlog.match.model.times import SECOND, duration
from turnlog.server import data_folder
from turnlog.server.settings import Settings
from turnlog.store.identity import Identity
from turnlog.v1.admin_service_pb2 import ROLE_ADMIN

SIGN_IN_HOURS = 12
SIGN_IN_TTL = SIGN_IN_HOURS * 3600 * SECOND
SUBJECT = "console"


def add_commands(commands: Commands) -> None:
    parser = command(
        commands, "console", run, "print a link that signs a browser in to the console"
    )
    about = "the server's HTTP port, as the browser reaches it (default: the local server's)"
    parser.add_argument("--url", help=about)
    add_namespace(parser, "sign in to this namespace alone")
    add_connection(parser)


def run(args: Args) -> None:
    require(sys.stdout.isatty(), "", "The link holds a token, so it is printed only to a terminal.")
    url = args.url or (None if named_server(args) else http_url(folder_of(args)))
    require(url, "", "Start the server with --http-listen, or name its HTTP port with --url.")
    advice = "must be a URL such as https://turnlog.example.org, with no query or fragment"
    require(
        re.fullmatch(r"https?://[!-~]+", str(url)) and not {"?", "#"} & set(str(url)),
        "--url",
        advice,
    )
    with connected(args, writes=True) as client:
        token = client.token
        # Only an administrator can issue a token for staff. Anyone else signs in with their own.
        caller = client.get_caller()
        if caller.role == ROLE_ADMIN:
            token = client.create_token(
                role=ROLE_ADMIN,
                subject=SUBJECT,
                ttl=duration(SIGN_IN_TTL),
                namespace=args.namespace,
            ).token
        else:
            is_own = args.namespace in ("", caller.namespace)
            require(is_own, "--namespace", "needs an administrator's token, or one of its own")
    print_lines(f"{str(url).rstrip('/')}/#token={token}")
    remark("Whoever has this link can do all that its token may.")


def announce_console(settings: Settings) -> None:
    """For a server that has just started, and cannot be called from its own thread."""
    from turnlog.server.auth.tokens import Caller, Tokens, new_token_id
    from turnlog.store.backends.opening import open_database

    if (url := http_url(settings.data)) is None:
        return
    if not sys.stdout.isatty():
        print_lines(f"The console is at {url}. `turnlog console` prints a link that signs you in.")
        return
    with closing(
        open_database(settings.database, settings.data / data_folder.DATABASE)
    ) as database:
        now, rotations = database.now(), Identity(database).token_rotations()
        restore_id = Identity(database).restore_id()
    tokens = Tokens(data_folder.read_token_key(settings.keys or settings.data), lambda: now)
    tokens.keys.learn(rotations, now)
    tokens.restore_id = restore_id
    admin = Caller(ROLE_ADMIN, SUBJECT, new_token_id(), now + SIGN_IN_TTL)
    token = tokens.issue(admin)
    print_lines(f"To play, open this link. It signs you in for {SIGN_IN_HOURS} hours.", "")
    print_lines(f"  {url}/#token={token}", "")
