"""One token floods a node for a second. The flood and its target come on standard input."""

import asyncio
import os
import sys
from ast import literal_eval

from benchmarks.support.floods import FLOODS, Flooder, Target
from benchmarks.support.tenant_floods import TENANT_FLOODS


async def flood(name, target, is_tenant):
    flooding = asyncio.ensure_future(
        (TENANT_FLOODS if is_tenant else FLOODS)[name](Flooder(Target(*target)))
    )
    await asyncio.wait([flooding], timeout=1)
    if flooding.done():  # A flood never ends by itself.
        print(name, "ended:", repr(flooding.exception()), file=sys.stderr, flush=True)
    os._exit(flooding.done())


if __name__ == "__main__":
    asyncio.run(flood(*literal_eval(sys.stdin.read())))
