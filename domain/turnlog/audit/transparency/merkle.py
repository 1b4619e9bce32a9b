"""The Merkle tree of RFC 6962, section 2.1, over a store of its complete subtrees."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

EMPTY_ROOT = sha256().digest()


class Node(NamedTuple):
    """The complete subtree over the 2**level leaves from leaf `number * 2**level`."""

    level: int
    number: int


Fetch = Callable[[Sequence[Node]], Mapping[Node, bytes]]
Span = tuple[int, int]
"""The leaves from the first number up to, but not including, the second."""


def leaf_hash(leaf: bytes) -> bytes:
    return sha256(b"\x00" + leaf).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


def cover(start: int, end: int) -> list[Node]:
    """The complete subtrees that make up a span of the tree, largest first."""
    nodes = []
    while start < end:
        level = (end - start).bit_length() - 1
        nodes.append(Node(level, start >> level))
        start += 1 << level
    return nodes


def fold(hashes: Sequence[bytes]) -> bytes:
    """The hash of a span, from the hashes of its `cover`."""
    if not hashes:
        return EMPTY_ROOT
    root = hashes[-1]
    for left in reversed(hashes[:-1]):
        root = node_hash(left, root)
    return root


class Frontier:
    """The right edge of a growing tree: all that is needed to add leaves and give the root."""

    def __init__(self, size: int = 0, hashes: Iterable[bytes] = ()) -> None:
        self.size = size
        self._hashes = list(hashes)

    @property
    def root(self) -> bytes:
        return fold(self._hashes)

    def append(self, leaf: bytes) -> list[tuple[Node, bytes]]:
        """Add a leaf, and return the subtrees that it completes."""
        level, index, digest = 0, self.size, leaf_hash(leaf)
        completed = [(Node(level, index), digest)]
        while index & 1:
            level, index, digest = level + 1, index >> 1, node_hash(self._hashes.pop(), digest)
            completed.append((Node(level, index), digest))
        self._hashes.append(digest)
        self.size += 1
        return completed


def _middle(start: int, end: int) -> int:
    return start + (1 << ((end - start - 1).bit_length() - 1))


def inclusion_spans(index: int, size: int) -> list[Span]:
    """The spans whose hashes prove that leaf `index` is in the tree, lowest first."""
    spans, start, end = [], 0, size
    while end - start > 1:
        middle = _middle(start, end)
        if index < middle:
            spans.append((middle, end))
            end = middle
        else:
            spans.append((start, middle))
            start = middle
    return spans[::-1]


def consistency_spans(old_size: int, size: int) -> list[Span]:
    """The spans whose hashes prove that the tree extends its first `old_size` leaves."""
    if old_size in (0, size):
        return []
    spans, start, end = [], 0, size
    while end != old_size:
        middle = _middle(start, end)
        if old_size <= middle:
            spans.append((middle, end))
            end = middle
        else:
            spans.append((start, middle))
            start = middle
    if start:
        spans.append((start, end))
    return spans[::-1]


def hashes_of(spans: Sequence[Span], fetch: Fetch) -> list[bytes]:
    covers = [cover(*span) for span in spans]
    known = fetch([node for nodes in covers for node in nodes])
    return [fold([known[node] for node in nodes]) for nodes in covers]


def is_included(leaf: bytes, index: int, size: int, proof: Sequence[bytes], root: bytes) -> bool:
    spans = inclusion_spans(index, size) if 0 <= index < size else None
    if spans is None or len(spans) != len(proof):
        return False
    digest = leaf_hash(leaf)
    for (start, _), other in zip(spans, proof, strict=True):
        digest = node_hash(digest, other) if start > index else node_hash(other, digest)
    return digest == root


def is_consistent(
    old_size: int, old_root: bytes, size: int, root: bytes, proof: Sequence[bytes]
) -> bool:
    if not 0 <= old_size <= size or len(proof) != len(spans := consistency_spans(old_size, size)):
        return False
    if old_size == 0:
        return old_root == EMPTY_ROOT
    steps = list(zip(spans, proof, strict=True))
    # The proof leaves out its first hash when that is the old root itself.
    old = new = steps.pop(0)[1] if spans and spans[0][1] == old_size else old_root
    for (start, _), other in steps:
        if start >= old_size:
            new = node_hash(new, other)
        else:
            old, new = node_hash(other, old), node_hash(other, new)
    return (old, new) == (old_root, root)
