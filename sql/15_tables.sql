-- The tables that a build makes.

-- Whoever built it, it belongs to the owner of the rest, so that any builder can drop it.
CREATE OR REPLACE FUNCTION mpvsm_store.adopt_table(made regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('ALTER TABLE %s OWNER TO %s', made, (
        SELECT relowner::regrole FROM pg_class WHERE oid = 'mpvsm_store.passages'::regclass));
END $$;
