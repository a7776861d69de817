-- Text that came from a table goes only to those who could read it there, and to builders.
--
-- These run with the caller's rights, and fix search_path so that the caller can't lend them
-- operators. Anything that can't be checked counts as closed.

-- The columns that a load read, as loaders/tables/columns.py finds them. NULL for any of them.
CREATE OR REPLACE FUNCTION mpvsm_store.columns_read(relation oid, options jsonb) RETURNS text[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    WITH named (name) AS (
        SELECT jsonb_array_elements_text((options -> 'text') || (options -> 'keep'))
        UNION SELECT options ->> 'id' UNION SELECT options ->> 'date'
        UNION SELECT a.attname FROM pg_constraint k
              JOIN pg_attribute a ON a.attrelid = k.conrelid AND k.conkey = ARRAY[a.attnum]
              WHERE k.conrelid = relation AND k.contype = 'p' AND options ->> 'id' IS NULL)
    SELECT array_agg(DISTINCT a.attname::text)
    FROM named n LEFT JOIN pg_attribute a
      ON a.attrelid = relation AND a.attnum > 0 AND NOT a.attisdropped
     AND lower(translate(a.attname, '_- ', '') COLLATE "C")
         = lower(translate(n.name, '_- ', '') COLLATE "C")
    WHERE n.name IS NOT NULL
    HAVING count(*) = count(a.attname) AND jsonb_array_length(options -> 'text') > 0
$$;

-- Unlike to_regclass, this needs no right to the schema.
CREATE OR REPLACE FUNCTION mpvsm_store.relation_named(name text) RETURNS SETOF pg_class
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT c.* FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = (parse_ident(name))[1]::name AND c.relname = (parse_ident(name))[2]::name
$$;

-- By name, which outlasts a dump. The owner tells a table that was made again from a stranger's.
CREATE OR REPLACE FUNCTION mpvsm_store.source_tables(source jsonb) RETURNS jsonb
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT jsonb_agg(jsonb_build_object(
               'name', s.name, 'owner', pg_get_userbyid(c.relowner),
               'columns', mpvsm_store.columns_read(c.oid, source -> 'options')) ORDER BY s.name)
    FROM (SELECT DISTINCT substr(given #>> '{}', length('table:') + 1)
          FROM unnest('{$.sources[*], $.tables[*]}'::jsonpath[]) AS path,
               jsonb_path_query(source, path) AS given
          WHERE starts_with(given #>> '{}', 'table:')) AS s (name)
    LEFT JOIN mpvsm_store.relation_named(s.name) c ON true
$$;

-- A sync from files leaves the protection as it was. An opening holds for the same tables only.
CREATE OR REPLACE FUNCTION mpvsm_store.note_source_tables() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    NEW.source_tables := coalesce(mpvsm_store.source_tables(NEW.source), OLD.source_tables);
    IF NEW.source_tables IS DISTINCT FROM OLD.source_tables THEN
        NEW.text_is_open := EXISTS (
            SELECT FROM mpvsm_store.corpus_versions c WHERE c.name = NEW.name AND c.is_current
               AND c.text_is_open AND c.source_tables = NEW.source_tables);
    END IF;
    RETURN NEW;
END $$;
CREATE OR REPLACE TRIGGER note_source_tables BEFORE INSERT OR UPDATE OF source
ON mpvsm_store.corpus_versions FOR EACH ROW EXECUTE FUNCTION mpvsm_store.note_source_tables();

-- A sync reads a source with its own user's rights, so the owner must know who named it.
CREATE OR REPLACE FUNCTION mpvsm_store.note_source_by() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    NEW.source_by := CASE
        WHEN NEW.source IS NOT DISTINCT FROM OLD.source THEN OLD.source_by
        WHEN NOT pg_has_role(mpvsm_store.owner(), 'USAGE') THEN current_user END;
    RETURN NEW;
END $$;
CREATE OR REPLACE TRIGGER note_source_by BEFORE INSERT OR UPDATE OF source, source_by
ON mpvsm_store.corpus_versions FOR EACH ROW EXECUTE FUNCTION mpvsm_store.note_source_by();

-- Corpora from before their tables were noted.
UPDATE mpvsm_store.corpus_versions SET source = source
WHERE source_tables IS NULL AND mpvsm_store.source_tables(source) IS NOT NULL;

-- Whether the caller gets every row of these columns. A view that runs with its owner's rights
-- spares them the right to what it reads, but that may still have row security.
CREATE OR REPLACE FUNCTION mpvsm_store.reads_whole(relation oid, columns text[], needs_right boolean)
RETURNS boolean LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    found record;
    options text[];
BEGIN
    SELECT relkind, relowner, reloptions INTO found FROM pg_class WHERE oid = relation;
    IF found.relkind NOT IN ('r', 'p', 'v', 'm', 'f') THEN
        RETURN true;
    ELSIF row_security_active(relation) THEN
        RETURN false;
    ELSIF needs_right AND NOT has_table_privilege(relation, 'SELECT') AND (
        SELECT count(*) = cardinality(columns) FROM pg_attribute
        WHERE attrelid = relation AND attname = ANY (columns)
          AND has_column_privilege(relation, attnum, 'SELECT')) IS NOT TRUE
    THEN
        RETURN false;
    ELSIF found.relkind NOT IN ('v', 'f') THEN
        RETURN true;
    END IF;
    options := ARRAY(SELECT option_name FROM pg_options_to_table(found.reloptions)
                     WHERE option_value ~* '^(t|y|on|1)');
    -- What these two show may depend on who asks.
    IF (found.relkind = 'f' OR 'security_barrier' = ANY (options))
       AND NOT pg_has_role(found.relowner, 'USAGE') THEN
        RETURN false;
    END IF;
    RETURN NOT EXISTS (
        SELECT FROM pg_rewrite r
        JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
        LEFT JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
        WHERE r.ev_class = relation AND r.ev_type = '1' AND d.refclassid = 'pg_class'::regclass
          AND d.refobjid <> relation
        GROUP BY d.refobjid
        HAVING NOT mpvsm_store.reads_whole(
            d.refobjid, array_agg(a.attname::text), 'security_invoker' = ANY (options)));
END $$;

CREATE OR REPLACE FUNCTION mpvsm_store.may_read_tables(tables jsonb) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    source record;
BEGIN
    FOR source IN
        SELECT * FROM jsonb_to_recordset(tables) AS t (name text, owner name, columns text[])
    LOOP
        IF (SELECT pg_get_userbyid(c.relowner) = source.owner
                   AND has_schema_privilege(c.relnamespace, 'USAGE')
                   AND mpvsm_store.reads_whole(c.oid, source.columns, true)
            FROM mpvsm_store.relation_named(source.name) c) IS NOT TRUE THEN
            RETURN false;
        END IF;
    END LOOP;
    RETURN true;
END $$;

-- A version's source is recorded only as its load ends, so one that is unpublished is closed.
CREATE OR REPLACE FUNCTION mpvsm_store.readable_corpora() RETURNS integer[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN ARRAY(
        SELECT corpus_id FROM mpvsm_store.corpus_versions WHERE CASE
            WHEN has_table_privilege('mpvsm_store.passages'::regclass, 'INSERT') THEN true
            WHEN loaded_at IS NULL THEN false
            WHEN source_tables IS NULL OR text_is_open THEN true
            ELSE mpvsm_store.may_read_tables(source_tables) END);
END $$;

CREATE OR REPLACE FUNCTION mpvsm_store.readable_models() RETURNS integer[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN ARRAY(SELECT model_id FROM mpvsm_store.model_versions
                 WHERE corpus_id = ANY ((SELECT mpvsm_store.readable_corpora())::integer[]));
END $$;

-- A model's corpus, for reading its text. Row security alone would answer with no rows.
CREATE OR REPLACE FUNCTION mpvsm_store.corpus_id(id integer) RETURNS integer
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    corpus integer := (SELECT v.corpus_id FROM mpvsm_store.model_versions v WHERE v.model_id = id);
BEGIN
    IF NOT row_security_active('mpvsm_store.passages'::regclass) THEN
        RETURN corpus;
    ELSIF corpus <> ALL (mpvsm_store.readable_corpora()) THEN
        RAISE insufficient_privilege USING
            MESSAGE = (SELECT format(
                'The text of %L is only for those who can read all rows of %s.', c.name, (
                    SELECT string_agg(t ->> 'name', ', ') FROM jsonb_array_elements(c.source_tables) t))
                FROM mpvsm_store.corpus_versions c WHERE c.corpus_id = corpus),
            HINT = 'Ask for that right, or ask mpvsm''s owner to run `mpvsm db roles --open CORPUS`.';
    END IF;
    RETURN corpus;
END $$;

-- Each subquery runs once a statement. No policy names a role, which another server might lack when
-- it restores a dump. The wiki tables never hold a table's text.
DO $$
DECLARE
    guarded regclass;
    rule text;
BEGIN
    FOR guarded, rule IN
        SELECT 'mpvsm_store.' || unnest(tables), condition FROM (VALUES
            ('{documents, passages, occurrences}'::text[],
             'corpus_id = ANY ((SELECT mpvsm_store.readable_corpora())::integer[])'),
            ('{tags, edited_words}',
             'model_id = ANY ((SELECT mpvsm_store.readable_models())::integer[])'),
            ('{sense_edits}',
             'model IN (SELECT name FROM mpvsm_store.model_names'
             ' WHERE model_id = ANY ((SELECT mpvsm_store.readable_models())::integer[]))')
        ) AS rules (tables, condition)
    LOOP
        -- Making one waits for every reader of the table.
        CONTINUE WHEN EXISTS (SELECT FROM pg_policy WHERE polrelid = guarded AND polname = 'by_source');
        EXECUTE format('CREATE POLICY by_source ON %1$s USING (%2$s);'
                       'ALTER TABLE %1$s ENABLE ROW LEVEL SECURITY', guarded, rule);
    END LOOP;
END $$;

-- Examples give the place of every use of a rare word, from which text could be pieced together.
-- No role may select that column, so this view alone runs with its owner's rights.
CREATE OR REPLACE VIEW mpvsm_store.located_senses WITH (security_barrier) AS
SELECT * FROM mpvsm_store.senses
WHERE has_table_privilege('mpvsm_store.passages'::regclass, 'SELECT')
  AND model_id = ANY ((SELECT mpvsm_store.readable_models())::integer[]);

CREATE OR REPLACE FUNCTION mpvsm_store.located_senses_of(id integer, key text)
RETURNS SETOF mpvsm_store.senses LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT * FROM mpvsm_store.located_senses WHERE model_id = id AND word = key COLLATE "C"
$$;

CREATE OR REPLACE FUNCTION mpvsm_store.examples_of(id integer, sense bigint) RETURNS bigint[]
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RETURN (SELECT s.examples FROM mpvsm_store.located_senses s
            WHERE s.model_id = id AND s.sense_id = sense);
END $$;
