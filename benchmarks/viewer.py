"""The replay page of a long Monopoly match: its size, and the time to build, open and step it.

python benchmarks/viewer.py [--entries N] [--seats N] [--browser PATH]
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import sync_playwright

from turnlog.audit.records.reading import read_record
from turnlog.audit.records.record import whole_record
from turnlog.audit.verify import verify
from turnlog.match.gameplay.envelope import envelopes
from turnlog.monopoly.v1 import monopoly_pb2 as pb
from turnlog.registry import installed_games
from turnlog.simulation import simulate, simulation_signer
from turnlog.v1.envelope_pb2 import Options
from turnlog.v1.log_pb2 import BOT_STANDARD
from turnlog.viewer.data import page_data
from turnlog.viewer.page import render

FLAGS = ["--disable-background-networking", "--disable-component-update"]
OPENINGS, REPEATS = 5, 100
PAINTED = """() => new Promise((done) =>
  requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"""
TIMED = """async ([id, event, values]) => {
  const [control, times] = [document.getElementById(id), []];
  for (const value of values) {
    await new Promise(requestAnimationFrame);
    const began = performance.now();
    control.value = value;
    control.dispatchEvent(new Event(event));
    document.body.getBoundingClientRect();
    times.push(performance.now() - began);
  }
  return times;
}"""


def long_record(entries: int, seats: int) -> bytes:
    """Seats start rich, so that the match is long and the board fills with buildings."""
    game = installed_games()["monopoly"]
    rich = pb.Options(starting_cash=100_000, round_limit=max(1, entries // 10))
    played = simulate(game, [BOT_STANDARD] * seats, "long", envelopes(game).wrap(rich, Options()))
    if len(played) < entries:
        raise SystemExit(f"The match ended after {len(played):,} entries. Ask for fewer.")
    return whole_record(played[:entries], simulation_signer(), played[entries - 1].time)


def build(record_bytes: bytes) -> bytes:
    began, games = time.perf_counter(), installed_games()
    record = read_record(record_bytes)
    data = page_data(record, games, verify(record, games))
    page = render(data)
    print(f"{len(data['entries']):,} entries, {len(data['views'])} views: {len(page) / 1e6:.2f} MB")
    print(f"Read, verify and build: {time.perf_counter() - began:.1f} s")
    return page


def browse(path: Path, entries: int, executable: str | None) -> None:
    actions = {
        "Step": ("next", "click", [""] * REPEATS),
        "Jump": ("scrubber", "input", [1 + n * 1009 % entries for n in range(REPEATS)]),
        "Switch view": ("view", "change", ["Seat 1", "Referee"] * 10),
        "Search": ("search", "input", ["rent", "seat 2 pays", "MON-28", "hotel"] * 5),
    }
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=FLAGS)
        openings = []
        for _ in range(OPENINGS):
            tab = browser.new_page(viewport={"width": 1440, "height": 900})
            tab.goto(f"{path.as_uri()}#seq={entries // 2}")
            openings.append(tab.evaluate(PAINTED))
        print(f"Open in Chromium {browser.version}: median {median(openings):.0f} ms")
        for name, action in actions.items():
            times = tab.evaluate(TIMED, list(action))
            slow = quantiles(times, n=20, method="inclusive")[-1]
            print(f"{name}: median {median(times):.1f} ms, 95th percentile {slow:.1f} ms")
        browser.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=3000)
    parser.add_argument("--seats", type=int, default=8)
    parser.add_argument("--browser", default=shutil.which("chromium"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "replay.html"
        path.write_bytes(build(long_record(args.entries, args.seats)))
        browse(path, args.entries, args.browser)


if __name__ == "__main__":
    main()
