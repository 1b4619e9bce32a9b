"""Servers on a copy of what a release stored."""

import gzip
import json
import shutil
from pathlib import Path

from tests.support import postgres

FIXTURES = Path(__file__).parents[1] / "fixtures"
DOWNTIME = 1200
"""Seconds. It is twice what the stored matches allow for a decision."""


def stored_server(server, folder, cluster=None):
    """Give a server that has not started the data of `folder`, on PostgreSQL if given a cluster."""
    shutil.copytree(folder / "data", server.data, dirs_exist_ok=True)
    if cluster is not None:
        (server.data / "turnlog.db").unlink()
        server.database = cluster.new_database()
        dump = gzip.decompress((folder / "postgres.sql.gz").read_bytes())
        postgres.run_sql(server.database, dump)
    return server


def running_server(server, folder, cluster=None):
    """As `stored_server`, for the matches that were running. Also returns their contents.json.

    The server's clock starts DOWNTIME after the old one stopped, so that nothing ever expires.
    """
    home, kind = server.data.parent, "sqlite" if cluster is None else "postgres"
    shutil.unpack_archive(folder / f"running-{kind}.tar.xz", home, filter="data")
    if cluster is not None:
        server.database = cluster.new_database()
        postgres.run_sql(server.database, (home / "postgres.sql").read_bytes())
    contents = json.loads((home / "contents.json").read_text())
    if (home / "archive").exists():
        server.flags += (f"--archive={home / 'archive'}",)
    python, _, _, *arguments = server.command()
    server.command = lambda: [python, "-P", Path(__file__).with_name("shifted_time.py"), *arguments]
    server.env["START_TIME"] = str(contents["stop_time"] + DOWNTIME)
    return server, contents
