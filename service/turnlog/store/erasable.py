"""The erasable table of player ids, labels, notes and tokens' subjects."""

from collections import defaultdict
from collections.abc import Sequence

from turnlog.match.model.erasable import Text, TextKind
from turnlog.store.database import Database, marks
from turnlog.store.namespaces import TAG_IN_SQL

_NAMING_PLAYER = "kind = 'player_id' AND kind != 'note' AND value = ?"
_NAMING_ANYONE = "kind IN ('player_id', 'caller') AND kind != 'note' AND value = ?"
_MAY_NAME_ANYONE = """kind NOT IN ('player_id', 'lasting') AND NOT (kind = 'label' AND EXISTS (
    SELECT 1 FROM texts mark WHERE mark.match_id = texts.match_id AND mark.seq = 1
    AND mark.kind = 'lasting' AND mark.value = texts.value
))"""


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

    def forget(self, player_id: str, tag: str | None = "") -> list[str]:
        """Erase a player or a token's subject, and return the matches that named them: those of
        the namespace with this tag, or with None those of all.

        Any other text of a player's match may speak of the player, so all but the other players'
        ids and the lasting labels go. So do request fingerprints, against which a guess at the id
        could be tested.
        """
        within = "" if tag is None else f" AND {TAG_IN_SQL} = ?"
        whom = [player_id] if tag is None else [player_id, tag]
        theirs = f"match_id IN (SELECT match_id FROM texts WHERE {_NAMING_PLAYER}{within})"
        with self._database.write() as transaction:
            for sql in (
                f"UPDATE requests SET fingerprint = NULL WHERE personal = 1 AND {theirs}",
                f"DELETE FROM texts WHERE {_MAY_NAME_ANYONE} AND {theirs}",
            ):
                transaction.execute(sql, whom)
            erased = transaction.execute(
                f"DELETE FROM texts WHERE {_NAMING_ANYONE}{within} RETURNING match_id", whom
            )
        self._database.scrub()
        return sorted({row[0] for row in erased})
