CREATE TABLE namespaces (tag TEXT PRIMARY KEY, name TEXT NOT NULL) WITHOUT ROWID;

-- The tag in the match's id. The default namespace has none, and pays for neither index.
ALTER TABLE listing ADD COLUMN namespace TEXT NOT NULL DEFAULT '';
CREATE INDEX listing_by_namespace ON listing (namespace, create_time, match_id) WHERE namespace != '';
CREATE INDEX listing_by_namespace_status ON listing (namespace, status, create_time, match_id) WHERE namespace != '';
