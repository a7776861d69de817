"""PostgreSQL 15 to 17. The other tests here are on 18."""

import pytest

import mpvsm_db
from mpvsm_db.db import health
from mpvsm_db.errors import DatabaseError
from tests.building import in_process
from tests.servers import hosts
from tests.servers.tour import TEXTS, command, tour

ODD_PATH = '"No such", pg_temp, information_schema'
# pgvector 0.5 lacks two types. Its one type under their names lets sql/ load, but holds no model.
ANOTHER_NAME = """
    CREATE TYPE {type};
    CREATE FUNCTION {type}_in(cstring, oid, integer) RETURNS {type}
        LANGUAGE c IMMUTABLE STRICT AS 'vector', 'vector_in';
    CREATE FUNCTION {type}_out({type}) RETURNS cstring
        LANGUAGE c IMMUTABLE STRICT AS 'vector', 'vector_out';
    CREATE TYPE {type} (INPUT = {type}_in, OUTPUT = {type}_out, STORAGE = external);
    CREATE CAST ({type} AS vector) WITHOUT FUNCTION AS IMPLICIT;
    CREATE CAST (vector AS {type}) WITHOUT FUNCTION AS ASSIGNMENT;
"""
NEWER_NAMES = """
    CREATE CAST (sparsevec AS halfvec) WITHOUT FUNCTION;
    CREATE FUNCTION l2_normalize(v vector) RETURNS vector RETURN v;
    CREATE FUNCTION subvector(v vector, start integer, count integer) RETURNS vector RETURN v;
    CREATE OPERATOR || (LEFTARG = vector, RIGHTARG = vector, FUNCTION = vector_add);
"""


def assert_refused(url, pgvector):
    report = command(url, "db", "doctor", status=1)
    assert f"FAILED  pgvector 0.8 or later: The server has pgvector {pgvector}" in report
    assert "ok      PostgreSQL 15 or later" in report
    with pytest.raises(DatabaseError, match=r"Install pgvector 0\.8 or later"):
        mpvsm_db.connect(url)


def test_17(tmp_path):
    with hosts.server(17) as host:
        name = host.rent(search_path=ODD_PATH, transaction_timeout="'10min'")
        tour(host.url(name, name), tmp_path)


def test_16_is_refused_only_for_its_pgvector(tmp_path, monkeypatch):
    with hosts.server(16) as host:
        name = host.rent(search_path=ODD_PATH, default_transaction_isolation="serializable")
        assert_refused(host.url(name, name), "0.7")
        monkeypatch.setattr(health, "OLDEST_PGVECTOR", (0, 7))
        tour(host.url(name, name), tmp_path)


def test_15_is_refused_for_its_pgvector_and_takes_our_sql(monkeypatch):
    with hosts.server(15) as host:
        name = host.rent()
        url = host.url(name, name)
        assert_refused(url, "0.5")
        host.administer(
            'SET search_path = "Add ons"',
            *(ANOTHER_NAME.format(type=missing) for missing in ("halfvec", "sparsevec")),
            NEWER_NAMES,
            database=name,
        )
        monkeypatch.setattr(health, "OLDEST_PGVECTOR", (0, 5))
        with mpvsm_db.connect(url) as db, in_process():
            assert db.load(TEXTS[:12], corpus="notes").documents == 12
            assert db.sql("SELECT count(*) FROM mpvsm.documents") == [(12,)]
        assert "FAILED" not in command(url, "db", "doctor")
