"""Namespaces. A match's id says which one it is in, so finding that out takes no read.

An id in the default namespace is a UUID of version 4. In any other it has version 8, and its last
group is the namespace's tag: the start of a hash of its name.
"""

from functools import lru_cache
from hashlib import sha256
from uuid import UUID

from turnlog.engine import require
from turnlog.store.database import Database

DEFAULT = "default"
EVERY = "*"
"""In place of a name, for a token or a request that is not bound to one namespace."""

TAG_IN_SQL = "CASE WHEN substr(match_id, 15, 1) = '8' THEN substr(match_id, 25) ELSE '' END"


@lru_cache(maxsize=4096)
def tag_for(namespace: str) -> str | None:
    """Empty for the default namespace, and None for every namespace."""
    if namespace in (DEFAULT, EVERY):
        return "" if namespace == DEFAULT else None
    return sha256(f"turnlog namespace v1\n{namespace}".encode()).hexdigest()[:12]


def tag_in(match_id: str) -> str:
    return match_id[24:] if match_id[14:15] == "8" else ""


def match_id_in(tag: str, random: bytes) -> str:
    plain = str(UUID(bytes=random[:16], version=4))
    return f"{plain[:14]}8{plain[15:24]}{tag}" if tag else plain


class Namespaces:
    """The name behind each tag. One that is known is never read again, since none changes."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._names = {"": DEFAULT}

    def add(self, name: str) -> None:
        if not (tag := tag_for(name)):
            return
        if tag not in self._names:
            with self._database.write() as transaction:
                row = (tag, name)
                transaction.insert("namespaces", "tag, name", [row], "ON CONFLICT DO NOTHING")
        require(self.name(tag) == name, "namespace", "has the hash of another. Pick a new name.")

    def name(self, tag: str) -> str:
        if tag not in self._names:
            self._names.update(self._database.read("SELECT tag, name FROM namespaces"))  # type: ignore[arg-type]
        return self._names.get(tag, tag)

    def names(self) -> list[str]:
        return sorted(
            [DEFAULT, *(row[0] for row in self._database.read("SELECT name FROM namespaces"))]
        )

    def shown_for(self, match_id: str) -> str:
        """As a reply names a match's namespace: empty for the default one."""
        return self.name(tag) if (tag := tag_in(match_id)) else ""

    def are_in_use(self) -> bool:
        return bool(self._database.read("SELECT 1 FROM namespaces LIMIT 1"))
