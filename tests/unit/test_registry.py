import threading
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import EntryPoint

from turnlog.registry import installed_games


def test_threads_that_ask_for_a_game_while_it_loads_all_get_it(monkeypatch):
    load, together = EntryPoint.load, threading.Barrier(4)

    def slowly(entry_point):
        time.sleep(0.05)
        return load(entry_point)

    def ask(_):
        together.wait()
        return games["monza"], len(list(games))

    monkeypatch.setattr(EntryPoint, "load", slowly)
    games = installed_games.__wrapped__()
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(ask, range(4)))
    assert answers == [(games["monza"], 6)] * 4
