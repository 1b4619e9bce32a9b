"""What `turnlog audit` reads from: a database or a server. And where it keeps its notes."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress

from eventsourcing.persistence import PersistenceError
from google.protobuf.message import DecodeError

from turnlog.audit.records.reading import read_record
from turnlog.audit.records.record import Line, Record
from turnlog.audit.transparency.checkpoint import Checkpoint
from turnlog.audit.transparency.merkle import EMPTY_ROOT
from turnlog.audit.transparency.signing import Keys, keys_by_id
from turnlog.audit.transparency.succession import Succession, with_successors
from turnlog.audit.verify import verify, verify_unsigned
from turnlog.audit.verify.whole_log import Claim, DeletedMeanwhile, Head, Unreadable
from turnlog.client import Client, Forbidden, NotFound, TurnlogError, Unauthenticated, Unavailable
from turnlog.engine.errors import Unsupported, require
from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.model.entry import Entry
from turnlog.match.sight import REFEREE
from turnlog.store.archive.errors import ArchiveDamaged, MatchDeleted
from turnlog.store.archive.packing import stand_in
from turnlog.store.store import Store
from turnlog.store.whole_log import WholeLog
from turnlog.v1.verdict_pb2 import Verdict

PAGE = 1000


class HeadsOnDisk:
    def __init__(self) -> None:
        self._scratch = sqlite3.connect("")  # No name makes a temporary file.
        columns = "id TEXT PRIMARY KEY, seq, hash, is_deleted"
        self._scratch.execute(f"CREATE TABLE heads ({columns}) WITHOUT ROWID")

    def get(self, match_id: str) -> Head | None:
        row = self._scratch.execute(
            "SELECT seq, hash, is_deleted FROM heads WHERE id = ?", [match_id]
        ).fetchone()
        return Head(*row) if row else None

    def put(self, match_id: str, head: Head) -> None:
        self._scratch.execute("REPLACE INTO heads VALUES (?, ?, ?, ?)", [match_id, *head])

    def __iter__(self) -> Iterator[tuple[str, Head]]:
        for match_id, *head in self._scratch.execute("SELECT * FROM heads"):
            yield match_id, Head(*head)

    def close(self) -> None:
        self._scratch.close()


def _require_head(verdict: Verdict, record: Record, head: Head) -> Verdict:
    found = record.lines[head.seq - 1 : head.seq]
    if verdict.valid and [line.hash for line in found] != [head.hash]:
        raise Unreadable(f"Its record does not hold the entry {head.seq} that the log does.")
    return verdict


class DatabaseSource:
    def __init__(self, store: Store, trusted: Keys | None = None) -> None:
        self.store = store
        own = keys_by_id(key.public_key for key in store.identity.signing_keys())
        self.keys = with_successors(
            own if trusted is None else trusted, store.identity.successions()
        )
        self.origin = store.identity.origin()

    def witnessed(self) -> list[Checkpoint]:
        return self.store.cosignatures.latest()

    def tree(self) -> Claim:
        """A tree that cannot be read claims nothing. The check of its tiles reports it."""
        try:
            size = self.store.tree.size()
            return Claim("the stored tree", size, self.store.tree.root(size))
        except PersistenceError:
            return Claim("the stored tree", 0, EMPTY_ROOT)

    def leaves(self, size: int) -> Iterator[bytes]:
        with suppress(PersistenceError):
            yield from self.store.tree.leaves(size)

    def headers(self) -> Iterator[Entry]:
        """Nodes may be at work, so those that wait for their positions come last."""
        queued = dict.fromkeys(self.store.positions.queued())
        for entry in self._in_order():
            queued.pop((entry.originator_id, entry.seq), None)
            yield entry
        for match_id, seq in sorted(queued):
            with suppress(MatchDeleted):
                yield from self.store.log.entries(match_id, seq - 1, 1)

    def _in_order(self) -> Iterator[Entry]:
        position, size, log = 0, PAGE, WholeLog(self.store.log)
        while True:
            try:
                batch = log.read(position, size)
            except DecodeError:
                if size == 1:
                    raise Unreadable("the next row is not an entry.") from None
                size = 1
                continue
            except ArchiveDamaged as error:
                raise Unreadable(str(error)) from None
            if not batch:
                return
            position = batch[-1].position
            yield from (logged.entry for logged in batch)

    def match_ids(self) -> Iterator[str]:
        after = ""
        while page := self.store.log.seeded_matches(after, PAGE):
            after = page[-1]
            yield from page

    def verify(self, match_id: str, head: Head) -> Verdict:
        try:
            entries, texts = self.store.log.entries(match_id), self.store.texts.of(match_id)
            game = entries[0].header.created.game if entries else ""
            lines = [
                Line(e, e.seq, e.hash, None, [t for t in texts if t.seq == e.seq]) for e in entries
            ]
            record = Record(match_id, game, REFEREE, lines)
            return _require_head(verify_unsigned(record, self.store.games), record, head)
        except DecodeError:
            raise Unreadable("One of its rows is not an entry.") from None
        except Unsupported as error:
            raise Unreadable(f"It cannot be replayed here. {error}") from None
        except ArchiveDamaged as error:
            raise Unreadable(str(error)) from None
        except MatchDeleted:
            if self.store.archive.remains(match_id):
                raise DeletedMeanwhile from None
            raise Unreadable("Its entries are gone, and the log records no deletion.") from None


def _require_whole_log(client: Client) -> None:
    """The entries that a token may not see would look as if they had been deleted."""
    is_partial = client.get_caller().partial_log
    advice = "An administrator issues one with `turnlog token --role auditor --namespace '*'`."
    require(not is_partial, "", f"An audit needs a token for every namespace. {advice}")


class ServerSource:
    def __init__(self, client: Client, games: Catalog, trusted: Keys | None) -> None:
        self._client = client
        self._games = games
        _require_whole_log(client)
        served = client.get_public_keys().keys
        offered = [Succession.from_bytes(key.succession) for key in served if key.succession]
        own = keys_by_id(key.value for key in served)
        self.keys = with_successors(own if trusted is None else trusted, offered)
        self._checkpoint = Checkpoint.parse(client.get_checkpoint().checkpoint.note)
        self.origin = self._checkpoint.origin
        self._cursor = ""
        self._deleted_since: set[str] = set()

    def witnessed(self) -> list[Checkpoint]:
        return [Checkpoint.parse(each.note) for each in self._client.get_checkpoint().witnessed]

    def tree(self) -> Claim:
        if not self._checkpoint.is_signed_by(self.keys):
            raise Unreadable("the server's checkpoint is not signed by a trusted key.")
        return Claim("the server's checkpoint", self._checkpoint.size, self._checkpoint.root)

    def leaves(self, size: int) -> Iterable[bytes]:
        return ()

    def headers(self) -> Iterator[Entry]:
        try:
            for response in self._client.read_log(with_bytes=True, cursor=self._cursor):
                self._cursor = response.cursor
                for item in response.items:
                    header = item.header_bytes
                    yield Entry(header, b"") if header else stand_in(item.header, item.hash)
        except TurnlogError as error:
            if error.reason != "ARCHIVE_DAMAGED":
                raise
            raise Unreadable(str(error)) from None

    def match_ids(self) -> Iterator[str]:
        token = ""
        while True:
            page = self._client.list_matches(page_size=PAGE, page_token=token)
            yield from (match.match_id for match in page.matches)
            if not (token := page.next_page_token):
                return

    def verify(self, match_id: str, head: Head) -> Verdict:
        try:
            record = read_record(self._client.export_record(match_id=match_id, referee=True))
            return _require_head(verify(record, self._games, self.keys), record, head)
        except (Forbidden, Unauthenticated, Unavailable):
            raise
        except (TurnlogError, Unsupported) as error:
            if isinstance(error, NotFound):
                later = (entry for entry in self.headers() if entry.header.HasField("deleted"))
                self._deleted_since.update(entry.originator_id for entry in later)
            if match_id in self._deleted_since:
                raise DeletedMeanwhile from None
            raise Unreadable(f"It cannot be exported or replayed. {error}") from None
