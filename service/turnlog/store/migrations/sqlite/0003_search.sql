-- The number also keeps earlier releases out: they would ignore the settings that note a restore
-- or a move to PostgreSQL, and cannot judge matches of engine version 3.

-- A search stays within its namespace. The expression is the tag in the match's id.
CREATE INDEX texts_by_namespace ON texts (
    (CASE WHEN substr(match_id, 15, 1) = '8' THEN substr(match_id, 25) ELSE '' END),
    kind, value, create_time, match_id
) WHERE kind != 'note';

DROP INDEX listing_by_namespace_status;
CREATE INDEX listing_by_namespace_status ON listing (namespace, status, create_time, match_id);
