"""What the harness breaks: servers and a database of its own. Each fault ends with its repair."""

import resource
import signal
import time

from tests.support.postgres import Cluster, run_sql, url_of
from tests.support.proxy import ANSWER, REQUEST, Proxy
from tests.support.server import Server
from turnlog.server.data_folder import write_new_keys

# The error comes after a commit's entries are written, as it would when a file cannot grow.
FULL_DISK = """
    CREATE TABLE public.disk AS SELECT false AS is_full;
    CREATE FUNCTION public.write() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF (SELECT is_full FROM public.disk) THEN
            RAISE disk_full USING MESSAGE = 'could not extend file: No space left on device';
        END IF;
        RETURN NULL;
    END $$;
""" + "".join(
    f"CREATE TRIGGER disk AFTER INSERT OR UPDATE ON {table} EXECUTE FUNCTION public.write();"
    for table in ("requests", "settings", "tree_tiles", "snapshots", "refusals")
)


class Site:
    def __init__(self, nodes):
        self.nodes = nodes
        self.faults = [self.kill_node, self.pause_node, self.fill_disk]

    def start(self):
        for node in self.nodes:
            node.start()

    def kill_node(self, rng):
        rng.choice(self.nodes).crash_and_restart()

    def pause_node(self, rng):
        """The long pause outlasts the clients' patience and the database's idle timeout."""
        node = rng.choice(self.nodes)
        node.process.send_signal(signal.SIGSTOP)
        time.sleep(rng.choice([0.1, 0.5, 1.5, 3.5]))
        node.process.send_signal(signal.SIGCONT)

    def fill_disk(self, rng):
        self.set_disk_full(True)
        time.sleep(rng.uniform(0.2, 1.5))
        self.set_disk_full(False)

    def close(self):
        for node in self.nodes:
            node.close()


class SQLiteSite(Site):
    def __init__(self, folder, node_type=Server):
        super().__init__([node_type(folder)])
        self.audit_flags = self.nodes[0].store_flags()

    def set_disk_full(self, is_full):
        """The kernel refuses every write of the process to a file, its log included."""
        limit = 0 if is_full else resource.RLIM_INFINITY
        pid = self.nodes[0].process.pid
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))


class PostgresSite(Site):
    def __init__(self, folder, node_type=Server, size=3):
        """The nodes are given both servers of a synchronous pair, each behind a proxy."""
        self._primary = Cluster(durable=True)
        self._standby = self._primary.with_standby()
        self._proxies = {each: Proxy(each.port) for each in (self._primary, self._standby)}
        write_new_keys(folder)
        url = url_of(*(proxy.port for proxy in self._proxies.values()))
        homes = [folder / f"{n}" for n in range(size)]
        for home in homes:
            home.mkdir()
        super().__init__([node_type(home, f"--keys={folder}", database=url) for home in homes])
        self.faults += [self.crash_database, self.restart_database, self.fail_over]
        self.faults += [self.cut_commit_request, self.cut_commit_answer]

    @property
    def audit_flags(self):
        return [f"--database={self._primary.url()}"]

    def start(self):
        super().start()
        run_sql(self._primary.url(), FULL_DISK)

    def set_disk_full(self, is_full):
        run_sql(self._primary.url(), f"UPDATE public.disk SET is_full = {is_full}")

    def crash_database(self, rng):
        self._stop_database("immediate", rng)

    def restart_database(self, rng):
        self._stop_database("fast", rng)

    def fail_over(self, rng):
        """The old primary is back, as a standby, before the new one takes writes."""
        old, new, crashed = self._primary, self._standby, rng.random() < 0.5
        old.stop("immediate" if crashed else "fast")
        old.follow(new, afresh=crashed)
        time.sleep(rng.uniform(0, 1))
        new.promote()
        self._primary, self._standby = new, old

    def cut_commit_request(self, rng):
        self._cut_commit(REQUEST)

    def cut_commit_answer(self, rng):
        self._cut_commit(ANSWER)

    def close(self):
        super().close()
        for cluster, proxy in self._proxies.items():
            proxy.close()
            cluster.close()

    def _cut_commit(self, losing):
        cut = self._proxies[self._primary].cut_next_commit(losing)
        assert cut.wait(60), "no commit came to be cut"

    def _stop_database(self, mode, rng):
        self._primary.stop(mode)
        time.sleep(rng.uniform(0, 1))
        self._primary.start()
