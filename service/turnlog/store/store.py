"""One database, seen as its parts."""

import time
from collections.abc import Sequence
from contextlib import suppress

from turnlog.match.gameplay.catalog import Catalog
from turnlog.store.cosignatures import Cosignatures
from turnlog.store.database import Database, Overtaken
from turnlog.store.erasable import Texts
from turnlog.store.identity import Identity
from turnlog.store.log import Log
from turnlog.store.namespaces import Namespaces
from turnlog.store.policies import Policies
from turnlog.store.positions import Positions
from turnlog.store.projections.listing import Listing
from turnlog.store.projections.tree import Tree
from turnlog.store.refusals import Refusals
from turnlog.store.rows import Logged
from turnlog.store.uptime import Uptime
from turnlog.store.whole_log import WholeLog

BATCH = 2000
PATIENCE_SECONDS = 0.25
"""How long a node leaves the projections to another that is at them."""


class Store:
    """Every method of every part blocks, and may be called from any thread."""

    def __init__(self, database: Database, games: Catalog) -> None:
        self.database = database
        self.games = games
        self.log = Log(database, games)
        self.archive = self.log.archive
        self.positions = Positions(database, self.archive)
        self.texts = Texts(database)
        self.listing = Listing(database)
        self.tree = Tree(database)
        self.refusals = Refusals(database)
        self.uptime = Uptime(database)
        self.identity = Identity(database)
        self.namespaces = Namespaces(database)
        self.policies = Policies(database)
        self.cosignatures = Cosignatures(database)
        self._unprojected = WholeLog(self.log)

    def holds(self, position: int, entry_hash: bytes) -> bool:
        """Whether the log has, or had, an entry with this hash or start of a hash there."""
        if found := self.positions.hash_at(position):
            return bool(entry_hash) and found.startswith(entry_hash)
        if not self.positions.may_be_removed(position):
            return False
        is_unknown = self.database.tracked(self.tree.name) < position  # As during a rebuild.
        return is_unknown or self.tree.leaf_index(position, entry_hash) is not None

    def projected(self) -> int:
        """The position that every projection has reached."""
        return min(self._tracked().values())

    def project(self) -> int:
        """Move the hindmost projections on by one batch, and return what `projected` would.
        One thread at a time may call this."""
        tracked = self._tracked()
        position, ahead = min(tracked.values()), max(tracked.values())
        batch = self._unprojected.read(position, BATCH)
        if ahead > position:
            batch = [logged for logged in batch if logged.position <= ahead] or batch
        if batch:
            with suppress(Overtaken):
                self.apply([each for each in tracked if tracked[each] == position], position, batch)
                return batch[-1].position
        return position

    def apply(
        self, projections: Sequence[Listing | Tree], position: int, batch: Sequence[Logged]
    ) -> None:
        """In one commit. Raises Overtaken unless they were all at `position`."""
        writes = [projection.changes(batch) for projection in projections]
        with self.database.write() as transaction:
            for projection in projections:
                transaction.track(projection.name, position, batch[-1].position)
            for write in writes:
                write(transaction)

    def project_towards(self, goal: int) -> int:
        """As `project`, but two nodes seldom do the same work."""
        began = time.monotonic()
        while (reached := self.projected()) < goal:
            with self.database.turn("projections") as is_own:
                if is_own or time.monotonic() - began > PATIENCE_SECONDS:
                    return self.project()
            time.sleep(0.005)
        return reached

    def is_projected(self) -> bool:
        return self.projected() >= self.log.last_position()

    def project_all(self) -> None:
        self.database.sequence()
        goal = self.log.last_position()
        while self.project() < goal:
            pass

    def close(self) -> None:
        self._unprojected.close()
        self.database.close()

    def _tracked(self) -> dict[Listing | Tree, int]:
        rows = self.database.read_often("SELECT application_name, notification_id FROM tracking")
        reached = {name: int(position) for name, position in rows}
        return {each: reached.get(each.name, 0) for each in (self.listing, self.tree)}
