"""One site of real tables: the most moves a second that it keeps up with, or one set rate.

python -m benchmarks.tables [--shape S] [--postgres] [--rate N] [--game G --seats N | --pages]

It needs Go. With --rate it makes a steady load to profile under.
"""

import argparse
from contextlib import ExitStack, closing

from benchmarks.peers.generator import build_generator
from benchmarks.peers.sites import (
    SHAPES,
    TABLE_PAGES,
    Tables,
    highest_rate,
    peer_site,
    turnlog_site,
)
from tests.support.postgres import Cluster


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", choices=[*SHAPES, "boardgame.io"], default="backend")
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--tables", type=int, default=1000)
    parser.add_argument("--game", default="machi_koro")
    parser.add_argument("--seats", type=int, default=2)
    parser.add_argument("--pages", action="store_true", help="Monopoly, as the table page asks")
    parser.add_argument("--rate", type=float, nargs="*", help="moves a second")
    parser.add_argument("--seconds", type=float, default=4)
    args = parser.parse_args()
    build_generator()
    tables = TABLE_PAGES if args.pages else Tables(args.tables, args.game, args.seats)
    with ExitStack() as stack:
        cluster = stack.enter_context(closing(Cluster(durable=True))) if args.postgres else None
        is_ours = args.shape in SHAPES
        site = turnlog_site(args.shape, tables, cluster) if is_ours else peer_site(tables, cluster)
        play = stack.enter_context(site)
        for rate in args.rate or [0]:
            run = play(rate, args.seconds) if rate else highest_rate(play, 100, args.seconds)
            server, database = (
                cpu / run.commands * 1e6 for cpu in (run.server_cpu, run.database_cpu)
            )
            print(
                f"{run.rate:,.0f} moves a second, p50 {run.p50:.1f} ms, p99 {run.p99:.1f} ms. "
                f"CPU for each: server {server:,.0f} µs, database {database:,.0f} µs.",
                flush=True,
            )


if __name__ == "__main__":
    main()
