"""What a database holds behind its views."""

from mpvsm_db.db.partitions import CORPUS, MODEL


def fingerprint(db, model):
    """A hash of each of a model's tables."""
    return {
        table: db.value(
            "SELECT md5(string_agg(digest, '' ORDER BY digest))"
            " FROM (SELECT md5((to_jsonb(t) - 'model_id')::text) AS digest"
            f"      FROM mpvsm_store.{table} t WHERE model_id = mpvsm_store.model_id(%s)) rows",
            model,
        )
        for table in MODEL.tables
    }


def footprint(db):
    """Every table and version, published or not."""
    return (
        db.column("SELECT tablename FROM pg_tables WHERE schemaname = 'mpvsm_store' ORDER BY 1"),
        *(
            db.column(f"SELECT {kind.key} FROM mpvsm_store.{kind.catalog} ORDER BY 1")
            for kind in (CORPUS, MODEL)
        ),
    )
