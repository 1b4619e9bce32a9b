"""Whether a command costs more late in a Monopoly match, in memory and out of it.

python -m benchmarks.long_matches
"""

import time
from statistics import median

from benchmarks.support.processes import running, scratch
from turnlog.client import Client
from turnlog.monopoly.v1 import monopoly_pb2 as monopoly
from turnlog.v1.envelope_pb2 import Options

SAMPLES = 256
"""Four whole cycles of snapshots."""


class Player:
    """Plays the first legal command for every seat. Nobody is poor enough to go bankrupt."""

    def __init__(self, client: Client, entries: int) -> None:
        options = Options(monopoly=monopoly.Options(starting_cash=100_000, round_limit=10_000))
        players = [f"player-{seat}" for seat in range(1, 5)]
        match = client.create_match(
            game="monopoly", options=options, player_ids=players, start=True
        ).match
        self.client, self.match_id, self.seq = client, match.match_id, match.seq
        self._choose(match.awaited[0].seat)
        while self.seq < entries:
            self.move()

    def move(self) -> float:
        """Milliseconds that the next command takes."""
        began = time.perf_counter()
        reply = self.client.submit(match_id=self.match_id, seat=self._seat, command=self._command)
        taken = (time.perf_counter() - began) * 1000
        self.seq = reply.receipt.seq
        self._choose(reply.awaited[0].seat)
        return taken

    def _choose(self, seat: int) -> None:
        view = self.client.get_view(match_id=self.match_id, seat=seat).view
        self._seat, self._command = seat, view.legal_commands[0]


def report(what: str, pairs: list[tuple[float, float]]) -> None:
    late, early = (median(times) for times in zip(*pairs, strict=True))
    print(f"{what}: {late:.2f} ms against {early:.2f} ms, {late / early:.2f}×")


def main() -> None:
    with scratch() as folder, running(folder) as server:
        client = server.client()
        long, medium, pairs = Player(client, 5000), Player(client, 500), []
        for _ in range(SAMPLES // 16):
            short = Player(client, 42)
            pairs += [(long.move(), short.move()) for _ in range(16)]
        report("A command at entry 5,000 against one at entry 50", pairs)

        # With room for one match, each command finds that the other match has pushed its own out.
        server.stop()
        server.flags = ("--live-matches=1",)
        server.start()
        pairs = [(long.move(), medium.move()) for _ in range(SAMPLES)]
        report("Not in memory, 5,000 entries against 500", pairs)


if __name__ == "__main__":
    main()
