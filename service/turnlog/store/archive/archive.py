"""Reads and writes the entries that are kept outside the database, one object for each match."""

import gzip
import secrets
import threading
import zlib
from contextlib import suppress
from functools import cache
from hashlib import sha256

from cachetools import LRUCache
from google.protobuf.message import DecodeError

from turnlog.storage.v1.storage_pb2 import DeletedEntries
from turnlog.store.archive.bucket import Bucket
from turnlog.store.archive.errors import ArchiveDamaged, ArchiveUnavailable, MatchDeleted
from turnlog.store.archive.packing import Contents, remains_of, stand_ins, unpack
from turnlog.store.archive.removals import Removal, Removals
from turnlog.store.database import Database
from turnlog.store.namespaces import DEFAULT, tag_in
from turnlog.store.rows import DELETED_TOPIC, Logged
from turnlog.v1.log_pb2 import Entry

CACHED_ENTRIES = 20_000
"""One match fits however long it is, so that paging through it fetches it once."""
TOMBSTONES = "deleted/"


def object_name(match_id: str, digest: bytes) -> str:
    return f"{tag_in(match_id) or DEFAULT}/{match_id[:2]}/{match_id}.{digest.hex()}.gz"


class Archive:
    """The database says where the archive is, so every node and command can read it unasked."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.removals = Removals(database)
        self.read_from = ""
        """For a command that reaches the archive by another path than the nodes do."""
        self._bucket_at = cache(Bucket)
        self._cache = LRUCache[bytes, Contents](
            CACHED_ENTRIES, lambda contents: min(len(contents.entries), CACHED_ENTRIES)
        )
        self._caching = threading.Lock()

    def location(self) -> str:
        """Empty if the store has never had an archive."""
        return self.read_from or self._database.setting("archive") or ""

    def contents(self, match_id: str) -> Contents:
        """Nothing, for a match that is all in the database."""
        if (removal := self.removals.of(match_id)) is None:
            return Contents(())
        if removal.is_deleted:
            raise MatchDeleted(match_id)
        with self._caching:
            cached = self._cache.get(removal.digest)
        if cached is None:
            cached = self._fetch(match_id, removal.digest)
            with self._caching:
                self._cache[removal.digest] = cached
        return cached

    def entries_or_stand_ins(self, removal: Removal) -> list[Logged]:
        match_id = removal.match_id
        if removal.is_deleted and (remains := self.remains(match_id)):
            return stand_ins(match_id, remains)
        try:
            return list(self._fetch(match_id, removal.digest).entries)
        except ArchiveDamaged:
            name = TOMBSTONES + object_name(match_id, removal.digest)
            with suppress(DecodeError, ValueError):
                tombstone = DeletedEntries.FromString(self._bucket().get(name) or b"")
                if len(tombstone.hashes) == removal.last_seq:
                    return stand_ins(match_id, tombstone)
            raise

    def remains(self, match_id: str) -> DeletedEntries | None:
        """What a match's `deleted` entry holds, if it has one."""
        for topic, state in self._database.read(
            "SELECT topic, state FROM entries WHERE originator_id = ?"
            " ORDER BY originator_version DESC LIMIT 1",
            [match_id],
        ):
            if topic == DELETED_TOPIC:
                return DeletedEntries.FromString(Entry.FromString(state).body)
        return None

    def attach(self, location: str) -> Bucket:
        """Take a location for the archive's, for writing. A marker in it shows that it is this
        store's, so a mistyped path or a volume that is not mounted is never written to."""
        bucket, known = self._bucket_at(location), self._database.setting("archive")
        if known != location and not self._is_marked(bucket) and not self.removals.has_objects():
            own_id = secrets.token_hex(12)
            bucket.add(_marker(own_id), b"This marks the archive of a turnlog store. Keep it.\n")
            with self._database.write() as transaction:
                replace = "DO UPDATE SET value = excluded.value" if known else "DO NOTHING"
                rows = [("archive", location), ("archive_id", own_id)]
                transaction.insert("settings", "name, value", rows, f"ON CONFLICT (name) {replace}")
        self._require_marked(bucket)
        if known not in (None, location):
            self._database.change(
                "UPDATE settings SET value = ? WHERE name = 'archive'", [location]
            )
        return bucket

    def store(self, bucket: Bucket, match_id: str, packed: bytes) -> tuple[bytes, Contents]:
        """Returns the object's digest, and what was read back from it."""
        digest = sha256(packed).digest()
        bucket.add(object_name(match_id, digest), gzip.compress(packed, mtime=0))
        return digest, self._fetch(match_id, digest, bucket)

    def delete(self, bucket: Bucket, match_id: str, remains: DeletedEntries) -> None:
        """A tombstone takes the object's place, for a database that is restored from a backup in
        which the match is only archived. It cannot do without the hashes."""
        name = object_name(match_id, remains.object_digest)
        with suppress(ArchiveDamaged):
            entries = self._fetch(match_id, remains.object_digest, bucket).entries
            bucket.add(TOMBSTONES + name, remains_of(entries, b"").SerializeToString())
        bucket.delete(name)

    def _fetch(self, match_id: str, digest: bytes, bucket: Bucket | None = None) -> Contents:
        bucket, name = bucket or self._bucket(), object_name(match_id, digest)
        where = f"It is {bucket.location}/{name}."
        if (data := bucket.get(name)) is None:
            self._require_marked(bucket)
            raise ArchiveDamaged(f"The archive has lost the object of match {match_id}.", where)
        with suppress(OSError, EOFError, zlib.error):
            if sha256(packed := gzip.decompress(data)).digest() == digest:
                return unpack(packed)
        raise ArchiveDamaged(f"The archive's object of match {match_id} has been changed.", where)

    def _bucket(self) -> Bucket:
        return self._bucket_at(self.location())

    def _is_marked(self, bucket: Bucket) -> bool:
        known_id = self._database.setting("archive_id")
        return known_id is not None and bucket.get(_marker(known_id)) is not None

    def _require_marked(self, bucket: Bucket) -> None:
        if not self._is_marked(bucket):
            marker = _marker(self._database.setting("archive_id") or "")
            raise ArchiveUnavailable(
                f"{bucket.location} lacks the file {marker}, so it is not this store's archive. "
                "Every node must reach the same one. To move an archive, copy all of it first."
            )


def _marker(archive_id: str) -> str:
    return f"turnlog-archive.{archive_id}"
