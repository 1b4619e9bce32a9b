-- Runs after the steps, in their transaction. From then on every table refuses the writes of a
-- node that was started on an earlier schema, so that it cannot leave out what later ones add.
-- A distributed table can have no trigger, but a commit also writes to the queue, which has one.
--
-- A node names its version in the setting turnlog.schema_version. One of version 1 does not, and is
-- known by the settings that it gives its sessions. Any other session, such as psql, may write.
CREATE OR REPLACE FUNCTION refuse_older_node() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    known integer := nullif(current_setting('turnlog.schema_version', true), '');
    stored integer := (SELECT version FROM turnlog.schema_version);
BEGIN
    IF known IS NULL AND current_setting('search_path') = 'turnlog'
        AND current_setting('enable_seqscan') = 'off'
    THEN
        known := 1;
    END IF;
    IF known < stored THEN
        RAISE USING ERRCODE = '55T01', MESSAGE = format(
            'the database now has schema version %s, and this node knows version %s: upgrade it',
            stored, known
        );
    END IF;
    RETURN NULL;
END $$;

DO $$
DECLARE
    unfenced regclass;
BEGIN
    FOR unfenced IN
        SELECT oid FROM pg_class
        WHERE relnamespace = 'turnlog'::regnamespace AND relkind = 'r'
            AND relname != 'schema_version'
            AND oid NOT IN (SELECT tgrelid FROM pg_trigger WHERE tgname = 'fence')
            AND relname != ALL(string_to_array(
                coalesce((SELECT value FROM turnlog.settings WHERE name = 'distributed'), ''), ' '
            ))
    LOOP
        EXECUTE format(
            'CREATE TRIGGER fence BEFORE INSERT OR UPDATE OR DELETE ON %s'
            ' FOR EACH STATEMENT EXECUTE FUNCTION refuse_older_node()',
            unfenced
        );
    END LOOP;
END $$;
