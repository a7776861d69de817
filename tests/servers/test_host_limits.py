"""Timeouts, quotas and rights that a host sets, and what the doctor makes of them."""

import time

import pytest
from psycopg.conninfo import make_conninfo

import mpvsm_db
from mpvsm_db.db.connection import lift_timeouts, open_connection
from mpvsm_db.db.health import run_checks
from mpvsm_db.errors import DatabaseError
from tests.building import in_process
from tests.servers.tour import ROWS, command

TIMEOUTS = ("statement_timeout", "idle_in_transaction_session_timeout", "transaction_timeout")


def unmet(url):
    with open_connection(url) as connection:
        return {check.requirement: check for check in run_checks(connection) if not check.ok}


def test_timeouts_bind_queries_but_not_builds_or_syncs(primary):
    name = primary.rent(**dict.fromkeys(TIMEOUTS, "'1s'"))
    url = primary.url(name, name)
    command(url, "db", "upgrade")
    primary.administer(f"ALTER DATABASE {name} RESET transaction_timeout")
    paused = set()

    def dawdle(step, _):
        job = "sync" if step == "Checking for drift" else "load"
        if job not in paused:
            paused.add(job)
            time.sleep(1.1)

    with mpvsm_db.connect(url) as db, in_process():
        db.load(ROWS[:12], corpus="notes", text="text", id="id", progress=dawdle)
        assert db.sync("notes", ROWS[:13], progress=dawdle).added == 1
        assert paused == {"load", "sync"}
        with pytest.raises(DatabaseError, match="ran past statement_timeout"):
            db.sql("SELECT pg_sleep(60)")
        assert len(db.corpora()) == 1
    assert "statement_timeout = 1000ms" in command(url, "db", "doctor")


def test_only_the_host_s_timeouts_are_lifted(primary):
    name = primary.rent(**dict.fromkeys(TIMEOUTS, "'1h'"))
    url = make_conninfo(primary.url(name, name), options="-c statement_timeout=2h")

    def timeouts(connection):
        return [connection.execute(f"SHOW {timeout}").fetchone()[0] for timeout in TIMEOUTS]

    with open_connection(url) as connection:
        assert timeouts(connection) == ["2h", "0", "0"]
    with open_connection(url, keep_timeouts=True) as connection:
        with connection.transaction():
            lift_timeouts(connection)
            assert timeouts(connection) == ["2h", "0", "0"]
        assert timeouts(connection) == ["2h", "1h", "1h"]


def test_the_doctor_s_remedies_lead_to_an_install(primary):
    primary.administer("CREATE ROLE newcomer LOGIN", "CREATE DATABASE bare")
    url = primary.url("bare", "newcomer")
    assert "CREATE EXTENSION vector; GRANT" in unmet(url)["The right to install"].remedy
    primary.administer("CREATE SCHEMA more; CREATE EXTENSION vector SCHEMA more", database="bare")
    with pytest.raises(DatabaseError, match="GRANT USAGE ON SCHEMA more TO newcomer"):
        mpvsm_db.connect(url)
    for requirement in ("The right to install", "USAGE on pgvector's schema"):
        primary.administer(unmet(url)[requirement].remedy.partition(": ")[2], database="bare")
    command(url, "db", "upgrade")
    assert unmet(url) == {}


def test_the_doctor_fails_only_on_what_stops_queries(primary, tenant):
    primary.administer("CREATE ROLE visitor LOGIN CONNECTION LIMIT 3")
    url = primary.url(tenant, "visitor")
    assert "FAILED  The right to query" in command(url, "db", "doctor", status=1)
    primary.administer("GRANT pg_read_all_data TO visitor")
    assert unmet(url).keys() == {"The right to build", "Free connections"}
    assert "FAILED" not in command(url, "db", "doctor")


def test_the_doctor_sees_a_lock_table_that_is_too_small(primary, tenant, monkeypatch):
    url = primary.url(tenant, tenant)
    assert unmet(url) == {}
    monkeypatch.setattr("mpvsm_db.db.health.QUERIES_AT_ONCE", 100)
    assert "max_locks_per_transaction is 64" in unmet(url)["Room for locks"].detail
