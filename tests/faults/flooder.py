"""One seat token floods a node for a second. The flood and its target come on standard input."""

import asyncio
import os
import sys
from ast import literal_eval

from benchmarks.support.floods import FLOODS, Flooder, Target


async def flood(name, target):
    flooding = asyncio.ensure_future(FLOODS[name](Flooder(Target(*target))))
    await asyncio.wait([flooding], timeout=1)
    os._exit(flooding.done())  # A flood never ends by itself.


if __name__ == "__main__":
    asyncio.run(flood(*literal_eval(sys.stdin.read())))
