"""pgbouncer in transaction mode."""

from contextlib import ExitStack

import psycopg
import pytest

import mpvsm_db
from mpvsm_db.db.connection import open_connection
from mpvsm_db.evaluation.replication.scratch_models import scratch_models
from tests.building import in_process
from tests.servers import hosts
from tests.servers.tour import TEXTS, command, tour

pytestmark = pytest.mark.skipif(not hosts.PGBOUNCER, reason="pgbouncer isn't installed")

LEFT_BEHIND = """
    SELECT name FROM pg_settings WHERE source = 'session' AND setting <> reset_val
      AND name <> 'application_name'
    UNION ALL SELECT statement FROM pg_prepared_statements
    UNION ALL SELECT locktype FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
    UNION ALL SELECT 'mpvsm.model' WHERE current_setting('mpvsm.model', true) <> ''
"""
POOL = 8


@pytest.fixture
def pooled(primary):
    """A function that starts a pooler for a user, whose sessions must in the end be as new."""

    def borrow_all(url):
        with ExitStack() as stack:
            for _ in range(POOL):
                connection = stack.enter_context(open_connection(url))
                stack.enter_context(connection.transaction())
                assert connection.execute(LEFT_BEHIND).fetchall() == []

    def start(name):
        url = poolers.enter_context(hosts.pooler_for(primary, name)).url(name, name)
        # With several in the pool, no two transactions running have the same one.
        borrow_all(url)
        poolers.callback(borrow_all, url)
        return url

    with ExitStack() as poolers:
        yield start


def test_everything_works_through_it(primary, pooled, tmp_path):
    tour(pooled(primary.rent(search_path="''")), tmp_path)


def test_a_table_is_loaded_through_it(primary, pooled):
    with mpvsm_db.connect(pooled(primary.rent())) as db, in_process():
        db.sql("CREATE SCHEMA own; CREATE TABLE own.notes (id serial PRIMARY KEY, text text)")
        db.sql("INSERT INTO own.notes (text) SELECT unnest(%s::text[])", [TEXTS[:12]])
        db.load("table:own.notes", corpus="notes")
        assert db.sync("notes").unchanged == 12


def test_only_a_direct_connection_prepares_statements(primary, tenant, pooled):
    def ask(target):
        with mpvsm_db.connect(target) as db:
            model = db.model()
            [score] = {model.semantic_similarity("crane", "heron") for _ in range(POOL + 1)}
            return score, bool(db.sql("TABLE pg_prepared_statements"))

    score, prepared = ask(primary.url(tenant, tenant))
    assert prepared
    url = pooled(tenant)
    assert ask(url) == (score, False)
    with psycopg.connect(url, autocommit=True) as lent:
        assert {ask(lent) for _ in range(6)} == {(score, False)}


def test_the_model_of_a_command_is_chosen_for_its_query_alone(tenant, pooled):
    url = pooled(tenant)
    query = "SELECT mpvsm.avg_jaccard('crane', 'crane') > 0 AS sparse"
    assert "true" in command(url, "sql", query, "--model", "sparse", "--json")
    assert "through a pooler" in command(url, "db", "doctor")


def test_a_replication_s_models_outlast_another_s_clearing_up(primary, pooled):
    with mpvsm_db.connect(pooled(primary.rent())) as db, in_process():
        with scratch_models(db, "none", {}) as first:
            db.build(TEXTS[:60], name=next(first._names), method="tfidf", words=["crane"])
            with scratch_models(db, "none", {}):
                pass
            assert len(db.models()) == 1
        assert db.models() == []


def test_the_doctor_warns_of_timeouts_that_it_can_t_lift(primary, pooled):
    name = primary.rent(statement_timeout="'1min'")
    url = pooled(name)
    command(url, "db", "upgrade")
    assert f"ALTER ROLE {name} SET statement_timeout = 0" in command(url, "db", "doctor")
