"""What the harness breaks: servers and a database of its own. Each fault ends with its repair."""

import os
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psycopg

from benchmarks.fairness import long_match
from benchmarks.support.floods import FLOODS
from benchmarks.support.tenant_floods import TENANT_FLOODS
from tests.support import stepped_clock
from tests.support.citus import Citus
from tests.support.damage import SmallDisk, flip, query
from tests.support.playing import eventually, start_hands
from tests.support.plugin import sabotage
from tests.support.postgres import Cluster, run_sql, url_of
from tests.support.proxy import ANSWER, REQUEST, Proxy
from tests.support.server import Server, environment
from turnlog.client import Unavailable
from turnlog.server.data_folder import write_new_keys

LONG_SECONDS = 3.5
"""Longer than the clients' patience, the database's idle timeout, and the longest silence that
players are not credited for."""

# For a machine that allows no mounting.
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
SEQUENCING = """
    SELECT pid, application_name FROM pg_stat_activity
    WHERE wait_event = 'relation' AND query LIKE 'SELECT sequence_entries%'
"""


class Node(Server):
    """Its wall clock is off by the seconds in a file."""

    program = stepped_clock.__file__

    def __init__(self, folder, *flags, **options):
        super().__init__(folder, *flags, CLOCK_ERROR=str(folder / "clock-error"), **options)
        self.set_clock_error(0)

    def command(self):
        python, _, _, *arguments = super().command()
        return [python, "-P", self.program, *arguments]

    def set_clock_error(self, seconds):
        scratch = Path(f"{self.env['CLOCK_ERROR']}.next")
        scratch.write_text(str(seconds))
        scratch.replace(self.env["CLOCK_ERROR"])

    def history_workers(self):
        found = []
        for children in Path(f"/proc/{self.process.pid}/task").glob("*/children"):
            with suppress(OSError):  # The thread has ended.
                found += map(int, children.read_text().split())
        return found


class Site:
    def __init__(self, nodes):
        self.nodes = nodes
        self.faults = [self.kill_node, self.pause_node, self.fill_disk, self.step_clock]
        self.faults += [self.damage_snapshot, self.kill_history_worker, self.hang_game]
        self.faults += [self.flood_as_seat, self.flood_as_tenant, self.flood_as_stranger]
        self.outages = []
        """When no move could be stored, for certain: pairs of milliseconds since 1970."""
        self.full_disks = []
        """The same for a full disk, which still stores what fits in the pages that it has."""

    def start(self):
        for node in self.nodes:
            node.start()
        if {self.damage_snapshot, self.kill_history_worker, self.flood_as_seat} & set(self.faults):
            self._target = long_match(self.nodes[0])
            self._tenant = long_match(self.nodes[0], is_tenant=True)
        self._clients = {node: node.client() for node in self.nodes}

    def kill_node(self, rng):
        rng.choice(self.nodes).crash_and_restart()

    def pause_node(self, rng):
        node = rng.choice(self.nodes)
        node.process.send_signal(signal.SIGSTOP)
        with _timed(self.outages if len(self.nodes) == 1 else []):
            time.sleep(rng.choice([0.1, 0.5, 1.5, LONG_SECONDS]))
        node.process.send_signal(signal.SIGCONT)

    def fill_disk(self, rng):
        self.set_disk_full(True)
        with _timed(self.full_disks):
            time.sleep(rng.choice([0.2, 0.7, 1.5, LONG_SECONDS + 1]))
        self.set_disk_full(False)

    def step_clock(self, rng):
        """For longer than a heartbeat. On PostgreSQL, a node's own clock must not matter at all."""
        node = rng.choice(self.nodes)
        before = node.log_text().count("clock_stepped")
        node.set_clock_error(rng.choice([-3600, -5, 5, 3600]))
        time.sleep(1.2)
        node.set_clock_error(0)
        # A node that was killed before it saw the step back would keep the difference.
        eventually(lambda: (node.log_text().count("clock_stepped") - before) % 2 == 0)

    def damage_snapshot(self, rng):
        """One bit is flipped. The next reader must get the true state, and mend the snapshot."""
        node, match_id, seq = rng.choice(self.nodes), self._target.match_id, 64 * rng.randint(1, 9)
        client, where = self._clients[node], "WHERE originator_id = ? AND originator_version = ?"

        def stored():
            return query(node, f"SELECT state FROM snapshots {where}", match_id, seq)

        true_state = client.get_view(match_id=match_id, seq=seq, referee=True).view.state
        [(sound,)] = eventually(stored)
        damaged = flip(sound, rng.randrange(len(sound)))
        query(node, f"UPDATE snapshots SET state = ? {where}", damaged, match_id, seq)
        assert client.get_view(match_id=match_id, seq=seq, referee=True).view.state == true_state
        eventually(lambda: stored() == [(sound,)])

    def kill_history_worker(self, rng):
        """While it works on a verdict, which its caller must still get."""
        node = rng.choice(self.nodes)
        with ThreadPoolExecutor(1) as pool:
            asked = pool.submit(self._clients[node].verify_match, match_id=self._target.match_id)
            workers = eventually(node.history_workers)
            time.sleep(rng.uniform(0, 0.1))
            with suppress(ProcessLookupError):
                os.kill(rng.choice(workers), signal.SIGKILL)
            assert asked.result().verdict.valid

    def hang_game(self, rng):
        with closing(rng.choice(self.nodes).client(retry_for=0)) as client, suppress(Unavailable):
            command = sabotage(rng.choice(["loop", "sleep"]))
            client.submit(match_id=start_hands(client), seat=1, command=command)
            raise AssertionError("a move that hangs was accepted")

    def flood_as_seat(self, rng):
        self._flood(rng, FLOODS, self._target, False)

    def flood_as_tenant(self, rng):
        """Not with matches that would play on for the rest of the run."""
        names = [name for name in TENANT_FLOODS if "bots" not in name and "Deadlines" not in name]
        self._flood(rng, names, self._tenant, True)

    def flood_as_stranger(self, rng):
        self._flood(rng, FLOODS, self._target._replace(token="forged"), False)

    def _flood(self, rng, names, target, is_tenant):
        name = rng.choice([name for name in names if name != "/replay"])  # That one needs HTTP.
        target = target._replace(address=rng.choice(self.nodes).address)
        order = repr((name, tuple(target), is_tenant)).encode()
        command = [sys.executable, "-m", "tests.faults.flooder"]
        subprocess.run(command, input=order, env=environment(), check=True, timeout=120)

    def close(self):
        for node in self.nodes:
            node.close()


@contextmanager
def _timed(periods):
    start = time.time() * 1000
    yield
    periods.append((start, time.time() * 1000))


def archiving(folder):
    """So each fault may also land in the middle of a match's move to the archive."""
    return f"--archive={folder / 'archive'}", "--archive-after=1s"


class SQLiteSite(Site):
    def __init__(self, folder, node_type=Node):
        super().__init__([node_type(folder, *archiving(folder))])
        self.audit_flags = self.nodes[0].store_flags()
        self._disk = SmallDisk(self.nodes[0].data) if SmallDisk.is_allowed() else None

    def set_disk_full(self, is_full):
        if not self._disk:
            # The kernel refuses every write of the process to a file, its log included.
            limit = 0 if is_full else resource.RLIM_INFINITY
            pid = self.nodes[0].process.pid
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
        elif is_full:
            # Otherwise commits would fit in the space that the write-ahead log has already.
            query(self.nodes[0], "PRAGMA wal_checkpoint(TRUNCATE)")
            self._disk.fill()
        else:
            self._disk.free()

    def close(self):
        super().close()
        if self._disk:
            self._disk.close()


class ClusterOnSmallDisk(Cluster):
    """Its tables have a disk of their own. PostgreSQL stops if its write-ahead log's is full."""

    disk = None

    def start(self):
        if not self.disk and SmallDisk.is_allowed():
            self.disk = SmallDisk(self.data / "base")
        super().start()

    def follow(self, other, *, afresh):
        if afresh:
            self._unmount()
        super().follow(other, afresh=afresh)

    def close(self):
        if (self.data / "postmaster.pid").exists():
            self.stop()
        self._unmount()
        super().close()

    def _unmount(self):
        if self.disk:
            self.disk.close()
        self.disk = None


class PostgresSite(Site):
    def __init__(self, folder, node_type=Node, size=3):
        """The nodes are given both servers of a synchronous pair, each behind a proxy."""
        self._primary = ClusterOnSmallDisk(durable=True)
        self._standby = self._primary.with_standby()
        self._proxies = {each: Proxy(each.port) for each in (self._primary, self._standby)}
        self._add_nodes(folder, node_type, size, url_of(*(p.port for p in self._proxies.values())))
        self.faults.append(self.fail_over)

    def _add_nodes(self, folder, node_type, size, url):
        write_new_keys(folder)
        url += (
            "?sslmode=disable&application_name="  # The proxy must read it. Its name is its number.
        )
        homes = [folder / f"{n}" for n in range(size)]
        for home in homes:
            home.mkdir()
        flags = f"--keys={folder}", *archiving(folder)
        super().__init__([node_type(home, *flags, database=url + home.name) for home in homes])
        self.faults += [self.crash_database, self.restart_database]
        self.faults += [self.kill_sequencer, self.pause_sequencer]
        self.faults += [self.cut_commit_request, self.cut_commit_answer, self.lock_table]

    @property
    def _url(self):
        return self._primary.url()

    @property
    def audit_flags(self):
        return [f"--database={self._url}"]

    def start(self):
        super().start()
        if not self._primary.disk:
            run_sql(self._url, FULL_DISK)

    def set_disk_full(self, is_full):
        if disk := self._primary.disk:
            (disk.fill if is_full else disk.free)()
        else:
            run_sql(self._url, f"UPDATE public.disk SET is_full = {is_full}")

    def crash_database(self, rng):
        self._stop_database("immediate", rng)

    def restart_database(self, rng):
        self._stop_database("fast", rng)

    def fail_over(self, rng):
        """The old primary is back, as a standby, before the new one takes writes."""
        old, new, crashed = self._primary, self._standby, rng.random() < 0.5
        old.stop("immediate" if crashed else "fast")
        with _timed(self.outages):
            old.follow(new, afresh=crashed)
            time.sleep(rng.uniform(0, 1))
        new.promote()
        self._primary, self._standby = new, old

    def lock_table(self, rng):
        """As VACUUM FULL does."""
        table = rng.choice(["texts", "entries", "requests", "listing", "snapshots", "positions"])
        with psycopg.connect(self._url) as locker:
            locker.execute(f"LOCK TABLE turnlog.{table}")
            time.sleep(rng.choice([0.5, 1.5, LONG_SECONDS + 1]))

    def kill_sequencer(self, rng):
        """Half of the time its node dies, and otherwise its session in the database."""
        with self._caught_sequencing() as (node, session):
            if rng.random() < 0.5:
                run_sql(self._url, f"SELECT pg_terminate_backend({session})")
                return
            node.kill()
        node.start()

    def pause_sequencer(self, rng):
        """Meanwhile the other nodes must go on giving positions."""
        with self._caught_sequencing() as (node, _):
            node.process.send_signal(signal.SIGSTOP)
        try:
            with _timed(self.outages if len(self.nodes) == 1 else []):
                for other in [each for each in self.nodes if each is not node][:1]:
                    match_id = start_hands(self._clients[other])
                    assert self._clients[other].get_inclusion_proof(match_id=match_id).checkpoint
                time.sleep(rng.choice([0.1, 1.5, LONG_SECONDS]))
        finally:
            node.process.send_signal(signal.SIGCONT)

    @contextmanager
    def _caught_sequencing(self):
        """Holds the sequencer up as it writes its positions. Yields its node and its session."""
        with psycopg.connect(self._url) as locker:
            locker.execute("LOCK TABLE turnlog.positions IN SHARE MODE")
            [(session, name)] = eventually(lambda: run_sql(self._url, SEQUENCING))
            yield self.nodes[int(name)], session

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
        with _timed(self.outages):
            time.sleep(rng.choice([0, 0.3, 0.6, 1, LONG_SECONDS]))
        self._primary.start()


class CitusSite(PostgresSite):
    """A coordinator and two workers, with no standbys and no small disks."""

    def __init__(self, folder, node_type=Node, size=3):
        self._primary = Citus(durable=True)
        self._database = self._primary.new_database().rpartition("/")[2]
        self._proxies = {self._primary: (proxy := Proxy(self._primary.port))}
        self._add_nodes(folder, node_type, size, self._primary.url(self._database, proxy.port))
        self.faults.remove(self.fill_disk)
        self.faults += [self.crash_worker, self.move_shard]

    @property
    def _url(self):
        return self._primary.url(self._database)

    def start(self):
        Site.start(self)

    def crash_worker(self, rng):
        (worker := rng.choice(self._primary.workers)).stop()
        time.sleep(rng.choice([0, 0.3, 1, LONG_SECONDS]))
        worker.start()

    def move_shard(self, rng):
        shards = "SELECT shardid, nodeport FROM citus_shards WHERE table_name = 'entries'::regclass"
        shard, port = rng.choice(run_sql(self._url, shards))
        other = next(worker.port for worker in self._primary.workers if worker.port != port)
        move = f"citus_move_shard_placement({shard}, '127.0.0.1', {port}, '127.0.0.1', {other})"
        with suppress(psycopg.errors.ObjectInUse):  # Its last copy there has yet to be dropped.
            run_sql(self._url, f"SELECT {move}")
