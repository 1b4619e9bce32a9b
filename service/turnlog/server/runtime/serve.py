"""Wires a server together, runs it, and stops it cleanly."""

import asyncio
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import structlog
from eventsourcing.persistence import PersistenceError

from turnlog.admission.quotas import Quotas
from turnlog.admission.shares import Shares
from turnlog.admission.turns import Turns
from turnlog.common.files import write_file
from turnlog.common.folder import ADDRESS, ADMIN_TOKEN, HTTP_URL
from turnlog.match.gameplay.catalog import Catalog
from turnlog.referee.background.follower import Follower
from turnlog.referee.background.restore_pauses import RestorePauses
from turnlog.referee.referee import Referee
from turnlog.referee.threads import Threads
from turnlog.referee.uptime.monitor import UptimeMonitor
from turnlog.registry import installed_games
from turnlog.registry.languages import Languages
from turnlog.server import data_folder
from turnlog.server.addresses import local_address, split_address
from turnlog.server.auth.credentials import Credentials
from turnlog.server.auth.tokens import Tokens
from turnlog.server.certificates import Certificates
from turnlog.server.data_folder.withdrawals import Withdrawals
from turnlog.server.history.history import History
from turnlog.server.history.worker import Location
from turnlog.server.housekeeping import Housekeeping
from turnlog.server.node import Node
from turnlog.server.rpc.dispatcher import Dispatcher
from turnlog.server.rpc.every import SERVICERS
from turnlog.server.rpc.statuses import CODES
from turnlog.server.runtime import workers
from turnlog.server.runtime.background import BackgroundTasks
from turnlog.server.runtime.interpreter import COLLECT_SECONDS, Collector
from turnlog.server.settings import Settings
from turnlog.server.telemetry.health import Health
from turnlog.server.telemetry.logs import configure_logs
from turnlog.server.telemetry.observed import Observed
from turnlog.server.telemetry.observer import Telemetry
from turnlog.server.transparency.signer import LogSigner
from turnlog.server.transparency.witnesses import Witnesses
from turnlog.server.transport.connections import Connections
from turnlog.server.transport.grpc.listener import Listener
from turnlog.server.transport.http.ports import open_ports
from turnlog.store.backends.opening import open_database
from turnlog.store.backends.sqlite import SQLite
from turnlog.store.database import Database, StoreRefused
from turnlog.store.identity import Identity
from turnlog.store.store import Store

if TYPE_CHECKING:
    from turnlog.server.transport.http.listener import HttpListener

OPEN_FILES = 2**20

logger = structlog.get_logger()


def serve(settings: Settings, games: Catalog, on_ready: Callable[[str], None]) -> None:
    """Run until SIGTERM or SIGINT. `on_ready` is given the address."""

    def announce(address: str) -> None:
        if settings.http_listen:
            scheme = "https" if settings.tls_cert else "http"
            url = f"{scheme}://{local_address(*split_address(settings.http_listen))}"
            write_file(settings.data / HTTP_URL, url + "\n")
        write_file(settings.data / ADDRESS, address + "\n")
        on_ready(address)

    with data_folder.locked(settings.data), ExitStack() as stack:
        for name in (ADDRESS, HTTP_URL):
            (settings.data / name).unlink(missing_ok=True)
            stack.callback((settings.data / name).unlink, missing_ok=True)
        if settings.http_listen:
            claimed = workers.claim_address(settings.http_listen, "--http-listen")
            settings = replace(settings, http_listen=claimed)
        if settings.workers == 1:
            _serve_node(settings, games, announce)
            return
        with _opened(settings, games):
            pass  # The schema and the keys are made, or refused, once and not by every worker.
        settings = replace(settings, listen=workers.claim_address(settings.listen))
        address = local_address(*split_address(settings.listen))
        work = partial(_work, settings)
        workers.supervise(settings.workers, work, partial(announce, address))


def _work(settings: Settings, number: int, on_ready: Callable[[], None]) -> None:
    configure_logs(settings.log_level, settings.log_format)
    if settings.metrics_listen:
        host, port = split_address(settings.metrics_listen)
        settings = replace(settings, metrics_listen=f"{host}:{port and port + number}")
    _serve_node(settings, installed_games(), lambda address: on_ready())


def _serve_node(settings: Settings, games: Catalog, on_ready: Callable[[str], None]) -> None:
    games = Catalog(games)  # All are loaded now, so that no call waits for one.
    with (
        _opened(settings, games) as (store, keys),
        closing(Threads()) as threads,
        asyncio.Runner(loop_factory=_new_loop) as runner,
    ):
        node = wire(settings, store, threads, keys)
        with closing(node.telemetry), closing(node.history):
            runner.run(_run_watched(node, on_ready))


@contextmanager
def _opened(settings: Settings, games: Catalog) -> Iterator[tuple[Store, data_folder.NodeKeys]]:
    def open_keys(identity: Identity) -> data_folder.NodeKeys:
        folder = settings.keys or settings.data
        return data_folder.open_keys(folder, identity, read_only=settings.keys is not None)

    def require_able_to_serve(older: Database) -> None:
        """An upgrade shuts the older nodes out, so this one must be able to take their place."""
        Identity(older).require_not_moved()
        open_keys(Identity(older))
        workers.claim_address(settings.listen)

    path = settings.data / data_folder.DATABASE
    database = (
        _location(settings).open()
        if settings.reads
        else open_database(settings.database, path, before_upgrade=require_able_to_serve)
    )
    with closing(Store(database, games)) as store:
        store.identity.require_not_moved()
        if settings.database and path.exists():
            _retire_if_migrated(path, store)
        if not settings.reads:
            withdrawals = Withdrawals(store, settings.data)
            if store.identity.is_copy():
                withdrawals.begin_restore()
                logger.warning("log_restored", new_origin=store.identity.origin())
            withdrawals.match_successions()
        keys = open_keys(store.identity)
        data_folder.publish_public_keys(settings.data, store.identity)
        yield store, keys


def _retire_if_migrated(path: Path, store: Store) -> None:
    """Earlier releases marked the file that `migrate` left behind only as a copy."""
    with suppress(StoreRefused, PersistenceError):
        with closing(SQLite(path, read_only=True, at_rest=True)) as old:
            is_left = Identity(old).is_copy() and not old.setting("moved_to")
            if not is_left or Identity(old).origin() != store.identity.origin():
                return
        with closing(SQLite(path)) as old:
            Identity(old).mark_as_moved(store.database.name)


def _location(settings: Settings) -> Location:
    path = settings.reads or settings.data / data_folder.DATABASE
    return Location(settings.database, path, at_rest=settings.reads is not None)


def wire(settings: Settings, store: Store, threads: Threads, keys: data_folder.NodeKeys) -> Node:
    languages = Languages(settings.languages or settings.data / "languages")
    languages.check()
    shares, turns = Shares(settings.player_share), Turns()
    uptime = UptimeMonitor(store, threads, shares, private=settings.private)
    referee = Referee(store, threads, uptime, settings.live_matches, settings.max_pending)
    follower, health = Follower(referee), Health()
    quotas = Quotas(
        settings.max_rate,
        settings.max_streams,
        settings.max_namespace_rate,
        settings.max_namespace_streams,
    )
    signer = LogSigner(store, keys.signer, settings.data, uptime.now)
    witnesses = Witnesses(settings.witnesses, settings.witness_seconds, store, signer, threads)
    certificates = Certificates(settings) if settings.tls_cert else None
    housekeeping = Housekeeping(settings, referee, follower)
    observed = Observed(
        referee, follower, quotas, turns, health, witnesses, certificates, housekeeping
    )
    tokens, admin_token = Tokens(keys.token_key, uptime.now), settings.data / ADMIN_TOKEN
    return Node(
        settings=settings,
        store=store,
        languages=languages,
        threads=threads,
        referee=referee,
        follower=follower,
        restore_pauses=RestorePauses(referee, follower),
        housekeeping=housekeeping,
        signer=signer,
        witnesses=witnesses,
        tokens=tokens,
        credentials=Credentials(tokens, store, threads, uptime.now, admin_token),
        withdrawals=Withdrawals(store, settings.data),
        quotas=quotas,
        shares=shares,
        turns=turns,
        history=History(
            store,
            threads,
            shares,
            _location(settings),
            settings.history_workers,
            settings.history_seconds,
        ),
        health=health,
        telemetry=Telemetry(settings, observed, CODES),
        certificates=certificates,
    )


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()


def _allow_many_sockets() -> None:
    """Each player holds one, and the usual soft limit is 1,024 open files."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError):  # macOS refuses more than the system's own limit.
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, OPEN_FILES)), hard))


async def _run_watched(node: Node, on_ready: Callable[[str], None]) -> None:
    with node.referee.overruns.watching(node.store.games):
        await _run(node, on_ready)


async def _run(node: Node, on_ready: Callable[[str], None]) -> None:
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopping.set))
    _allow_many_sockets()
    node.store.database.when_superseded(partial(_give_way, stopping))
    dispatcher, background = Dispatcher(node, SERVICERS), BackgroundTasks(node)
    connections = Connections()
    listener = Listener(node, dispatcher, connections)
    address = listener.bind()
    ports = open_ports(
        node, dispatcher, connections, lambda: node.health.is_healthy and not stopping.is_set()
    )
    await background.start()
    for port in filter(None, (ports.status, ports.calls)):
        await port.start()
    await listener.start()
    sweeping = asyncio.create_task(node.health.repeat("connections", 0, connections.sweep))
    node.health.listeners.append(listener.set_health)
    await listener.set_health(node.health.is_healthy)
    collect = node.health.repeat("garbage", COLLECT_SECONDS, Collector().collect)
    collecting = asyncio.create_task(collect)
    logger.info(
        "serving",
        address=address,
        data=str(node.settings.data),
        database=node.store.database.name,
        pid=os.getpid(),
    )
    on_ready(address)

    await stopping.wait()
    logger.info("stopping")
    await _drain(node, listener, ports.calls)
    sweeping.cancel()
    collecting.cancel()
    await background.stop()
    if ports.status is not None:
        await ports.status.stop(0)
    logger.info("stopped")


def _give_way(stopping: asyncio.Event) -> None:
    """Stop the whole node, so that its watchers move to one that knows the new schema."""
    if not stopping.is_set():
        logger.error("schema_superseded", advice="A newer turnlog has upgraded the database.")
        if supervisor := multiprocessing.parent_process():
            if supervisor.pid and supervisor.is_alive():
                os.kill(supervisor.pid, signal.SIGTERM)
        else:
            signal.raise_signal(signal.SIGTERM)


async def _drain(node: Node, listener: Listener, http: "HttpListener | None") -> None:
    await listener.announce_stop()
    await asyncio.sleep(node.settings.drain_delay_seconds)
    stopped = asyncio.gather(
        *(port.stop(node.settings.drain_seconds) for port in (listener, http) if port)
    )
    with suppress(TimeoutError, PersistenceError):
        async with asyncio.timeout(node.settings.drain_seconds):
            node.referee.close()
            node.follower.wake_readers()
            await node.referee.drain()
            await asyncio.shield(stopped)
            await node.follower.catch_up()
            await node.referee.uptime.check_in()
            await node.referee.uptime.leave()
            await node.witnesses.wait_for(await node.threads.slow(node.store.tree.size))
    await stopped
