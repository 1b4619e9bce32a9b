"""`turnlog backup`, `turnlog migrate`, `turnlog distribute` and `turnlog mark-restored`."""

import tempfile
from contextlib import closing
from pathlib import Path

from turnlog.cli.arguments import Args, Commands, add_data, command, folder_path, number
from turnlog.cli.commands.operating import after_restore
from turnlog.cli.output.terminal import print_lines, progress_bar
from turnlog.cli.sources.connection import folder_of
from turnlog.cli.sources.local_store import (
    add_database,
    database_url,
    opened_sqlite,
    opened_store,
    upgrade_if_unused,
)
from turnlog.common.files import read_file, write_file
from turnlog.common.folder import PUBLIC_KEY
from turnlog.engine import count, require
from turnlog.registry import installed_games
from turnlog.server import data_folder
from turnlog.server.data_folder.withdrawals import WITHDRAWALS, Withdrawals
from turnlog.store.backends.sqlite import SQLite
from turnlog.store.identity import Identity
from turnlog.store.migrations.steps import latest_version
from turnlog.store.store import Store


def add_commands(commands: Commands) -> None:
    parser = command(commands, "backup", backup, "copy a SQLite store, even while it is served")
    about = "a new folder for the copy, which `turnlog serve --data` can run on"
    parser.add_argument(
        "-o", "--output", type=folder_path, required=True, metavar="DIR", help=about
    )
    add_data(parser)

    parser = command(commands, "migrate", migrate, "move a stopped SQLite store to PostgreSQL")
    add_data(parser)
    about = "the postgresql:// URL of an unused database (default: TURNLOG_DATABASE)"
    parser.add_argument("--database", metavar="URL", help=about)

    about = "spread a PostgreSQL store's matches over the workers of a Citus cluster"
    parser = command(commands, "distribute", distribute, about)
    about = "the postgresql:// URL of the coordinator (default: TURNLOG_DATABASE)"
    parser.add_argument("--database", metavar="URL", help=about)
    about = "how many shards each table gets, and so the most workers (default: 32)"
    parser.add_argument("--shards", type=number(1, 1024), default=32, metavar="N", help=about)

    about = "say that a database came from a backup, which pauses its matches and ends staff tokens"
    parser = command(commands, "mark-restored", mark_restored, about)
    about = "a data folder from before, whose erasures and revocations to apply again; repeatable"
    parser.add_argument(
        "--old-data", type=folder_path, action="append", default=[], metavar="DIR", help=about
    )
    add_data(parser)
    add_database(parser)

    after_restore.add_commands(commands)


def backup(args: Args) -> None:
    advice = "TURNLOG_DATABASE is set. Back PostgreSQL up with its own tools, such as pg_dump."
    require(not database_url(args), "", advice)
    source, target = folder_of(args), args.output.absolute()
    is_free = not target.exists() or (target.is_dir() and not any(target.iterdir()))
    require(is_free, "--output", f"{args.output} exists. Name a new folder.")
    with opened_sqlite(args, read_only=True) as database:
        target.parent.mkdir(parents=True, exist_ok=True)
        # The copy gets its name last, so one that was cut short is never taken for a backup.
        with tempfile.TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as scratch:
            folder = Path(scratch) / "copy"
            folder.mkdir(mode=0o700)
            entries = _copy_store(database, source, folder)
            database.require_unchanged()
            folder.replace(target)
        archive = database.setting("archive")
    has_keys = (target / data_folder.SIGNING_KEY).exists()
    secrets = "the private keys and the seeds" if has_keys else "the seeds, but not the keys"
    print_lines(
        f"{args.output} holds {count(entries, 'entry', 'entries')}, with {secrets}. Keep it secret."
    )
    if archive:
        print_lines(f"Its archived matches are in {archive}. Back that up too, after this.")


def _copy_store(database: SQLite, source: Path, folder: Path) -> int:
    database.copy_to(folder / data_folder.DATABASE)
    for name in (data_folder.SIGNING_KEY, data_folder.TOKEN_KEY):
        if (source / name).exists():
            write_file(folder / name, read_file(source / name), private=True)
    with closing(SQLite(folder / data_folder.DATABASE)) as copy:
        Identity(copy).mark_as_copy(str(source.resolve()))
        if copy.schema_version == latest_version():
            Store(copy, installed_games()).project_all()  # Or each read of it would have to.
        data_folder.publish_public_keys(folder, Identity(copy))
        return int(copy.read("SELECT count(*) FROM entries")[0][0])


def migrate(args: Args) -> None:
    from turnlog.store.backends import postgres
    from turnlog.store.maintenance import transfer  # Slow to import.

    url = database_url(args)
    require(url, "--database", "is required: the postgresql:// URL to move the store to")
    with (
        opened_sqlite(args, read_only=False) as source,
        closing(postgres.Postgres(url, patient=True)) as target,
        progress_bar() as progress,
    ):
        upgrade_if_unused(target)
        entries = transfer.transfer(source, target, progress)
        archive = source.setting("archive")
    print_lines(
        f"{target.name} now holds the store's {count(entries, 'entry', 'entries')}.",
        "Serve it with --database and the same keys.",
        *([f"Every node must be able to reach the archive, {archive}."] if archive else []),
        "The SQLite file is now only a backup, which no erasure reaches. Delete it in time.",
    )


def distribute(args: Args) -> None:
    from turnlog.store.backends.postgres import Postgres
    from turnlog.store.maintenance import distribution  # Slow to import.

    url = database_url(args)
    require(url, "--database", "is required: the postgresql:// URL of the coordinator")
    with closing(Postgres(url, patient=True)) as database:
        upgrade_if_unused(database)
        workers = distribution.distribute(database, args.shards)
    print_lines(f"The matches of {database.name} are spread over {count(workers, 'worker')}.")


def mark_restored(args: Args) -> None:
    for folder in args.old_data:
        is_data = (folder / PUBLIC_KEY).exists() or (folder / WITHDRAWALS).exists()
        require(is_data, "--old-data", f"{folder} is not a data folder")
    with opened_store(args, read_only=False, even_if_moved=True) as store:
        Withdrawals(store, folder_of(args)).begin_restore(args.old_data)
        print_lines(
            f"Checkpoints now have the origin {store.identity.origin()}.",
            "Staff tokens from before are refused, and each node renews its admin.token.",
            "Running matches are paused, until staff decide with `turnlog after-restore`.",
        )
