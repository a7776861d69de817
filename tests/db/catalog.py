"""Everything that defines mpvsm's schemas, as lines that two databases can be compared by."""

# A build's partitions, a corpus's own view and an analyst's work come with use.
_OURS = r"""
    WITH schemas AS (SELECT oid FROM pg_namespace WHERE nspname IN ('mpvsm', 'mpvsm_store')),
    relations AS (
        SELECT c.*, c.oid::regclass AS name FROM pg_class c
        WHERE relnamespace IN (TABLE schemas) AND NOT relispartition AND relname !~ '^my_'
          AND relname <> ALL (%(views)s)),
    functions AS (
        SELECT p.*, p.oid::regprocedure AS name FROM pg_proc p
        WHERE pronamespace IN (TABLE schemas) AND proname !~ '^my_')
"""
_PARTS = [
    "'relation', name, relkind, relpersistence, reloptions, relrowsecurity, relforcerowsecurity,"
    " pg_get_partkeydef(oid), obj_description(oid, 'pg_class') FROM relations",
    "'column', name, row_number() OVER (PARTITION BY attrelid ORDER BY attnum), attname,"
    " format_type(atttypid, atttypmod), attcollation::regcollation, attnotnull, attidentity,"
    " attgenerated, attstorage, attcompression, pg_get_expr(adbin, adrelid),"
    " col_description(attrelid, attnum) FROM relations r JOIN pg_attribute ON attrelid = r.oid"
    " LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)"
    " WHERE attnum > 0 AND NOT attisdropped",
    "'index', pg_get_indexdef(indexrelid), indisvalid"
    " FROM relations r JOIN pg_index ON indrelid = r.oid",
    "'constraint', name, conname, pg_get_constraintdef(c.oid)"
    " FROM relations r JOIN pg_constraint c ON conrelid = r.oid WHERE conparentid = 0",
    "'trigger', pg_get_triggerdef(t.oid)"
    " FROM relations r JOIN pg_trigger t ON tgrelid = r.oid WHERE NOT tgisinternal",
    "'policy', name, polname, polcmd, polpermissive, pg_get_expr(polqual, polrelid),"
    " pg_get_expr(polwithcheck, polrelid) FROM relations r JOIN pg_policy ON polrelid = r.oid",
    "'view', name, pg_get_viewdef(oid) FROM relations WHERE relkind = 'v'",
    "'function', name, CASE WHEN prokind <> 'a' THEN pg_get_functiondef(oid) END,"
    " has_function_privilege('public', oid, 'EXECUTE'), obj_description(oid, 'pg_proc')"
    " FROM functions",
    "'type', oid::regtype, typtype FROM pg_type"
    " WHERE typnamespace IN (TABLE schemas) AND typrelid = 0 AND typelem = 0",
]


def catalog(connection):
    views = connection.execute("SELECT view_name FROM mpvsm_store.corpus_views").fetchall()
    values = {"views": [view for (view,) in views]}
    return {
        repr(row) for part in _PARTS for row in connection.execute(f"{_OURS} SELECT {part}", values)
    }
