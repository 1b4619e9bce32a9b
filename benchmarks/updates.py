"""The size and cost of a watch's updates, as the table page asks for them.

python -m benchmarks.updates [GAME ...] [--pictures FOLDER] [--locale TAG]
"""

import argparse
import time
from pathlib import Path

from benchmarks.support.processes import percentile
from benchmarks.support.workload import NAMES
from turnlog.engine.game import AnyGame
from turnlog.match.display import Display
from turnlog.match.display.front_end import Screen
from turnlog.match.views import fill_own_view
from turnlog.referee.watchers.updates import Style, encode_update
from turnlog.registry import installed_games
from turnlog.registry.languages import Languages
from turnlog.testing.front_end import played_states
from turnlog.v1.match_pb2 import View

COMMANDS = 400
PAGE = Display(forms=True, seat_names=NAMES, scene=True, questions=True, panels=True)


def measure(game: AnyGame, display: Display, pictures: Path | None) -> None:
    seats = min(game.seats[-1], len(NAMES))
    states = list(played_states(game, seats, None, 1, COMMANDS))
    styles = [Style(seat, True, True, False, display) for seat in range(1, seats + 1)]
    screens, sizes = {style: Screen() for style in styles}, []
    for style, screen in screens.items():
        encode_update(states[0], style, screen)
    began = time.thread_time()
    for state in states[1:]:
        for style, screen in screens.items():
            sizes.append(len(encode_update(state, style, screen)) / 1000)
    each = (time.thread_time() - began) / len(sizes) * 1000
    whole = len(encode_update(states[len(states) // 2], style)) / 1000
    median, large = percentile(sizes, 0.5), percentile(sizes, 0.9)
    print(f"{game.id:<18}{whole:>7.1f}{median:>9.1f}{large:>7.1f}{each:>9.2f}")
    for compact in (False, True) if pictures else ():
        drawn = display._replace(board=True, compact=compact)
        view = fill_own_view(View(), states[len(states) * 2 // 3], 1, False, drawn)
        name = f"{game.id}{'-compact' * compact}.svg"
        Path(pictures or "", name).write_text(view.board, "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", help="unset means all")
    parser.add_argument("--pictures", type=Path, help="a folder for each game's boards, as SVG")
    parser.add_argument("--locale", default="")
    args = parser.parse_args()
    print(f"{'KB':<18}{'whole':>7}{'median':>9}{'p90':>7}{'ms each':>9}")
    for each_game in installed_games():
        if each_game.id in args.games or not args.games:
            measure(each_game, PAGE._replace(language=Languages().find(args.locale)), args.pictures)
