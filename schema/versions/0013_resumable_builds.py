"""What an unfinished version is being made from, and since when a finished one has been unused."""

from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    for table in ("corpus_versions", "model_versions"):
        op.execute(f"""
            ALTER TABLE mpvsm_store.{table}
                ADD recipe text, ADD attempted_at timestamptz, ADD unused_since xid8;
            COMMENT ON COLUMN mpvsm_store.{table}.recipe
                IS 'Until it is published, a digest of its inputs, by which a build resumes it.';
        """)
