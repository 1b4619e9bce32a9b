"""What the nodes of one database tell each other, so that none fires a clock while another may be
holding the move that would stop it."""

import math
from collections.abc import Mapping
from secrets import token_hex

from turnlog.store.uptime import Progress, Uptime

CHECK_IN_SECONDS = 0.25
GRACE = 750
"""Milliseconds for which a node is taken to be keeping up after it last said so. Waiting for its
next word would make every timeout late."""
GONE = 5000
"""Milliseconds of silence after which a node is taken to be dead, and its silence an outage."""


class OtherNodes:
    def __init__(self, uptime: Uptime) -> None:
        self._uptime = uptime
        self._own_id = token_hex(8)
        self.progress: list[Progress] = []

    def caught_up_to(self, tag: str) -> float:
        """They hold no move for that namespace from before this time."""
        return min((node.caught_up_in(tag) + GRACE for node in self.progress), default=math.inf)

    def exchange(self, own: Progress) -> tuple[list[Progress], Mapping[str, Progress]]:
        """Returns the others that are there, and those that are gone. It blocks."""
        others = self._uptime.report(self._own_id, own)
        gone = {id_: node for id_, node in others.items() if own.time - node.time > GONE}
        return [node for id_, node in others.items() if id_ not in gone], gone

    def leave(self) -> None:
        self._uptime.forget_nodes([self._own_id])
