"""Servers on a copy of what a release stored."""

import gzip
import shutil
from pathlib import Path

from tests.support import postgres

FIXTURES = Path(__file__).parents[1] / "fixtures"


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
    """As `stored_server`, for the matches that were running. It unpacks them beside the data."""
    kind = "sqlite" if cluster is None else "postgres"
    shutil.unpack_archive(folder / f"running-{kind}.tar.xz", server.data.parent, filter="data")
    if cluster is not None:
        server.database = cluster.new_database()
        postgres.run_sql(server.database, (server.data.parent / "postgres.sql").read_bytes())
    return server
