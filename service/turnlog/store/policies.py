"""What an administrator has set for each namespace: whether it is in use, and its retention."""

from typing import NamedTuple

from turnlog.store.database import Database
from turnlog.v1.admin_service_pb2 import NAMESPACE_STATE_ACTIVE, NAMESPACE_STATE_DELETING


class Policy(NamedTuple):
    state: int = NAMESPACE_STATE_ACTIVE
    state_time: int = 0
    retention: int = 0
    """Milliseconds. 0 keeps matches for good."""
    retention_time: int = 0

    def retention_since(self, restored: int) -> int:
        """One that was set before a restore deletes nothing: it may have been lifted meanwhile."""
        return self.retention if self.retention_time >= restored else 0


class Policies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def by_tag(self) -> dict[str, Policy]:
        """A namespace for which nothing was ever set has none."""
        sql = f"SELECT tag, {', '.join(Policy._fields)} FROM namespace_policies"
        return {tag: Policy(*policy) for tag, *policy in self._database.read(sql)}

    def closed(self) -> dict[str, int]:
        """By tag, the state of each namespace that is not active."""
        states = {tag: policy.state for tag, policy in self.by_tag().items()}
        return {tag: state for tag, state in states.items() if state != NAMESPACE_STATE_ACTIVE}

    def of(self, tag: str) -> Policy:
        return self.by_tag().get(tag, Policy())

    def set_state(self, tag: str, state: int, time: int) -> None:
        """The later change wins, but nothing undoes a deletion."""
        with self._database.write() as transaction:
            transaction.insert(
                "namespace_policies",
                "tag, state, state_time",
                [(tag, state, time)],
                "ON CONFLICT (tag) DO UPDATE"
                " SET state = excluded.state, state_time = excluded.state_time"
                f" WHERE namespace_policies.state < {NAMESPACE_STATE_DELETING}"
                " AND namespace_policies.state_time <= excluded.state_time"
                f" OR excluded.state >= {NAMESPACE_STATE_DELETING}"
                " AND namespace_policies.state < excluded.state",
            )

    def set_retention(self, tag: str, retention: int, time: int) -> None:
        with self._database.write() as transaction:
            columns = "retention, retention_time"
            transaction.upsert("namespace_policies", "tag", columns, [(tag, retention, time)])
