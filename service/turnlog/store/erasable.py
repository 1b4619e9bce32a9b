"""The erasable table of player ids, labels and notes."""

from collections import defaultdict
from collections.abc import Sequence

from turnlog.match.model.erasable import Text, TextKind
from turnlog.store.database import Database, marks

_NAMING_PLAYER = "kind = 'player_id' AND kind != 'note' AND value = ?"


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
                f" WHERE match_id IN ({marks(match_ids)}) ORDER BY match_id, seq, salt",
                match_ids,
            ):
                texts[match_id].append(Text(seq, TextKind(kind), value, salt))
        return texts

    def forget(self, player_id: str) -> list[str]:
        """Erase a player, and return the matches that named them.

        Any label or note of such a match may speak of the player, so they all go. So do request
        fingerprints, against which a guess at the id could be tested.
        """
        theirs = f"match_id IN (SELECT match_id FROM texts WHERE {_NAMING_PLAYER})"
        with self._database.write() as transaction:
            for sql in (
                f"UPDATE requests SET fingerprint = NULL WHERE personal = 1 AND {theirs}",
                f"DELETE FROM texts WHERE kind != 'player_id' AND {theirs}",
            ):
                transaction.execute(sql, [player_id])
            erased = transaction.execute(
                f"DELETE FROM texts WHERE {_NAMING_PLAYER} RETURNING match_id", [player_id]
            )
        self._database.scrub()
        return sorted({row[0] for row in erased})
