"""One database, seen as its parts."""

from contextlib import suppress

from turnlog.match.gameplay.catalog import Catalog
from turnlog.store.cosignatures import Cosignatures
from turnlog.store.database import Database, Overtaken
from turnlog.store.erasable import Texts
from turnlog.store.identity import Identity
from turnlog.store.log import Log
from turnlog.store.namespaces import Namespaces
from turnlog.store.projections.listing import Listing
from turnlog.store.projections.tree import Tree
from turnlog.store.refusals import Refusals
from turnlog.store.uptime import Uptime

BATCH = 2000


class Store:
    """Every method of every part blocks, and may be called from any thread."""

    def __init__(self, database: Database, games: Catalog) -> None:
        self.database = database
        self.games = games
        self.log = Log(database, games)
        self.texts = Texts(database)
        self.listing = Listing(database)
        self.tree = Tree(database)
        self.refusals = Refusals(database)
        self.uptime = Uptime(database)
        self.identity = Identity(database)
        self.namespaces = Namespaces(database)
        self.cosignatures = Cosignatures(database)

    def project(self) -> int:
        """Move each projection on by one batch. Returns the position that all have reached."""
        reached, batches = [], {}
        for projection in (self.listing, self.tree):
            position = self.database.tracked(projection.name)
            if position not in batches:
                batches[position] = self.log.read(position, BATCH)
            if batch := batches[position]:
                with suppress(Overtaken):
                    projection.apply(position, batch)
                    position = batch[-1].position
            reached.append(position)
        return min(reached)

    def is_projected(self) -> bool:
        reached = min(self.database.tracked(each.name) for each in (self.listing, self.tree))
        return reached >= self.log.last_position()

    def project_all(self) -> None:
        goal = self.log.last_position()
        while self.project() < goal:
            pass

    def close(self) -> None:
        self.database.close()
