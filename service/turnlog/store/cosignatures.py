"""The latest checkpoint that each witness has cosigned. A later one covers all that came before."""

from contextlib import suppress

from turnlog.audit.transparency.checkpoint import Checkpoint
from turnlog.audit.transparency.cosignatures import Witness
from turnlog.engine import Invalid
from turnlog.store.database import Database

_PREFIX = "cosigned "


class Cosignatures:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, witness: Witness) -> Checkpoint | None:
        return self._by_witness().get(str(witness))

    def keep(self, witness: Witness, checkpoint: Checkpoint) -> None:
        kept = self.of(witness)
        is_stale = kept and kept.origin == checkpoint.origin and kept.size > checkpoint.size
        if not is_stale:
            self._database.change(
                "INSERT INTO settings (name, value) VALUES (?, ?)"
                " ON CONFLICT (name) DO UPDATE SET value = excluded.value",
                [f"{_PREFIX}{witness}", checkpoint.note],
            )

    def latest(self) -> list[Checkpoint]:
        """Largest first. Witnesses that cosigned the same checkpoint share one note."""
        merged: dict[str, Checkpoint] = {}
        for each in self._by_witness().values():
            merged[each.text] = merged.get(each.text, each).with_lines(each.signature_lines)
        return sorted(merged.values(), key=lambda each: (-each.size, each.origin))

    def _by_witness(self) -> dict[str, Checkpoint]:
        found = {}
        for witness, note in self._database.settings(_PREFIX).items():
            with suppress(Invalid):  # The next cosignature replaces a damaged one.
                found[witness] = Checkpoint.parse(note)
        return found
