"""Sets Python up for a process that must never stand still for long.

Left alone, the garbage collector waits until objects have grown in number. A move replaces as many
as it makes, so it would wait until every live match was new, and then stop the node for 100 ms.
"""

import gc
import sys

COLLECT_SECONDS = 0.1
ROUNDS_BETWEEN_COUNTS = 10
GROWTH = 2
"""All objects are looked at only once their number has grown by this factor."""
NEVER = 2**30


class Collector:
    """Make it once the node has started."""

    def __init__(self) -> None:
        # A commit gives up the GIL several times. It must not wait the usual 5 ms each time for it.
        sys.setswitchinterval(0.0002)
        gc.freeze()  # What is loaded by now lives for good.
        gc.set_threshold(20_000, 10, NEVER)
        self._rounds, self._blocks = 0, sys.getallocatedblocks()

    async def collect(self) -> None:
        gc.collect(1)
        self._rounds += 1
        if (
            self._rounds % ROUNDS_BETWEEN_COUNTS == 0
            and sys.getallocatedblocks() > GROWTH * self._blocks
        ):
            gc.collect()
            self._blocks = sys.getallocatedblocks()
