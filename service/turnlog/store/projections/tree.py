"""The Merkle tree over all entry hashes: a projection, stored as tiles of 256 hashes.

Tile level 0 holds the entry hashes themselves. Each hash in level n + 1 is the root of one full
tile of level n. So the tree costs 32 bytes an entry, and a proof reads two tiles a level.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from eventsourcing.persistence import PersistenceError

from turnlog.audit.transparency import merkle
from turnlog.audit.transparency.merkle import Node, Span
from turnlog.store.database import Database, Transaction
from turnlog.store.positions import Positions
from turnlog.store.rows import Logged

HEIGHT = 8
WIDTH = 1 << HEIGHT
HASH_BYTES = 32


class TileLost(PersistenceError):
    """The tree is damaged, or `turnlog rebuild` is making it afresh."""


class Tile(NamedTuple):
    level: int
    number: int
    first_position: int
    hashes: list[bytes]

    def root(self, start: int, count: int) -> bytes:
        """The hash over `count` of this tile's hashes. `count` is a power of two."""
        row = self.hashes[start : start + count]
        if len(row) < count:
            raise TileLost(f"Tile {self.number} of the tree's level {self.level} is too short.")
        if self.level == 0:
            row = [merkle.leaf_hash(leaf) for leaf in row]
        while len(row) > 1:
            row = [merkle.node_hash(row[i], row[i + 1]) for i in range(0, len(row), 2)]
        return row[0]


class Tree:
    name = "tree"

    def __init__(self, database: Database) -> None:
        self._database = database

    def changes(self, batch: Sequence[Logged]) -> Callable[[Transaction], None]:
        changed: dict[tuple[int, int], Tile] = {}
        edge: dict[int, Tile | None] = {}

        def push(level: int, digest: bytes, position: int) -> None:
            tile = edge[level] if level in edge else self._last_tile(level)
            if tile is None or len(tile.hashes) == WIDTH:
                tile = Tile(level, tile.number + 1 if tile else 0, position, [])
            edge[level] = changed[level, tile.number] = tile
            tile.hashes.append(digest)
            if len(tile.hashes) == WIDTH:
                push(level + 1, tile.root(0, WIDTH), position)

        for position, entry in batch:
            push(0, entry.hash, position)
        rows = [(*tile[:3], b"".join(tile.hashes)) for tile in changed.values()]
        columns = "first_position, hashes"
        return lambda transaction: transaction.upsert("tree_tiles", "level, number", columns, rows)

    def size(self) -> int:
        tile = self._last_tile(0)
        return tile.number * WIDTH + len(tile.hashes) if tile else 0

    def root(self, size: int) -> bytes:
        return self.hashes([(0, size)])[0]

    def hashes(self, spans: Sequence[Span]) -> list[bytes]:
        tile_at = cache(self._tile)

        def hash_of(node: Node) -> bytes:
            level, height = divmod(node.level, HEIGHT)
            number, start = divmod(node.number << height, WIDTH)
            return tile_at(level, number).root(start, 1 << height)

        return merkle.hashes_of(spans, lambda nodes: {node: hash_of(node) for node in nodes})

    def leaf_index(self, position: int, entry_hash: bytes) -> int | None:
        """The start of the hash will do."""
        tile = self._find(
            "level = 0 AND first_position <= ? ORDER BY first_position DESC", position
        )
        for place, leaf in enumerate(tile.hashes if tile else ()):
            if tile and entry_hash and leaf.startswith(entry_hash):
                return tile.number * WIDTH + place
        return None

    def leaves(self, size: int) -> Iterator[bytes]:
        for start in range(0, size, WIDTH):
            yield from self._tile(0, start // WIDTH).hashes[: size - start]

    def damaged_tiles(self, positions: Positions) -> Iterator[tuple[int, int]]:
        """The level and number of each tile that does not follow from those below it, or that
        does not start where it says. Tiles only grow, so the tree may grow meanwhile."""
        size, level = self.size(), 0
        while size:
            for number in range(-(-size // WIDTH)):
                count = min(WIDTH, size - number * WIDTH)
                try:
                    tile = self._tile(level, number)
                    if level:
                        below = (self._tile(level - 1, number * WIDTH + n) for n in range(count))
                        is_sound = tile.hashes[:count] == [each.root(0, WIDTH) for each in below]
                    else:
                        first = positions.hash_at(tile.first_position)
                        is_gone = not first and positions.may_be_removed(tile.first_position)
                        is_sound = is_gone or tile.hashes[:1] == [first]
                except TileLost:
                    is_sound = False
                if not is_sound:
                    yield level, number
            size, level = size // WIDTH, level + 1

    def ends_where_tracked(self, positions: Positions) -> bool:
        """One statement reads both, since the follower may be moving them."""
        [(tracked, hashes)] = self._database.read(
            "SELECT max(notification_id), (SELECT hashes FROM tree_tiles WHERE level = 0"
            " ORDER BY number DESC LIMIT 1) FROM tracking WHERE application_name = ?",
            [self.name],
        )
        if not hashes or not tracked:
            return not hashes and not tracked
        last = positions.hash_at(tracked)
        return bool(hashes[-HASH_BYTES:] == last) if last else positions.may_be_removed(tracked)

    def _tile(self, level: int, number: int) -> Tile:
        tile = self._find("level = ? AND number = ?", level, number)
        if tile is None:
            raise TileLost(f"The tree has lost tile {number} of level {level}.")
        return tile

    def _last_tile(self, level: int) -> Tile | None:
        return self._find("level = ? ORDER BY number DESC", level)

    def _find(self, condition: str, *parameters: int) -> Tile | None:
        for level, number, position, packed in self._database.read(
            "SELECT level, number, first_position, hashes FROM tree_tiles"
            f" WHERE {condition} LIMIT 1",
            parameters,
        ):
            hashes = [packed[i : i + HASH_BYTES] for i in range(0, len(packed), HASH_BYTES)]
            return Tile(level, number, position, hashes)
        return None
