"""Revision 0003 folds the anchors and resolves the categories of a wiki that was there before."""

import shutil

from mpvsm_db.db import schema_version
from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.migrations import upgrade
from tests.queries import Asker

ROWS = """
INSERT INTO mpvsm_store.documents_1 (document_id, document, title, length)
    VALUES (1, '7', 'Heron', 3);
INSERT INTO mpvsm_store.wiki_pages_1 (document_id, namespace, title, redirect_to, resolves_to)
VALUES
    (1, 0, 'Heron', NULL, NULL), (2, 14, 'Birds', NULL, NULL), (3, 14, 'Aves', 'Birds', 'Birds');
INSERT INTO mpvsm_store.wiki_links_1 (document_id, start_char, end_char, anchor, target)
    VALUES (1, 0, 3, 'Île', 'Island');
INSERT INTO mpvsm_store.wiki_categories_1 (document_id, category)
    VALUES (1, 'Birds'), (1, 'Aves'), (2, 'Animals');
"""


def test_an_earlier_wiki_is_whole_after_an_upgrade(empty_url, tmp_path, monkeypatch):
    schema = shutil.copytree(schema_version.SCHEMA_FOLDER, tmp_path / "schema")
    for revision in schema.glob("versions/*.py"):
        if revision.name >= "0003":
            revision.unlink()
    shutil.copy(schema_version.SQL_FOLDER / "10_tokens.sql", tmp_path)
    with open_connection(empty_url) as connection:
        with monkeypatch.context() as earlier:
            earlier.setattr(schema_version, "SCHEMA_FOLDER", schema)
            earlier.setattr(schema_version, "SQL_FOLDER", tmp_path)
            upgrade(connection)
        connection.execute("INSERT INTO mpvsm_store.corpus_versions VALUES (DEFAULT, 'old', true)")
        for table in ("documents", "wiki_pages", "wiki_links", "wiki_categories"):
            connection.execute(
                f"CREATE TABLE mpvsm_store.{table}_1 PARTITION OF mpvsm_store.{table}"
                " (corpus_id DEFAULT 1) FOR VALUES IN (1)"
            )
        connection.execute(ROWS)

        upgrade(connection)
        db = Asker(connection)
        assert db.call("anchor_targets", "îLE") == [("Island", 1, 1)]
        assert db.call("category_descendants", "Animals") == [("Birds", 1, "Animals", False)]
        assert db.rows("TABLE mpvsm.wiki_categories") == [("old", "7", "Heron", "Birds", False)]
