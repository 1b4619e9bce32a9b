"""Spreads the tables that grow with play over a Citus cluster. This is `turnlog distribute`."""

from turnlog.store.backends.postgres import Postgres
from turnlog.store.database import StoreRefused

BY_MATCH = {
    "entries": "originator_id",
    "snapshots": "originator_id",
    "listing": "match_id",
    "refusals": "match_id",
    "removals": "match_id",
    "requests": "match_id",
    "seeds": "match_id",
    "texts": "match_id",
}
"""Each table, and its column that names the match. All of a match's rows go to one worker."""

# The positions of entries from before the sequencer must stay on the coordinator, with the rest.
GATHER_POSITIONS = (
    "INSERT INTO positions SELECT notification_id, originator_id, originator_version FROM entries"
    " WHERE notification_id IS NOT NULL",
    "CREATE OR REPLACE VIEW log_order AS SELECT * FROM positions",
    "ALTER TABLE entries DROP COLUMN notification_id",
)
DROP_TRIGGERS = """
    SELECT format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass) FROM pg_trigger
    WHERE tgrelid = ?::regclass AND NOT tgisinternal
"""


def distribute(database: Postgres, shards: int) -> int:
    """All of it or nothing, while writers wait. Returns the number of workers."""
    if not database.read("SELECT 1 FROM pg_extension WHERE extname = 'citus'"):
        raise StoreRefused(
            f"{database.name} does not have Citus. Run CREATE EXTENSION citus there."
        )
    [(workers,)] = database.read("SELECT count(*) FROM citus_get_active_worker_nodes()")
    if not workers:
        raise StoreRefused(f"{database.name} has no workers. Add them with citus_add_node.")
    if database.setting("distributed"):
        return int(workers)
    with database.write() as transaction:
        transaction.execute(
            f"LOCK TABLE entries, tracking, queue, positions, {', '.join(BY_MATCH)}"
        )
        transaction.execute("SET LOCAL enable_seqscan = on")
        transaction.execute("SELECT set_config('citus.shard_count', ?, true)", [str(shards)])
        for statement in GATHER_POSITIONS:
            transaction.execute(statement)
        for table, column in BY_MATCH.items():
            for [statement] in transaction.execute(DROP_TRIGGERS, [table]):
                transaction.execute(statement)
            beside = "none" if table == "entries" else "entries"
            sql = "SELECT create_distributed_table(?::regclass, ?, colocate_with => ?)"
            transaction.execute(sql, [table, column, beside])
            sql = "SELECT truncate_local_data_after_distributing_table(?::regclass)"
            transaction.execute(sql, [table])
        transaction.upsert("settings", "name", "value", [("distributed", " ".join(BY_MATCH))])
    return int(workers)
