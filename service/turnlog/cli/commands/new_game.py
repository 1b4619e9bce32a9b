"""`turnlog new-game`: a copy of the card game in `starter`, under the author's own name for it."""

import re
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from turnlog.cli.arguments import Args, Commands, command, folder_path
from turnlog.cli.output.terminal import print_lines
from turnlog.engine import quoted, require
from turnlog.registry import installed_games

STARTER = Path(__file__).parents[1] / "starter"
FILES = (
    "pyproject.toml.in",
    "conftest.py",
    "test_whist.py",
    "turnlog_whist/__init__.py",
    "turnlog_whist/whist.proto",
)
RESERVED = ("gen", "general", "plugin")
"""The general rules and the envelopes use these."""


def add_commands(commands: Commands) -> None:
    parser = command(commands, "new-game", run, "write a game's package, to make your own")
    parser.add_argument("name", metavar="NAME", help="such as gin_rummy")
    about = "a new or empty folder (default: the game's id, here)"
    parser.add_argument("--out", type=folder_path, metavar="DIR", help=about)


def run(args: Args) -> None:
    game_id = re.sub(r"[\s-]+", "_", args.name.strip().lower())
    is_id = re.fullmatch("[a-z][a-z0-9]*(_[a-z0-9]+)*", game_id) and len(game_id) <= 40
    advice = "must be up to 40 letters from a to z, digits and underscores, and start with a letter"
    require(is_id, "NAME", f"{advice}, not {quoted(args.name)}")
    taken = (*RESERVED, *(game.id for game in installed_games()))
    require(game_id not in taken, "NAME", f"{game_id} is taken. Choose another.")
    folder = args.out or Path(game_id)
    is_free = not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))
    require(is_free, str(folder), "already exists, and is not an empty folder")

    texts = {name: (STARTER / name).read_text("utf-8") for name in FILES}
    names = _names(game_id, "".join(texts.values()))
    pattern = re.compile("|".join(names))
    for name, text in texts.items():
        file = folder / name.removesuffix(".in").replace("whist", game_id)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(pattern.sub(lambda old: names[old[0]], text), "utf-8")
    if find_spec("grpc_tools"):
        subprocess.run([sys.executable, "conftest.py"], cwd=folder, check=False)

    print_lines(f"Wrote a small card game to {folder}. To test it and play it:")
    steps = (shlex.join(["cd", str(folder)]), 'pip install -e ".[test]"', "pytest")
    print_lines(*(f"  {step}" for step in (*steps, f"turnlog play {game_id}")))


def _names(game_id: str, source: str) -> dict[str, str]:
    title = " ".join(word.capitalize() for word in game_id.split("_"))
    class_name = title.replace(" ", "")
    is_in_use = re.search(rf"\b{class_name}\b", source) or class_name in ("True", "False", "None")
    if is_in_use and game_id != "whist":
        class_name += "Rules"
    return {
        '"Whist"': f'"{title}"',
        "Whist": class_name,
        "whist": game_id,
        "WHIST": game_id.upper(),
    }
