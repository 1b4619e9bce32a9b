"""The limit of time on a game's own code, which runs in the server's process.

A timer looks at what each thread is doing, so an ordinary move pays nothing for the limit.
"""

import asyncio
import ctypes
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from traceback import walk_stack
from types import FrameType

import structlog

from turnlog.engine.game import AnyGame, Game
from turnlog.failures import Failure, Overrun
from turnlog.match.model.state import MatchState
from turnlog.v1.errors_pb2 import ERROR_REASON_GAME_TOO_SLOW

LOOK_SECONDS, LOOKS = 0.25, 5
"""A call that is seen this often is stopped. Counting looks spares a process that was suspended."""
REPEATED, REMEMBERED_SECONDS = 3, 600
ASIDE_SECONDS = 60

logger = structlog.get_logger()


class Overruns:
    """Stops a call of a game's code after a second, and sets aside a match where that recurs."""

    def __init__(self) -> None:
        self.total = 0
        self.on_set_aside: Callable[[str], None] = lambda match_id: None
        self._times: dict[str, list[float]] = {}
        self._modules: set[str] = set()
        self._seen: dict[int, tuple[FrameType, int]] = {}

    @contextmanager
    def watching(self, games: Iterable[AnyGame]) -> Iterator[None]:
        """Only for the main thread, while its event loop runs."""
        if sys.platform == "win32":
            yield
            return
        kinds = {kind for game in games for kind in type(game).__mro__} - {*Game.__mro__}
        self._modules = {kind.__module__ for kind in kinds}
        loop = asyncio.get_running_loop()
        signal.signal(signal.SIGALRM, lambda _, frame: self._look(loop, frame))
        signal.setitimer(signal.ITIMER_REAL, LOOK_SECONDS, LOOK_SECONDS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def require_not_aside(self, match_id: str) -> None:
        times = self._times.get(match_id)
        if times and len(times) >= REPEATED and time.monotonic() - times[-1] < ASIDE_SECONDS:
            message = "The game's code keeps taking too long in this match. Try again in a minute."
            raise Failure(ERROR_REASON_GAME_TOO_SLOW, message)

    def note(self, match_id: str, game: str, function: str) -> None:
        now, self.total = time.monotonic(), self.total + 1
        logger.error("game_overran", match_id=match_id, game=game, function=function)
        self._times = {id_: t for id_, t in self._times.items() if now - t[-1] < REMEMBERED_SECONDS}
        if match_id:
            times = self._times[match_id] = [*self._times.get(match_id, ()), now][-REPEATED:]
            if len(times) == REPEATED:
                logger.error("match_set_aside", match_id=match_id, game=game)
                self.on_set_aside(match_id)

    def _look(self, loop: asyncio.AbstractEventLoop, interrupted: FrameType | None) -> None:
        main, earlier, self._seen = threading.get_ident(), self._seen, {}
        stops_main = False
        for thread, frame in {**sys._current_frames(), main: interrupted}.items():
            if frame is None or (call := self._call_of_game(frame)) is None:
                continue
            seen, looks = earlier.get(thread, (None, 0))
            looks = looks + 1 if seen is call else 1
            self._seen[thread] = call, looks
            if looks == LOOKS:
                loop.call_soon_threadsafe(self.note, *_match_of(call), call.f_code.co_name)
            if looks >= LOOKS and thread == main:
                stops_main = True
            elif looks >= LOOKS:
                stop = ctypes.pythonapi.PyThreadState_SetAsyncExc
                stop(ctypes.c_ulong(thread), ctypes.py_object(Overrun))
        if stops_main:
            raise Overrun

    def _call_of_game(self, innermost: FrameType) -> FrameType | None:
        """The frame in which the thread entered a game's code."""
        frames = [frame for frame, _ in walk_stack(innermost)]
        return next((f for f in frames[::-1] if f.f_globals.get("__name__") in self._modules), None)


def _match_of(call: FrameType) -> tuple[str, str]:
    """The ids of the match and its game, from the callers. Empty for a match yet to be created."""
    for frame, _ in walk_stack(call):
        for value in frame.f_locals.values():
            if isinstance(value, MatchState):
                return value.match_id, value.config.game.id
    return "", ""
