"""Steps beyond the product's last, and the command line of a release that has them.

Run as a program, it takes the folder of steps, and then turnlog's own arguments.
"""

import shutil
import sys
from pathlib import Path

from turnlog.cli.main import main
from turnlog.store.migrations import steps

# It has what real steps have: a table, a column with a backfill, an index and a trigger.
ONE_MORE = {
    "sqlite": """
        CREATE TABLE later (match_id TEXT PRIMARY KEY, note TEXT NOT NULL) WITHOUT ROWID;
        INSERT INTO later SELECT match_id, 'one; only' FROM listing;
        ALTER TABLE listing ADD COLUMN later BLOB NOT NULL DEFAULT x'';
        CREATE INDEX listing_by_later ON listing (later);
        CREATE TRIGGER later_stays BEFORE UPDATE ON later BEGIN SELECT RAISE(ABORT, 'no'); END;
    """,
    "postgres": """
        CREATE TABLE later (match_id text COLLATE "C" PRIMARY KEY, note text NOT NULL);
        INSERT INTO later SELECT match_id, 'one; only' FROM listing;
        ALTER TABLE listing ADD COLUMN later bytea NOT NULL DEFAULT '';
        CREATE INDEX listing_by_later ON listing (later);
        CREATE TRIGGER later_stays BEFORE UPDATE ON later EXECUTE FUNCTION refuse('no');
    """,
}


def with_steps(folder, *later):
    """Make a folder of the product's steps and then these, each given as its SQL by dialect."""
    for dialect in ("sqlite", "postgres"):
        shutil.copytree(Path(steps.__file__).with_name(dialect), folder / dialect)
        known = len(list((folder / dialect).glob("*.sql")))
        for number, step in enumerate(later, start=known + 1):
            (folder / dialect / f"{number:04}_later.sql").write_text(step[dialect])
    return folder


def give_steps(server, folder):
    """From its next start, the server is of the release that has the steps in that folder."""
    command = type(server).command
    server.command = lambda: [sys.executable, "-P", __file__, folder, *command(server)[3:]]
    return server


if __name__ == "__main__":
    steps.FOLDER = Path(sys.argv.pop(1))
    sys.exit(main())
