"""Run the fault harness for as long as you like: python -m tests.faults --faults 200"""

import argparse
import math
import sys
import tempfile
import time
from pathlib import Path

from tests.faults.harness import run
from tests.faults.sites import CitusSite, PostgresSite, SQLiteSite

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--faults", type=int, default=200)
parser.add_argument("--seconds", type=float, default=math.inf, help="stop early after this long")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument(
    "--sqlite", action="store_true", help="one node on SQLite, not three on PostgreSQL"
)
parser.add_argument("--citus", action="store_true", help="on the Citus in TURNLOG_TEST_CITUS")
args = parser.parse_args()

folder, started = Path(tempfile.mkdtemp(prefix="turnlog-faults-")), time.monotonic()
print(f"The nodes' logs are kept in {folder}.", file=sys.stderr)
site = (SQLiteSite if args.sqlite else CitusSite if args.citus else PostgresSite)(folder)
report = run(
    site, folder, args.faults, args.seed, lambda name: print(name, file=sys.stderr), args.seconds
)
for name, number in [*sorted(report.faults.items()), *report.totals.items()]:
    print(f"{number:>8,}  {name}")
print(*report.problems, sep="\n")
seconds = time.monotonic() - started
print(f"{report.faults.total()} faults in {seconds:.0f} s, {len(report.problems)} problems.")
sys.exit(bool(report.problems))
