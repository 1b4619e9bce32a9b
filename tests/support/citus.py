"""A throwaway Citus cluster: a coordinator and its workers, on loopback ports."""

import os
from contextlib import closing
from pathlib import Path
from types import MappingProxyType

from tests.support.postgres import Cluster, run_sql
from turnlog.store.backends.postgres import Postgres
from turnlog.store.maintenance.distribution import distribute

PROGRAMS = os.environ.get("TURNLOG_TEST_CITUS")
MISSING = "TURNLOG_TEST_CITUS names no PostgreSQL with Citus, so nothing was tested on Citus"
SHARDS = 8


class CitusServer(Cluster):
    authentication = "trust"
    settings = MappingProxyType(
        {
            "shared_preload_libraries": "citus",
            "wal_level": "logical",
            "citus.recover_2pc_interval": "2s",
            "citus.enable_statistics_collection": "off",
        }
    )

    @staticmethod
    def find_binaries():
        return Path(PROGRAMS)


class Citus(CitusServer):
    """The coordinator."""

    distributes = True
    """Whether a new database gets turnlog's tables, distributed."""

    def __init__(self, *, durable=False, workers=2):
        super().__init__(durable=durable)
        self._durable = durable
        self.workers = [CitusServer(durable=durable) for _ in range(workers)]

    def new_database(self, options=""):
        name = super().new_database(options).rpartition("/")[2]
        run_sql(self.url(name), "CREATE EXTENSION citus")
        run_sql(self.url(name), f"SELECT citus_set_coordinator_host('127.0.0.1', {self.port})")
        for worker in self.workers:
            self._join(worker, name)
        if self.distributes:
            with closing(Postgres(self.url(name), patient=True)) as database:
                distribute(database, SHARDS)
        return self.url(name)

    def add_worker(self, url):
        """It gets its share of the database's shards."""
        self.workers.append(CitusServer(durable=self._durable))
        self._join(self.workers[-1], url.rpartition("/")[2])
        run_sql(url, "SELECT rebalance_table_shards(rebalance_strategy => 'by_shard_count')")

    def close(self):
        super().close()
        for worker in self.workers:
            worker.close()

    def _join(self, worker, name):
        run_sql(worker.url(), f"CREATE DATABASE {name}")
        run_sql(worker.url(name), "CREATE EXTENSION citus")
        run_sql(self.url(name), f"SELECT citus_add_node('127.0.0.1', {worker.port})")
