"""Wires a server together, runs it, and stops it cleanly."""

import asyncio
import gc
import signal
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress

import structlog
from eventsourcing.persistence import PersistenceError

from turnlog.client.folder import ADDRESS
from turnlog.engine.catalog import Catalog
from turnlog.referee.follower import Follower
from turnlog.referee.pulse import Pulse
from turnlog.referee.referee import Referee
from turnlog.referee.threads import Threads
from turnlog.server import data_folder
from turnlog.server.addresses import split_address
from turnlog.server.listening import Listener
from turnlog.server.node import Node
from turnlog.server.notary import Notary
from turnlog.server.quotas import Quotas
from turnlog.server.settings import Settings
from turnlog.server.tokens import Tokens
from turnlog.server.upkeep import Upkeep
from turnlog.store.sqlite import SQLite
from turnlog.store.store import Store

logger = structlog.get_logger()


def serve(settings: Settings, games: Catalog, on_ready: Callable[[str], None]) -> None:
    """Run until SIGTERM or SIGINT. `on_ready` is given the address."""
    split_address(settings.listen)
    with ExitStack() as stack:
        stack.enter_context(data_folder.locked(settings.data))
        (settings.data / ADDRESS).unlink(missing_ok=True)
        stack.callback((settings.data / ADDRESS).unlink, missing_ok=True)
        store = stack.enter_context(
            closing(Store(SQLite(settings.data / data_folder.DATABASE), games))
        )
        keys = data_folder.open_keys(settings.data, store.identity)
        data_folder.publish_public_keys(settings.data, store.identity)
        threads = stack.enter_context(closing(Threads()))
        with asyncio.Runner(loop_factory=_new_loop) as runner:
            runner.run(_run(wire(settings, store, threads, keys), on_ready))


def wire(settings: Settings, store: Store, threads: Threads, keys: data_folder.NodeKeys) -> Node:
    pulse = Pulse(store, threads)
    referee = Referee(store, threads, pulse, settings.live_matches, settings.max_pending)
    return Node(
        settings=settings,
        store=store,
        threads=threads,
        referee=referee,
        follower=Follower(referee),
        notary=Notary(store, keys.signer, settings.data, pulse.now),
        tokens=Tokens(keys.token_key, pulse.now),
        quotas=Quotas(settings.max_rate, settings.max_streams),
    )


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()


async def _run(node: Node, on_ready: Callable[[str], None]) -> None:
    loop, stopping, pulse = asyncio.get_running_loop(), asyncio.Event(), node.referee.pulse
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopping.set))
    listener, upkeep = Listener(node), Upkeep(node)
    address = listener.bind()
    await upkeep.start()
    await listener.start()
    pulse.listeners.append(listener.set_health)
    data_folder.write_file(node.settings.data / ADDRESS, address + "\n")
    # What is loaded by now lives for good, so the collector need not walk it again and again.
    gc.freeze()
    logger.info("serving", address=address, data=str(node.settings.data))
    on_ready(address)

    await stopping.wait()
    logger.info("stopping")
    stopped = asyncio.create_task(listener.stop(node.settings.drain_seconds))
    with suppress(TimeoutError, PersistenceError):
        async with asyncio.timeout(node.settings.drain_seconds):
            node.referee.close()
            node.follower.wake_readers()
            await node.referee.drain()
            await stopped
            await node.follower.catch_up()
            await pulse.beat()
    await stopped
    await upkeep.stop()
    logger.info("stopped")
