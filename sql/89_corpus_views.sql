-- Each corpus's own view, which mpvsm_db/db/corpus_views.py lays out. Like those in 15_tables.sql,
-- these act for a builder, and take no SQL.

-- The type as given, or text if it has gone or is a builder's, whose checks and casts would run
-- with the rights of whoever reads the view.
CREATE OR REPLACE FUNCTION mpvsm_store.trusted_type(kind text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN kind !~ '--|/\*' AND EXISTS (
        SELECT FROM pg_type t WHERE t.oid = to_regtype(kind) AND NOT EXISTS (
            SELECT FROM pg_roles r
            WHERE pg_has_role(r.oid, mpvsm_store.admitted_role('builder'), 'MEMBER')
              AND pg_has_role(r.oid, t.typowner, 'MEMBER')
              AND NOT pg_has_role(r.oid, mpvsm_store.owner(), 'MEMBER')))
        THEN kind ELSE 'text' END
$$;

-- A column has a name, and either one of ours to show or a kept one with its type. A version that a
-- rollback brings back may have had another type under the same name.
CREATE OR REPLACE FUNCTION mpvsm_store.corpus_view_query(corpus text, columns jsonb) RETURNS text
LANGUAGE sql STABLE SET quote_all_identifiers = on AS $$
    SELECT format('SELECT %s FROM mpvsm_store.tag_rows() WHERE corpus = %L', string_agg(
        CASE WHEN c.ours IS NOT NULL THEN quote_ident(c.ours) ELSE format(
            'CASE WHEN kept_columns @> %L THEN (kept ->> %2$L)::%3$s'
            ' ELSE mpvsm_store.converted(kept ->> %2$L, NULL::%3$s) END',
            jsonb_build_array(ARRAY[c.kept, c.kind]), c.kept, mpvsm_store.trusted_type(c.kind)) END
        || ' AS ' || quote_ident(c.name), ', ' ORDER BY c.nth), corpus)
    FROM ROWS FROM (jsonb_to_recordset(columns) AS (name text, ours text, kept text, kind text))
         WITH ORDINALITY AS c (name, ours, kept, kind, nth)
$$;

-- Drop a corpus's views, except those that something depends on.
CREATE OR REPLACE FUNCTION mpvsm_store.drop_corpus_views(corpus text, current_too boolean)
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    old text;
BEGIN
    PERFORM mpvsm_store.require_builder();
    FOR old IN SELECT v.view_name FROM mpvsm_store.corpus_views v
               WHERE v.corpus = $1 AND (current_too OR NOT v.is_current) LOOP
        BEGIN
            EXECUTE format('DROP VIEW IF EXISTS mpvsm.%I', old);
            DELETE FROM mpvsm_store.corpus_views v WHERE v.view_name = old;
        EXCEPTION WHEN dependent_objects_still_exist THEN
            NULL;
        END;
    END LOOP;
END $$;

-- Make the view, with the grants of the one that it replaces. True if that one had to stay, and is
-- now named `aside`.
CREATE OR REPLACE FUNCTION mpvsm_store.make_corpus_view(
    corpus text, name text, columns jsonb, own_columns text[], aside text)
RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    view text := format('mpvsm.%I', name);
    query text := mpvsm_store.corpus_view_query(corpus, columns);
    names text[] := ARRAY(SELECT jsonb_array_elements(columns) ->> 'name');
    old regclass := (SELECT to_regclass(view) FROM mpvsm_store.corpus_views v
                     WHERE v.view_name = name AND v.corpus = $1);
    grants text;
    moved boolean;
BEGIN
    PERFORM mpvsm_store.require_builder();
    IF old IS NOT NULL AND EXISTS (
        SELECT FROM mpvsm_store.corpus_views v
        WHERE v.view_name = name AND v.definition = query)
    THEN
        RETURN false;
    ELSIF names = ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = old ORDER BY attnum) THEN
        BEGIN
            EXECUTE format('CREATE OR REPLACE VIEW %s WITH (security_invoker) AS %s', view, query);
            UPDATE mpvsm_store.corpus_views v SET definition = query WHERE v.view_name = name;
            RETURN false;
        EXCEPTION WHEN invalid_table_definition THEN
            NULL;  -- a type has changed
        END;
    END IF;

    SELECT string_agg(format('GRANT %s %s ON %s TO %s %s', a.privilege_type,
                             '(' || quote_ident(held.attname) || ')', view, a.grantee::regrole,
                             CASE WHEN a.is_grantable THEN 'WITH GRANT OPTION' END), ';')
    INTO grants
    FROM (SELECT NULL::name, relacl FROM pg_class WHERE oid = old
          UNION ALL
          SELECT attname, attacl FROM pg_attribute WHERE attrelid = old AND attname = ANY (names)
         ) AS held (attname, acl), aclexplode(held.acl) a
    WHERE a.grantee <> 0;
    PERFORM mpvsm_store.drop_corpus_views(corpus, true);
    UPDATE mpvsm_store.corpus_views v SET view_name = aside, is_current = false
    WHERE v.view_name = name AND v.corpus = $1;
    moved := FOUND;
    IF moved THEN
        EXECUTE format('ALTER VIEW %s RENAME TO %I', view, aside);
    END IF;

    EXECUTE format(
        'CREATE VIEW %1$s WITH (security_invoker) AS %2$s; ALTER VIEW %1$s OWNER TO %3$s;'
        'COMMENT ON VIEW %1$s IS %4$L; %5$s', view, query, mpvsm_store.owner(),
        'The tags of one corpus, with each document''s date and kept columns. '
        'Key: model, document, word, start_char.', grants);
    PERFORM mpvsm_store.describe_columns(view::regclass, own_columns),
            mpvsm_store.grant_view(view::regclass);
    INSERT INTO mpvsm_store.corpus_views (view_name, corpus, definition) VALUES (name, $1, query);
    RETURN moved;
END $$;
