-- The tables that a build makes.
--
-- A builder owns nothing and may create nothing: a trigger, a constraint or an overloaded function
-- of theirs would run with the rights of whoever came next, who may be a superuser. These functions
-- act for them, on tables named NAME_VERSION alone, and take no SQL.

-- Roles belong to the whole server, so each database has its own.
CREATE OR REPLACE FUNCTION mpvsm_store.role_name(kind text) RETURNS name
LANGUAGE sql STABLE AS $$
    SELECT ('mpvsm_' || kind || CASE
        WHEN current_database() = 'postgres' THEN ''
        WHEN current_database() ~ '^[a-z0-9_]{1,40}$' THEN '_in_' || current_database()
        ELSE '_in_' || left(encode(sha256(convert_to(current_database(), 'UTF8')), 'hex'), 12)
    END)::name
$$;

-- NULL until the owner has let it in: a role of the right name gets nothing before that.
CREATE OR REPLACE FUNCTION mpvsm_store.admitted_role(kind text) RETURNS regrole
LANGUAGE sql STABLE AS $$
    SELECT r.oid::regrole FROM pg_namespace n, aclexplode(n.nspacl) a, pg_roles r
    WHERE n.nspname = 'mpvsm_store' AND a.privilege_type = 'USAGE' AND r.oid = a.grantee
      AND r.rolname = mpvsm_store.role_name(kind)
$$;

CREATE OR REPLACE FUNCTION mpvsm_store.owner() RETURNS regrole
LANGUAGE sql STABLE AS $$
    SELECT relowner::regrole FROM pg_class WHERE oid = 'mpvsm_store.passages'::regclass
$$;

-- EXECUTE isn't enough, since people grant that on all functions at once.
CREATE OR REPLACE FUNCTION mpvsm_store.require_builder() RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT has_table_privilege(coalesce(nullif(current_setting('role'), 'none'), session_user),
                               'mpvsm_store.passages', 'INSERT') THEN
        RAISE insufficient_privilege USING MESSAGE = 'This takes the builder role.';
    END IF;
END $$;

CREATE OR REPLACE FUNCTION mpvsm_store.version_table(name text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM mpvsm_store.require_builder();
    IF name COLLATE "C" ~ '^[a-z_]{1,50}_[0-9]{1,10}$' THEN
        RETURN 'mpvsm_store.' || name;
    END IF;
    RAISE invalid_name USING MESSAGE = format('%L is not the table of a version.', name);
END $$;

-- Leave it to the owner and builders, whatever ALTER DEFAULT PRIVILEGES gave. Readers go through
-- its parent, where row security applies.
CREATE OR REPLACE FUNCTION mpvsm_store.adopt_table(made regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    builder regrole := mpvsm_store.admitted_role('builder');
    others text;
BEGIN
    EXECUTE format('ALTER TABLE %s OWNER TO %s', made, mpvsm_store.owner());
    SELECT string_agg(DISTINCT CASE a.grantee WHEN 0 THEN 'PUBLIC'
                               ELSE a.grantee::regrole::text END, ', ')
    INTO others FROM pg_class c, aclexplode(c.relacl) a
    WHERE c.oid = made AND a.grantee <> c.relowner;
    IF others IS NOT NULL THEN
        EXECUTE format('REVOKE ALL ON %s FROM %s CASCADE', made, others);
    END IF;
    IF builder IS NOT NULL THEN
        EXECUTE format('GRANT SELECT, INSERT, UPDATE, DELETE, TRUNCATE ON %s TO %s', made, builder);
    END IF;
END $$;

-- Empty and unattached, with a key column that fills itself. The CHECK spares ATTACH a scan of the
-- table. Rows kept inline read up to twice as fast.
CREATE OR REPLACE FUNCTION mpvsm_store.create_partition(parent text, version integer) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    made text := mpvsm_store.version_table(parent || '_' || version);
    key name := (SELECT attname FROM pg_partitioned_table
                 JOIN pg_attribute ON attrelid = partrelid AND attnum = partattrs[0]
                 WHERE partrelid = format('mpvsm_store.%I', parent)::regclass);
    unplanned name;
BEGIN
    IF to_regclass(made) IS NOT NULL THEN
        RETURN;  -- an earlier attempt made it
    END IF;
    EXECUTE format(
        'CREATE TABLE %1$s (LIKE mpvsm_store.%2$I INCLUDING STORAGE INCLUDING CONSTRAINTS,'
        ' CHECK (%3$I = %4$s)) WITH (toast_tuple_target = 8160);'
        'ALTER TABLE %1$s ALTER %3$I SET DEFAULT %4$s', made, parent, key, version);
    -- No plan depends on arrays or on passages' text, which would take most of ANALYZE's time.
    FOR unplanned IN SELECT attname FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
                     WHERE attrelid = made::regclass AND (typcategory = 'A' OR attname = 'text') LOOP
        EXECUTE format('ALTER TABLE %s ALTER %I SET STATISTICS 0', made, unplanned);
    END LOOP;
    -- Passages are a fifth smaller under lz4, which unlike pglz takes next to no time.
    IF parent = 'passages' AND (SELECT 'lz4' = ANY (enumvals) FROM pg_settings
                                WHERE name = 'default_toast_compression') THEN
        EXECUTE format('ALTER TABLE %s RESET (toast_tuple_target), ALTER text SET COMPRESSION lz4,'
                       ' ALTER text SET STORAGE MAIN, ALTER sentence_starts SET STORAGE MAIN', made);
    END IF;
    PERFORM mpvsm_store.adopt_table(made::regclass);
END $$;

CREATE OR REPLACE FUNCTION mpvsm_store.attach_partition(parent text, version integer) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('ALTER TABLE mpvsm_store.%I ATTACH PARTITION %s FOR VALUES IN (%s)',
                   parent, mpvsm_store.version_table(parent || '_' || version), version);
END $$;

-- For a build's own use. Its types are PostgreSQL's, its text compares as bytes, and its bytea
-- isn't compressed, or moved out of a row that fits a page. It goes too soon to be worth vacuuming.
CREATE OR REPLACE FUNCTION mpvsm_store.create_table(
    name text, columns text[], types regtype[], key text[], unlogged boolean)
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    made text := mpvsm_store.version_table(name);
    bytes text;
BEGIN
    IF to_regclass(made) IS NOT NULL THEN
        RETURN;
    ELSIF EXISTS (SELECT FROM pg_type
                  WHERE oid = ANY (types) AND typnamespace <> 'pg_catalog'::regnamespace) THEN
        RAISE insufficient_privilege USING MESSAGE = 'A build''s tables take built-in types only.';
    END IF;
    EXECUTE format(
        'CREATE %s TABLE %s (%s%s) WITH (toast_tuple_target = 8160, autovacuum_enabled = off)',
        CASE WHEN unlogged THEN 'UNLOGGED' END, made,
        (SELECT string_agg(format('%I %s %s', c.name, c.type,
                                  CASE WHEN c.type = 'text'::regtype THEN 'COLLATE "C"' END), ', ')
         FROM unnest(columns, types) AS c (name, type)),
        (SELECT ', PRIMARY KEY (' || string_agg(quote_ident(k), ', ') || ')' FROM unnest(key) k));
    FOR bytes IN SELECT c.name FROM unnest(columns, types) AS c (name, type)
                 WHERE c.type = 'bytea'::regtype LOOP
        EXECUTE format('ALTER TABLE %s ALTER %I SET STORAGE EXTERNAL', made, bytes);
    END LOOP;
    PERFORM mpvsm_store.adopt_table(made::regclass);
END $$;

CREATE OR REPLACE FUNCTION mpvsm_store.analyze_table(name text, columns text[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('ANALYZE %s %s', mpvsm_store.version_table(name),
                   (SELECT '(' || string_agg(quote_ident(c), ', ') || ')' FROM unnest(columns) c));
END $$;

CREATE OR REPLACE FUNCTION mpvsm_store.drop_table(name text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE 'DROP TABLE IF EXISTS ' || mpvsm_store.version_table(name);
END $$;
