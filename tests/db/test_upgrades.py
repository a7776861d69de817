"""A well-used database of each earlier revision comes through an upgrade whole.

The dumps are from make_dump.py, and have their releases' own functions. A revision that has no
dump is reached from the last one before it.
"""

import hashlib
import lzma
import re
from pathlib import Path

import pytest
import sqlalchemy

import mpvsm_db
from mpvsm_db.db import migrations
from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.schema_version import SCHEMA_FOLDER, installed_version
from mpvsm_db.errors import DatabaseError
from tests.building import in_process, train
from tests.db.catalog import catalog
from tests.queries import Asker
from tests.sql.calls import CALLS, SPARSE_CALLS, answer

HERE = Path(__file__).parent
DUMPS = {path.name[9:13]: path for path in sorted(HERE.glob("revision-*.sql.xz"))}
REVISIONS = {path.name[:4]: path for path in sorted(SCHEMA_FOLDER.glob("versions/[0-9]*.py"))}
EARLIER = list(REVISIONS)[:-1]
# Columns whose answers were changed on purpose, and the last dump with the old ones.
REDEFINED = {"semantic_similarity": "0001"}  # A sparse model's measure became AvgSim.

VIEWS = """
    SELECT format('SELECT ROW(%%s)::text FROM %%s ORDER BY 1',
                  string_agg(quote_ident(attname), ', ' ORDER BY attnum), c.oid::regclass)
    FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0
    WHERE relkind = 'v' AND relnamespace IN ('mpvsm'::regnamespace, 'public'::regnamespace)
      AND relname <> 'builds' AND attname <> ALL (%s::text[])
    GROUP BY c.oid
"""
GRANTS = """
    SELECT format('%s on %s to %s', privilege_type, name, grantee::regrole) FROM (
        SELECT oid::regclass::text, relacl FROM pg_class WHERE NOT relispartition
        UNION ALL SELECT oid::regproc::text, proacl FROM pg_proc
        UNION ALL SELECT nspname::text, nspacl FROM pg_namespace
    ) AS objects (name, acl), aclexplode(acl)
    WHERE grantee::regrole::text ~ '^analyst_'
"""
ROLES = "SELECT rolname FROM pg_roles WHERE rolname LIKE '%_in_' || current_database()"


@pytest.fixture
def empty_url(server_url, empty_url):
    """Its roles go with it."""
    yield empty_url
    with open_connection(empty_url) as connection:
        name, roles = connection.info.dbname, Asker(connection).column(ROLES)
    with open_connection(server_url) as connection:
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
        connection.execute(f"DROP ROLE {', '.join(roles)}")


def restore(url, revision):
    """Roles belong to the server, so the dump's take this database's name."""
    with open_connection(url) as connection:
        dump = lzma.decompress(DUMPS[revision].read_bytes()).decode()
        dump = dump.replace("_in_earlier", f"_in_{connection.info.dbname}")
        for role in set(re.findall(rf"\w+_in_{connection.info.dbname}", dump)):
            connection.execute(f"CREATE ROLE {role}")
        connection.execute(dump)


def step_to(url, revision):
    engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: open_connection(url))
    with engine.begin() as transaction:
        migrations.migrate_tables(transaction, revision)
    engine.dispose()


@pytest.fixture(scope="module")
def fresh(create_empty_database):
    with open_connection(create_empty_database()) as connection:
        migrations.ensure_installed(connection)
        return catalog(connection)


@pytest.mark.parametrize("revision", EARLIER)
def test_an_upgrade_keeps_everything_and_equals_a_fresh_install(revision, empty_url, fresh):
    dumped = max(each for each in DUMPS if each <= revision)
    redefined = [column for column, last in REDEFINED.items() if dumped <= last]
    restore(empty_url, dumped)
    with open_connection(empty_url) as connection:
        db = Asker(connection)
        before = {query: db.column(query) for query in db.column(VIEWS, redefined)}
        grants = set(db.column(GRANTS))
        step_to(empty_url, revision)
        assert installed_version(connection).revision == revision
        with pytest.raises(DatabaseError, match="mpvsm db upgrade"):
            mpvsm_db.connect(empty_url)

        migrations.upgrade(connection)
        assert catalog(connection) == fresh
        for query, rows in before.items():
            assert db.column(query) == rows, query
        assert set(db.column(GRANTS)) >= grants != set()
        if f"mpvsm_reader_in_{connection.info.dbname}" in db.column(ROLES):
            use_each_role(db)
        assert db.scalar("my_score", "heron") == db.scalar("semantic_similarity", "heron", "crane")
        if revision in DUMPS:
            use_every_feature(empty_url, db)


def use_each_role(db):
    """What they are granted is each release's own affair, but what they may do stays."""
    calls = {
        "reader": "senses('crane')",
        "text_reader": "concordance('crane')",
        "curator": "rename_sense((SELECT min(sense_id) FROM mpvsm.senses('crane')), 'new')",
    }
    for role, call in calls.items():
        with db.connection.transaction(force_rollback=True):
            db.connection.execute(f"SET LOCAL ROLE mpvsm_{role}_in_{db.connection.info.dbname}")
            assert db.rows(f"SELECT * FROM mpvsm.{call}")


def use_every_feature(url, asker):
    for call in CALLS:
        assert answer(asker, call) or "concepts(" in call or "guess" in call, call
    for call in SPARSE_CALLS:
        assert answer(asker, call, model="wiki")[0][0] > 0
    assert asker.call("anchor_targets", "HERON", model="wiki")[0][0] == "Heron"
    assert asker.call("category_descendants", "Animals", model="wiki")[0][0] == "Birds"

    with mpvsm_db.connect(url) as db, in_process():
        model = db.model()
        first, second = (sense.sense_id for sense in model.senses("crane"))
        model.tag("crane", min_probability=0)
        model.rename_sense(first, "mine")
        tags = "SELECT sense_id, count(*) FROM mpvsm.sense_tags WHERE word = 'crane' GROUP BY 1"
        counts = dict(db.sql(tags))
        assert counts.keys() == {first, second}
        assert sum(counts.values()) == len(model.occurrences("crane"))

        train(url, "planted", "planted", clusters=4)
        assert {s.sense_id: s.label for s in model.senses("crane")}[first] == "mine"
        assert dict(db.sql(tags)) == pytest.approx(counts, abs=3)


def test_a_stopped_build_is_not_resumed_under_other_tables(empty_url):
    restore(empty_url, "0012")
    step_to(empty_url, "0013")
    with open_connection(empty_url) as connection:
        connection.execute(
            "INSERT INTO mpvsm_store.corpus_versions (name, recipe) VALUES ('a', 'b')"
        )
        migrations.upgrade(connection)
        assert Asker(connection).value("SELECT count(recipe) FROM mpvsm_store.corpus_versions") == 0


def test_revisions_that_have_landed_never_change():
    frozen = dict(
        line.split()[::-1] for line in (HERE / "revisions.sha256").read_text().splitlines()
    )
    hashes = {
        path.name: hashlib.sha256(path.read_text(encoding="utf-8").encode()).hexdigest()
        for path in REVISIONS.values()
    }
    assert frozen.items() <= hashes.items(), "Put the change in a new revision."
    assert max(frozen)[:4] >= max(DUMPS)
