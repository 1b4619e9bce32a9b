-- The matches whose entries up to `last_seq` are archived or deleted. `digest` names the object.
CREATE TABLE removals (
    match_id TEXT PRIMARY KEY,
    batch INTEGER NOT NULL,
    last_seq INTEGER NOT NULL,
    first_position INTEGER NOT NULL,
    last_position INTEGER NOT NULL,
    digest BLOB NOT NULL,
    is_deleted INTEGER NOT NULL
);
CREATE INDEX removals_by_batch ON removals (batch);
CREATE INDEX removals_by_position ON removals (last_position);

-- The removals whose rows have yet to go.
CREATE TABLE purges (
    match_id TEXT NOT NULL,
    last_seq INTEGER NOT NULL,
    PRIMARY KEY (match_id, last_seq)
) WITHOUT ROWID;

DROP TRIGGER entries_remain;
CREATE TRIGGER entries_remain BEFORE DELETE ON entries
WHEN OLD.originator_version
    > coalesce((SELECT last_seq FROM removals WHERE match_id = OLD.originator_id), 0)
BEGIN SELECT RAISE(ABORT, 'entries cannot be deleted'); END;

-- `state` is a turnlog.v1.NamespaceState. A retention of 0 keeps matches for good.
CREATE TABLE namespace_policies (
    tag TEXT PRIMARY KEY,
    state INTEGER NOT NULL DEFAULT 1,
    state_time INTEGER NOT NULL DEFAULT 0,
    retention INTEGER NOT NULL DEFAULT 0,
    retention_time INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
