"""mpvsm db."""

import pytest
from psycopg.conninfo import conninfo_to_dict

from mpvsm_db.db.connection import open_connection


@pytest.mark.parametrize(
    ("given", "printed"),
    [
        ("postgresql://ann:hunter2@db:5433/words", "postgresql://ann@db:5433/words"),
        ("postgresql+psycopg://a%40b:hunter2@db/w", "postgresql://a%40b@db/w"),
        ("postgres://db/w?password=hunter2&sslmode=require", "postgresql://db/w?sslmode=require"),
        ("host=/run/pg password=hunter2 sslpassword=hunter2", "postgresql:///?host=/run/pg"),
    ],
)
def test_url_leaves_out_the_password(run, given, printed):
    result = run("db", "url", "--db", given)
    assert result.stdout == f"{printed}\n"
    assert "hunter2" not in result.output


def test_a_malformed_url_is_not_echoed(run):
    result = run("db", "url", "--db", "postgresql://ann:hun@ter2@db/words", status=1)
    assert "malformed" in result.stderr
    assert "ter2" not in result.output


def test_the_local_server_s_url_connects(run):
    url = run("db", "start").stdout.strip()
    assert run("db", "url").stdout.strip() == url
    assert "password" not in conninfo_to_dict(url)
    with open_connection(url) as connection:
        assert connection.execute("SELECT mpvsm.tokenize('Up')").fetchone() == (["up"],)


def test_stop_is_only_for_the_local_server(run, tmp_path):
    home = {"MPVSM_HOME": str(tmp_path)}
    assert "isn't running" in run("db", "stop", env=home).stdout
    assert "Leave out --db" in run("db", "stop", "--db", "dbname=x", env=home, status=2).stderr


def test_doctor_s_remedy_satisfies_it(run, empty_url, monkeypatch):
    monkeypatch.setenv("MPVSM_DATABASE_URL", empty_url)
    assert "Run `mpvsm db upgrade`" in run("db", "doctor", status=1).stdout
    run("db", "upgrade")
    assert "FAILED" not in run("db", "doctor").stdout


def test_an_unreachable_server_gets_a_remedy(run, tmp_path):
    assert "Check the host" in run("senses", "base", "--db", f"host={tmp_path}", status=1).stderr
