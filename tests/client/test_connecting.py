"""Our own connections, and those that a caller lends."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
import sqlalchemy
from psycopg.pq import TransactionStatus
from psycopg.rows import dict_row

import mpvsm_db
from mpvsm_db import DatabaseError, QueryError, UnknownModelError
from mpvsm_db.db.connection import open_connection


@pytest.fixture
def lent(demo_url):
    options = {"row_factory": dict_row, "cursor_factory": psycopg.ClientCursor}
    with psycopg.connect(demo_url, **options) as connection:
        yield connection


def end_backend(db, url):
    [(pid,)] = db.sql("SELECT pg_backend_pid()")
    with open_connection(url) as other:
        other.execute("SELECT pg_terminate_backend(%s, 5000)", [pid])


def test_the_environment_names_the_database(demo_url, monkeypatch):
    monkeypatch.setenv("MPVSM_DATABASE_URL", demo_url)
    with mpvsm_db.connect() as db:
        assert db.model().name == "demo"
    with pytest.raises(DatabaseError, match="closed"):
        db.models()


def test_a_lent_connection_is_left_as_it_was(lent):
    with mpvsm_db.connect(lent) as db:
        model = db.model()
        assert model.prototypes(["base"])[0][0].dense.ndim == 1
        with pytest.raises(QueryError):
            model.near_synonyms("base", -1)
    assert lent.info.transaction_status == TransactionStatus.IDLE
    assert not lent.autocommit
    assert lent.execute("SELECT '[1]'::vector AS v").fetchone() == {"v": "[1]"}


def test_a_lender_s_transaction_survives_errors_and_stays_its_own(lent):
    lent.execute("CREATE TEMP TABLE mine AS SELECT 1 AS n")
    with mpvsm_db.connect(lent) as db:
        with pytest.raises(UnknownModelError):
            db.model("wiki")
        assert db.sql("SELECT n FROM mine") == [(1,)]
    lent.rollback()
    assert lent.execute("SELECT to_regclass('mine') AS found").fetchone() == {"found": None}


def test_a_lender_s_failed_transaction_is_reported(lent):
    db = mpvsm_db.connect(lent)
    with pytest.raises(psycopg.DataError):
        lent.execute("SELECT 1 / 0")
    with pytest.raises(DatabaseError, match="Roll it back"):
        db.model()
    lent.rollback()
    assert db.model().name == "demo"


def test_an_engine_gets_its_connection_back(demo_url):
    engine = sqlalchemy.create_engine(
        "postgresql+psycopg://", creator=lambda: psycopg.connect(demo_url)
    )
    with mpvsm_db.connect(engine) as db:
        assert db.model().similarity("war", "war") == 1
    assert (engine.pool.checkedout(), engine.pool.checkedin()) == (0, 1)
    engine.dispose()


@pytest.mark.parametrize("target", [5432, sqlalchemy.create_engine("sqlite://")])
def test_other_targets_are_refused(target):
    with pytest.raises(DatabaseError, match="Give a URL"):
        mpvsm_db.connect(target)


def test_a_lost_connection_is_reported_and_then_replaced(demo_url):
    with mpvsm_db.connect(demo_url) as db:
        model = db.model()
        before = model.senses("base")
        end_backend(db, demo_url)
        with pytest.raises(DatabaseError, match="was lost"):
            model.senses("base")
        assert model.senses("base") == before


def test_queries_outlast_a_user_s_own_statements(demo_url):
    with mpvsm_db.connect(demo_url) as db:
        model = db.model()
        before = model.near_synonyms("base")
        for statement in ("DISCARD ALL", "BEGIN", "DEALLOCATE ALL", "COMMIT"):
            db.sql(statement)
            assert model.near_synonyms("base") == before


def test_a_lost_lent_connection_is_not_replaced(lent, demo_url):
    db = mpvsm_db.connect(lent)
    end_backend(db, demo_url)
    with pytest.raises(DatabaseError, match="was lost"):
        db.models()
    with pytest.raises(DatabaseError, match="is closed"):
        db.models()


def test_threads_get_their_own_answers(model):
    words = ["base", "power", "apollo", "war"] * 50
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.near_synonyms, words)) == model.near_synonyms(words)


def test_vectors_are_arrays_with_pgvector_off_the_search_path(empty_url):
    with open_connection(empty_url) as connection:
        connection.execute('CREATE SCHEMA "Far"; CREATE EXTENSION vector SCHEMA "Far"')
    with mpvsm_db.connect(empty_url) as db:
        [row] = db.sql("""SELECT '[1,2]'::"Far".halfvec, '{2:5}/3'::"Far".sparsevec""")
    assert [row[0].tolist(), row[1].to_numpy().tolist()] == [[1, 2], [0, 5, 0]]


def test_a_sparse_vector_stays_sparse_and_needs_no_scipy(demo_url):
    script = """
import sys, mpvsm_db
[[vector]] = mpvsm_db.connect(sys.argv[1]).sql("SELECT '{2:5}/1000000000'::sparsevec")
print(vector.indices(), vector.values(), vector.dimensions(), "scipy" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", script, demo_url], text=True)
    assert output == "[1] [5.0] 1000000000 False\n"


def test_queries_import_nothing_heavy(demo_url):
    script = """
import sys, mpvsm_db
from mpvsm_db.cli.program import mpvsm
model = mpvsm_db.connect(sys.argv[1]).model()
repr(model.near_synonyms(["base"], context="an acid"))
for command in "senses base", "synonyms base --json", "similarity war base", "sql select":
    mpvsm(["--db", sys.argv[1], *command.split()], standalone_mode=False)
heavy = {"numpy", "scipy", "numba", "sqlalchemy", "alembic", "pandas", "rich"}
print(sorted(heavy & sys.modules.keys()))
"""
    output = subprocess.check_output([sys.executable, "-c", script, demo_url], text=True)
    assert output.splitlines()[-1] == "[]"
