-- Schema version 1. Times are milliseconds since 1970, UTC.

-- The log. The first five columns are the eventsourcing library's; `state` is a turnlog.v1.Entry.
-- Declaring rowid keeps VACUUM from renumbering the notification log.
CREATE TABLE entries (
    rowid INTEGER PRIMARY KEY,
    originator_id TEXT NOT NULL,
    originator_version INTEGER NOT NULL,
    topic TEXT NOT NULL,
    state BLOB NOT NULL,
    hash BLOB NOT NULL,
    previous_hash BLOB NOT NULL,
    UNIQUE (originator_id, originator_version)
);

-- INSERT OR REPLACE fires no delete trigger, so this one also refuses a place that is taken.
-- The rowid is -1 here unless the statement chose one.
CREATE TRIGGER entries_follow BEFORE INSERT ON entries
WHEN (NEW.rowid != -1 AND NEW.rowid <= (SELECT max(rowid) FROM entries))
    OR (NEW.originator_version - 1, NEW.previous_hash) IS NOT (
        SELECT coalesce(max(originator_version), 0), coalesce(hash, x'')
        FROM entries WHERE originator_id = NEW.originator_id
    )
BEGIN SELECT RAISE(ROLLBACK, 'an entry must follow the last entry of its match'); END;

CREATE TRIGGER entries_stay BEFORE UPDATE ON entries
BEGIN SELECT RAISE(ABORT, 'entries cannot be changed'); END;

CREATE TRIGGER entries_remain BEFORE DELETE ON entries
BEGIN SELECT RAISE(ABORT, 'entries cannot be deleted'); END;

CREATE TABLE seeds (match_id TEXT PRIMARY KEY, seed BLOB NOT NULL) WITHOUT ROWID;

CREATE TABLE requests (
    match_id TEXT NOT NULL,
    request_key BLOB NOT NULL,
    seq INTEGER NOT NULL,
    fingerprint BLOB,
    personal INTEGER NOT NULL,
    PRIMARY KEY (match_id, request_key)
) WITHOUT ROWID;

-- Player ids, labels and notes: the only rows that may name a person. `create_time` is the
-- match's, so that one index gives a player's matches in listing order.
CREATE TABLE texts (
    match_id TEXT NOT NULL,
    seq INTEGER NOT NULL,
    salt BLOB NOT NULL,
    kind TEXT NOT NULL,
    value TEXT NOT NULL,
    create_time INTEGER NOT NULL,
    PRIMARY KEY (match_id, seq, salt)
) WITHOUT ROWID;
CREATE INDEX texts_by_value ON texts (kind, value, create_time, match_id) WHERE kind != 'note';

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE signing_keys (number INTEGER PRIMARY KEY, public_key BLOB NOT NULL, create_time INTEGER NOT NULL);

CREATE TABLE revoked_tokens (token_id TEXT PRIMARY KEY, revoke_time INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX revoked_tokens_by_time ON revoked_tokens (revoke_time);

CREATE TABLE outages (start_time INTEGER PRIMARY KEY, end_time INTEGER NOT NULL);

CREATE TABLE refusals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    match_id TEXT NOT NULL,
    seat INTEGER NOT NULL,
    time INTEGER NOT NULL,
    refusal BLOB NOT NULL
);
CREATE INDEX refusals_by_seat ON refusals (match_id, seat, id);
CREATE INDEX refusals_by_time ON refusals (time);

-- Everything below follows from the log.

CREATE TABLE snapshots (
    originator_id TEXT NOT NULL,
    originator_version INTEGER NOT NULL,
    topic TEXT NOT NULL,
    state BLOB NOT NULL,
    UNIQUE (originator_id, originator_version)
);

CREATE TABLE tracking (application_name TEXT PRIMARY KEY, notification_id INTEGER) WITHOUT ROWID;

CREATE TABLE listing (
    match_id TEXT PRIMARY KEY,
    create_time INTEGER NOT NULL,
    update_time INTEGER NOT NULL,
    game TEXT NOT NULL,
    status INTEGER NOT NULL,
    open_seats INTEGER NOT NULL,
    due_time INTEGER,
    bots_only INTEGER NOT NULL,
    seated TEXT NOT NULL,
    awaited TEXT NOT NULL,
    summary BLOB NOT NULL
);
CREATE INDEX listing_by_time ON listing (create_time, match_id, update_time);
CREATE INDEX listing_by_game ON listing (game, create_time, match_id, status);
CREATE INDEX listing_by_status ON listing (status, create_time, match_id, game);
CREATE INDEX listing_open ON listing (create_time, match_id) WHERE open_seats > 0;
CREATE INDEX listing_due ON listing (bots_only, due_time) WHERE due_time IS NOT NULL;

CREATE TABLE tree_tiles (
    level INTEGER NOT NULL,
    number INTEGER NOT NULL,
    first_position INTEGER NOT NULL,
    hashes BLOB NOT NULL,
    PRIMARY KEY (level, number)
);
CREATE INDEX tree_tiles_by_position ON tree_tiles (level, first_position);
