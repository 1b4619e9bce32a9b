CREATE TABLE namespaces (tag text COLLATE "C" PRIMARY KEY, name text NOT NULL);

-- The tag in the match's id. The default namespace has none, and pays for neither index.
ALTER TABLE listing ADD COLUMN namespace text COLLATE "C" NOT NULL DEFAULT '';
CREATE INDEX listing_by_namespace ON listing (namespace, create_time, match_id) WHERE namespace != '';
CREATE INDEX listing_by_namespace_status ON listing (namespace, status, create_time, match_id) WHERE namespace != '';
