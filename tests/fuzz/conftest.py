import os
from random import Random

import pytest

SEED = os.environ.get("FUZZ_SEED", "1")
SCALE = int(os.environ.get("FUZZ_SCALE", "1"))


@pytest.fixture
def cases(request):
    """`for rng in cases(n)`: n random sources, or FUZZ_SCALE times as many."""

    def sources(count):
        print(f"Repeat with: FUZZ_SEED={SEED} FUZZ_SCALE={SCALE} pytest '{request.node.nodeid}'")
        return (Random(f"{SEED}/{request.node.name}/{n}") for n in range(count * SCALE))

    return sources
