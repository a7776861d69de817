"""Who may read a corpus's text. sql/25_protection.sql fills this in for earlier corpora."""

from alembic import op

revision = "0014"
down_revision = "0013"

COLUMNS = """
ALTER TABLE mpvsm_store.corpus_versions
    ADD source_tables jsonb, ADD text_is_open boolean NOT NULL DEFAULT false, ADD source_by name;

COMMENT ON COLUMN mpvsm_store.corpus_versions.source_tables
    IS 'The name, owner and columns of each table that its text came from. NULL if none did.';
COMMENT ON COLUMN mpvsm_store.corpus_versions.text_is_open
    IS 'Whether text readers get its text without a right to those tables.';
COMMENT ON COLUMN mpvsm_store.corpus_versions.source_by
    IS 'The builder who last changed its source. NULL if someone with the owner''s rights did.';
"""

# Under row security, a filter reaches an index only if it is leakproof. CASE is, and || isn't.
TAG_INDEX = """
DROP INDEX mpvsm_store.tags_expr_idx;
CREATE INDEX ON mpvsm_store.tags ((CASE WHEN word = '' THEN '' ELSE word COLLATE "default" END));
"""

# Reading text now reads these tables, and must go on working for those who did.
KEEP_READERS = """
DO $$
DECLARE
    reader regrole;
BEGIN
    FOR reader IN
        SELECT DISTINCT a.grantee FROM pg_class c, aclexplode(c.relacl) a
        WHERE c.relnamespace = to_regnamespace('mpvsm_store') AND a.grantee <> 0
          AND c.relname IN ('passages', 'documents', 'occurrences', 'tags', 'sense_edits')
          AND a.privilege_type = 'SELECT'
    LOOP
        EXECUTE 'GRANT SELECT ON mpvsm_store.corpus_versions, mpvsm_store.model_versions,'
            || ' mpvsm_store.model_names TO ' || reader;
    END LOOP;
END $$
"""


def upgrade() -> None:
    op.execute(COLUMNS)
    op.execute(TAG_INDEX)
    op.execute(KEEP_READERS)
