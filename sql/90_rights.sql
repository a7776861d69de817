-- What each role may do. `mpvsm db roles` creates them, and every reload renews their rights, so
-- that they cover what a release adds. Rights on a parent table cover each build's partitions.

CREATE OR REPLACE FUNCTION mpvsm_store.roles_are_granted() RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT count(mpvsm_store.admitted_role(kind)) = 3
    FROM unnest('{reader, text_reader, curator}'::text[]) AS kind
$$;

-- Those of some kinds that have been let in, as a list for GRANT.
CREATE OR REPLACE FUNCTION mpvsm_store.grantees(VARIADIC kinds text[]) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT string_agg(mpvsm_store.admitted_role(kind)::text, ', ') FROM unnest(kinds) AS kind
$$;

-- A user named mpvsm makes views of their own in this schema, and those stay theirs.
CREATE OR REPLACE FUNCTION mpvsm_store.own_views() RETURNS SETOF regclass
LANGUAGE sql STABLE AS $$
    SELECT oid::regclass FROM pg_class
    WHERE relnamespace = 'mpvsm'::regnamespace AND relkind = 'v'
      AND reloptions @> '{security_invoker=true}' AND pg_has_role(relowner, 'USAGE')
$$;

-- A view runs with its reader's rights, so the tables behind it decide who can read it.
CREATE OR REPLACE FUNCTION mpvsm_store.grant_view(view regclass) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('REVOKE ALL ON %s FROM PUBLIC', view);
    IF mpvsm_store.roles_are_granted() THEN
        EXECUTE format('GRANT SELECT ON %s TO %s', view,
                       mpvsm_store.grantees('reader', 'text_reader', 'curator', 'builder'));
    END IF;
END $$;

-- Take everything from PUBLIC. Whoever may use the schema gets the functions that run with their
-- own rights, as does pg_read_all_data, and so loses nothing.
CREATE OR REPLACE FUNCTION mpvsm_store.close_to_public() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, mpvsm_store, pg_temp AS $$
DECLARE
    statement text;
BEGIN
    -- Those who have rights on tables, but came into the schemas as PUBLIC.
    FOR statement IN
        SELECT DISTINCT format('GRANT USAGE ON SCHEMA %I TO %s', n.nspname, a.grantee::regrole)
        FROM pg_namespace n, pg_class c, aclexplode(c.relacl) a
        WHERE n.nspname IN ('mpvsm', 'mpvsm_store') AND has_schema_privilege('public', n.oid, 'USAGE')
          AND c.relnamespace = 'mpvsm_store'::regnamespace AND a.grantee NOT IN (0, c.relowner)
    LOOP
        EXECUTE statement;
    END LOOP;

    FOR statement IN
        WITH users (role) AS (
            SELECT a.grantee FROM pg_namespace n, aclexplode(n.nspacl) a
            WHERE n.nspname IN ('mpvsm', 'mpvsm_store') AND a.privilege_type = 'USAGE'
              AND a.grantee <> 0
            UNION SELECT 'pg_read_all_data'::regrole
        ), routines AS (
            SELECT oid::regprocedure AS name, prosecdef FROM pg_proc
            WHERE pronamespace IN ('mpvsm'::regnamespace, 'mpvsm_store'::regnamespace)
              AND pg_has_role(proowner, 'USAGE'))
        SELECT 'REVOKE ALL ON SCHEMA mpvsm, mpvsm_store FROM PUBLIC'
        UNION ALL
        SELECT format('REVOKE ALL ON ROUTINE %s FROM PUBLIC', string_agg(name::text, ', '))
        FROM routines
        UNION ALL
        SELECT format('REVOKE ALL ON %s FROM PUBLIC', string_agg(oid::regclass::text, ', '))
        FROM pg_class
        WHERE relnamespace = 'mpvsm_store'::regnamespace AND relkind IN ('r', 'p', 'v', 'S')
              AND pg_has_role(relowner, 'USAGE')
           OR oid IN (SELECT own_views())
        UNION ALL
        SELECT format('GRANT EXECUTE ON ROUTINE %s TO %s; GRANT SELECT ON located_senses TO %2$s',
                      string_agg(name::text, ', '),
                      (SELECT string_agg(role::regrole::text, ', ') FROM users))
        FROM routines WHERE NOT prosecdef
    LOOP
        EXECUTE statement;
    END LOOP;

    -- GRANT ON ALL TABLES includes partitions, which row security doesn't cover.
    PERFORM adopt_table(c.oid) FROM pg_class c
    WHERE c.relnamespace = 'mpvsm_store'::regnamespace AND pg_has_role(c.relowner, 'USAGE')
      AND c.relname IN (
        SELECT unnest(ARRAY['documents_' || corpus_id, 'passages_' || corpus_id,
                            'occurrences_' || corpus_id, 'tags_' || model_id, 'senses_' || model_id])
        FROM corpus_versions LEFT JOIN model_versions USING (corpus_id)
        WHERE source_tables IS NOT NULL)
      AND EXISTS (SELECT FROM aclexplode(c.relacl) a
                  WHERE a.grantee NOT IN (c.relowner, coalesce(admitted_role('builder'), 0)));
END $$;

-- A builder changes rows, and leaves tables and views to the functions that act for it.
CREATE OR REPLACE FUNCTION mpvsm_store.grant_building(builder regrole) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, mpvsm_store, pg_temp AS $$
BEGIN
    EXECUTE (
        SELECT format('GRANT SELECT, INSERT, UPDATE, DELETE, TRUNCATE ON %s TO %s',
                      string_agg(oid::regclass::text, ', '), builder)
        FROM pg_class WHERE relnamespace = 'mpvsm_store'::regnamespace AND relkind IN ('r', 'p')
          AND relname NOT IN ('alembic_version', 'character_folds', 'corpus_views'));
    EXECUTE (
        SELECT format('GRANT EXECUTE ON FUNCTION %s TO %s',
                      string_agg(oid::regprocedure::text, ', '), builder)
        FROM pg_proc WHERE pronamespace = 'mpvsm_store'::regnamespace AND prosecdef);
END $$;

CREATE OR REPLACE FUNCTION mpvsm_store.grant_rights() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, mpvsm_store, pg_temp AS $$
DECLARE
    curator text := grantees('curator');
    text_readers text := grantees('text_reader', 'curator', 'builder');
    readers text := grantees('reader', 'text_reader', 'curator', 'builder');
    pgvector regnamespace := (SELECT extnamespace FROM pg_extension WHERE extname = 'vector');
BEGIN
    PERFORM close_to_public();
    IF NOT roles_are_granted() THEN
        RETURN;
    END IF;
    EXECUTE 'GRANT USAGE ON SCHEMA mpvsm TO ' || readers;
    IF has_schema_privilege(pgvector, 'USAGE WITH GRANT OPTION') THEN
        EXECUTE format('GRANT USAGE ON SCHEMA %s TO %s', pgvector, readers);
    END IF;
    IF has_database_privilege(current_database(), 'CONNECT WITH GRANT OPTION') THEN
        EXECUTE format('GRANT CONNECT ON DATABASE %I TO %s', current_database(), readers);
    END IF;
    PERFORM grant_view(own_views());

    -- These three are granted by column.
    EXECUTE 'REVOKE ALL ON senses, model_names, model_versions FROM ' || readers;
    -- Any table that isn't named here counts as text.
    EXECUTE 'GRANT SELECT ON alembic_version, character_folds, corpus_versions, corpus_views,
        model_versions, model_names, words, prototypes, synonym_candidates, context_words,
        concepts, evaluations, sense_changes, merged_senses, synonym_edits, tagged_words
        TO ' || readers;
    EXECUTE (
        SELECT format('GRANT SELECT (%s) ON senses TO %s', string_agg(quote_ident(attname), ', '), readers)
        FROM pg_attribute WHERE attrelid = 'senses'::regclass AND attnum > 0 AND NOT attisdropped
          AND attname <> 'examples');
    EXECUTE (
        SELECT format('GRANT SELECT ON %s TO %s', string_agg(oid::regclass::text, ', '), text_readers)
        FROM pg_class WHERE relnamespace = 'mpvsm_store'::regnamespace AND relkind IN ('r', 'p')
          AND relname !~ '_\d+$' AND relname <> 'senses');
    EXECUTE format(
        'GRANT INSERT, UPDATE, DELETE ON sense_edits, edited_words, merged_senses, synonym_edits,
             words, prototypes, synonym_candidates TO %1$s;
         GRANT UPDATE ON tags, tagged_words TO %1$s', curator);
    -- Not the columns that say whose text a row belongs to.
    EXECUTE format(
        'GRANT INSERT, DELETE, UPDATE (label, rank, share, occurrences, concept, keywords, features,
             synonyms, synonym_scores, examples) ON senses TO %1$s;
         GRANT UPDATE (last_sense_id) ON model_names TO %1$s;
         GRANT UPDATE (senses, prototypes) ON model_versions TO %1$s', curator);
    PERFORM grant_building(builder) FROM admitted_role('builder') AS builder WHERE builder IS NOT NULL;
END $$;

SELECT mpvsm_store.grant_rights();
