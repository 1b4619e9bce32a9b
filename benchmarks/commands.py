"""How long the commands take that need no server.

python -m benchmarks.commands [--runs N]

Times are the processor's, for the whole process.
"""

import argparse
import compileall
import resource
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from benchmarks.support.processes import ROOT, scratch

TURNLOG = Path(sys.executable).with_name("turnlog")
PROLONGING = 'rent = "ask"\nparking_pot = true\ndouble_go = true\n'
"""House rules under which even a rich table goes on for 20,000 entries."""


def seconds_of(*words: object) -> float:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = spent()
    subprocess.run([TURNLOG, *map(str, words)], check=True, capture_output=True)
    return spent() - before


def record(folder: Path, words: Sequence[str]) -> tuple[Path, int]:
    """Its path, and how many entries it has."""
    seconds_of("simulate", *words, "--seed=benchmark", f"--out={folder}")
    [path] = folder.glob("*.jsonl")
    return path, len(path.read_bytes().splitlines()) - 2


def key(record: Path) -> str:
    return f"--key={record.with_name('simulation.key')}"


def long_record(folder: Path, rounds: int, rules: str = "") -> tuple[Path, int]:
    """Eight seats start rich, so that the match is long and the board fills with buildings."""
    options = folder / "options.toml"
    options.write_text(f"starting_cash = 100000\nround_limit = {rounds}\n{rules}")
    return record(folder / str(rounds), ["monopoly", "--players=8", f"--options={options}"])


def report(name: str, runs: int, *words: object) -> None:
    print(f"| {name} | {median(seconds_of(*words) for _ in range(runs)):.2f} s |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    for source in ("domain", "service", "generated", "clients/python"):
        compileall.compile_dir(ROOT / source, quiet=1)  # As pip does when it installs.
    print("| Command | Time |\n| --- | --- |")
    with scratch() as folder:
        short, entries = record(folder / "short", ["machi_koro"])
        report("`--version`", 5 * runs, "--version")
        report(f"`verify`, {entries} entries", 5 * runs, "verify", short, key(short))
        page = f"--html={folder / 'page.html'}"
        long, entries = long_record(folder, 150)
        report(f"`replay --html`, {entries:,} entries", runs, "replay", long, page, key(long))
        longest, entries = long_record(folder, 1500, PROLONGING)
        report(f"`replay --html`, {entries:,} entries", 1, "replay", longest, page, key(longest))


if __name__ == "__main__":
    main()
