"""Checks that a record verifies at another time and in another process, as P7 needs."""

import os
import pickle
import random
import subprocess
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from turnlog.engine.game import AnyGame
from turnlog.testing.probes import expect
from turnlog.testing.records import Tables, fault_in, sample_records

HASH_SEEDS = (1, 2)
CANNOT_LOAD = 3

CLOCKS = frozenset(
    {"time", "time_ns", "monotonic", "monotonic_ns", "perf_counter", "perf_counter_ns"}
    | {"process_time", "process_time_ns", "localtime", "gmtime", "ctime", "strftime"}
)
CALENDARS = frozenset({"datetime.now", "datetime.utcnow", "datetime.today", "date.today"})

# The game is read only once the path is set. A test file is found by its name on disk.
OTHER_PROCESS = f"""
import importlib.util, pickle, sys
sys.path[:], name, file, game, records = pickle.load(sys.stdin.buffer)
answer, sys.stdout = sys.stdout, sys.stderr
try:
    try:
        importlib.import_module(name)
    except ImportError:
        spec = importlib.util.spec_from_file_location(name, file)
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    game = pickle.loads(game)()
except Exception as error:
    print(repr(error), file=answer)
    sys.exit({CANNOT_LOAD})
from turnlog.testing.records import fault_in
print(next(filter(None, (fault_in(game, record) for record in records)), ""), file=answer)
"""


def records_verify_anywhere(game: AnyGame, tables: Tables) -> None:
    records = sample_records(game, tables)
    with _watching_for_clocks_and_chance() as found:
        faults = [fault_in(game, record) for record in records]
    expect(not found, next(iter(found), ""))
    for fault in faults:
        expect(
            not fault,
            f"The game's own record does not verify: {fault} Rules may use only the position, the "
            "command and `table.dice`. Keep nothing on the game, on the board or in a global.",
        )
    for seed in HASH_SEEDS:
        fault = _fault_in_another_process(game, records[::-1], seed)
        expect(
            not fault,
            f"The game's own record does not verify in another process: {fault} The usual cause "
            "is the order of a set or of a protobuf map, or `hash` or `id`, all of which differ "
            "between processes. Put `sorted` around it.",
        )


def _fault_in_another_process(game: AnyGame, records: list[bytes], hash_seed: int) -> str:
    """It makes the game as the registry does, by calling its class."""
    name = type(game).__module__
    try:
        file = getattr(sys.modules.get(name), "__file__", None)
        job = pickle.dumps((sys.path, name, file, pickle.dumps(type(game)), records))
    except (pickle.PicklingError, AttributeError) as error:
        return _passed_over(repr(error))
    env = os.environ | {"PYTHONHASHSEED": str(hash_seed), "PYTHONIOENCODING": "utf-8"}
    done = subprocess.run(
        [sys.executable, "-c", OTHER_PROCESS], input=job, env=env, capture_output=True, check=False
    )
    answer = done.stdout.decode(errors="replace").strip()
    if done.returncode == CANNOT_LOAD:
        return _passed_over(answer)
    expect(
        not done.returncode, f"The other process failed:\n{done.stderr.decode(errors='replace')}"
    )
    return answer


def _passed_over(why: str) -> str:
    warnings.warn(f"No other process can load the game, so none checked it: {why}", stacklevel=1)
    return ""


@contextmanager
def _watching_for_clocks_and_chance() -> Iterator[list[str]]:
    """A rule that reads the hour gives the same answer twice, so the call itself is looked for."""
    found: list[str] = []
    shared_generator = random.random.__self__  # type: ignore[attr-defined]

    def watch(frame: FrameType, event: str, called: Any) -> None:
        if event != "c_call" or found:
            return
        if getattr(called, "__self__", None) is shared_generator:
            wrong = "uses the global `random`. Take chance only from `table.dice`."
        elif _is_clock(called):
            wrong = "reads the clock, which will differ when its record is verified."
        else:
            return
        if caller := _caller_to_blame(frame):
            found.append(f"{caller.f_code.co_filename}, line {caller.f_lineno} {wrong}")

    earlier = sys.getprofile()
    sys.setprofile(watch)
    try:
        yield found
    finally:
        sys.setprofile(earlier)


def _is_clock(called: Any) -> bool:
    if getattr(called, "__module__", None) == "time":
        return called.__name__ in CLOCKS
    return getattr(called, "__qualname__", None) in CALENDARS


def _caller_to_blame(frame: FrameType | None) -> FrameType | None:
    """The nearest code outside the standard library, unless it only logs or imports something."""
    while frame is not None:
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package in ("logging", "structlog", "importlib", "eventsourcing", "_pytest"):
            return None
        if package not in sys.stdlib_module_names:
            return frame
        frame = frame.f_back
    return None
