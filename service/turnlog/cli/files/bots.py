"""Finds the bots that `--bots` names."""

import sys
from functools import partial
from inspect import signature
from pathlib import Path
from pkgutil import resolve_name

from turnlog.engine import Invalid, quoted, require
from turnlog.engine.game import AnyGame
from turnlog.simulation import MonteCarlo, Player, Seated
from turnlog.v1.log_pb2 import BOT_RANDOM, BOT_STANDARD

SERVER_BOTS = {"standard": BOT_STANDARD, "random": BOT_RANDOM}
MONTE_CARLO = "monte_carlo"


def bot_names(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    return [name if ":" in name else name.lower().replace("-", "_") for name in names]


def load_bot(game: AnyGame, name: str) -> Seated:
    if name in SERVER_BOTS:
        return SERVER_BOTS[name]
    if name == MONTE_CARLO:
        return Player(name, MonteCarlo(game))
    known = f"takes standard, random, {MONTE_CARLO} and module:function, not {quoted(name)}"
    require(":" in name, "--bots", known)
    module, _, function = name.rpartition(":")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        choose = resolve_name(f"{module.removesuffix('.py').replace('/', '.')}:{function}")
    except Exception as error:
        reason = f"cannot load {quoted(name)}: {type(error).__name__}: {error}"
        raise Invalid("--bots", reason) from None
    try:
        if "game" in signature(choose).parameters:
            choose = partial(choose, game=game)
        signature(choose).bind("position", "seat", "rng")
    except (TypeError, ValueError):
        reason = f"{quoted(name)} must be a function of (position, seat, rng), and if it likes game"
        raise Invalid("--bots", reason) from None
    return Player(name, choose)
