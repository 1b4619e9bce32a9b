"""The erasable table of player ids, labels, notes and tokens' subjects."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from typing import NamedTuple

from turnlog.match.model.erasable import Text, TextKind
from turnlog.store.database import Database, marks
from turnlog.store.namespaces import TAG_IN_SQL, tag_in
from turnlog.store.refusals import erase_request_ids

MATCHES_AT_ONCE = 200
_WITH_VALUE = "kind = ? AND kind != 'note' AND value = ?"
"""The index by value leaves notes out, and is used only by a query that says so."""


class Erasure(NamedTuple):
    """What to erase, in a form that names nobody and so can be kept."""

    texts: dict[str, list[str]]
    """By match, the `_mark` of each text."""
    of_player: bool


def _mark(text: Text) -> str:
    """With the salt itself, a guess at the text could be tested against the entry's digest."""
    return sha256(b"turnlog erased v1\n" + text.salt).hexdigest()[:32]


class Texts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, match_id: str) -> list[Text]:
        return self.of_many([match_id])[match_id]

    def of_many(self, match_ids: Sequence[str]) -> dict[str, list[Text]]:
        texts: dict[str, list[Text]] = defaultdict(list)
        if match_ids:
            for match_id, seq, kind, value, salt in self._database.read(
                "SELECT match_id, seq, kind, value, salt FROM texts"
                f" WHERE match_id IN ({marks(match_ids)}) AND kind != 'lasting'"
                " ORDER BY match_id, seq, salt",
                match_ids,
            ):
                texts[match_id].append(Text(seq, TextKind(kind), value, salt))
        return texts

    def lasting_labels(self, match_id: str) -> list[str]:
        sql = "SELECT value FROM texts WHERE match_id = ? AND seq = 1 AND kind = 'lasting'"
        return [row[0] for row in self._database.read(sql, [match_id])]

    def matches_naming(self, kind: TextKind, value: str, tag: str | None) -> list[str]:
        """Those of the namespace with this tag, or with None those of all."""
        rows = self._database.read(
            f"SELECT match_id FROM texts WHERE {_WITH_VALUE}", [kind.value, value]
        )
        return sorted({row[0] for row in rows if tag in (None, tag_in(row[0]))})

    def has_player_between(self, first: str, last: str, tag: str | None) -> bool:
        rows = self._database.read(
            "SELECT match_id FROM texts"
            " WHERE kind = 'player_id' AND kind != 'note' AND value BETWEEN ? AND ?",
            [first, last],
        )
        return any(tag in (None, tag_in(row[0])) for row in rows)

    def erasure_of_subject(self, subject: str, match_ids: Sequence[str]) -> Erasure:
        def goes(text: Text) -> bool:
            return text.kind is TextKind.CALLER and text.value == subject

        texts = {id_: [_mark(text) for text in self.of(id_) if goes(text)] for id_ in match_ids}
        return Erasure(texts, of_player=False)

    def erasure_of_player(self, player_id: str, name: str, match_ids: Sequence[str]) -> Erasure:
        """The id, and the notes and labels that may speak of the player. A label stays if it is
        lasting, or if it does not hold `name` and is also on a match without the player."""
        is_shared = cache(self._is_on_match_without)

        def goes(match_id: str, text: Text) -> bool:
            if text.kind is not TextKind.LABEL:
                is_theirs = text.kind is TextKind.PLAYER_ID and text.value == player_id
                return is_theirs or text.kind is TextKind.NOTE
            is_general = name.casefold() not in text.value.casefold() and is_shared(
                text.value, tag_in(match_id), player_id
            )
            return not is_general and text.value not in self.lasting_labels(match_id)

        texts = {id_: [_mark(t) for t in self.of(id_) if goes(id_, t)] for id_ in match_ids}
        return Erasure(texts, of_player=True)

    def erase(self, erasure: Erasure) -> None:
        """A player's matches also lose the request ids of their refusals, and the fingerprints
        against which a guess at the id could be tested."""
        match_ids = list(erasure.texts)
        for start in range(0, len(match_ids), MATCHES_AT_ONCE):
            some = match_ids[start : start + MATCHES_AT_ONCE]
            texts = self.of_many(some)
            with self._database.write() as transaction:
                for match_id in some:
                    for text in texts[match_id]:
                        if _mark(text) in erasure.texts[match_id]:
                            sql = "DELETE FROM texts WHERE match_id = ? AND seq = ? AND salt = ?"
                            transaction.execute(sql, [match_id, text.seq, text.salt])
                if erasure.of_player:
                    erase_request_ids(transaction, some)
                    transaction.execute(
                        "UPDATE requests SET fingerprint = NULL"
                        f" WHERE personal = 1 AND match_id IN ({marks(some)})",
                        some,
                    )
        self._database.scrub()

    def _is_on_match_without(self, label: str, tag: str, player_id: str) -> bool:
        rows = self._database.read(
            f"SELECT 1 FROM texts WHERE {_WITH_VALUE} AND {TAG_IN_SQL} = ? AND NOT EXISTS"
            " (SELECT 1 FROM texts player WHERE player.match_id = texts.match_id"
            " AND player.kind = 'player_id' AND player.value = ?) LIMIT 1",
            [TextKind.LABEL.value, label, tag, player_id],
        )
        return bool(rows)
