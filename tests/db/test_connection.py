import socket
import subprocess
import sys
import traceback

import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from mpvsm_db.db.connection import open_connection, resolve_url, url_of
from mpvsm_db.db.migrations import ensure_installed
from mpvsm_db.errors import DatabaseError


@pytest.fixture
def silent_socket():
    """A loopback port of our own, which refuses connections until it is told to listen."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound


def refusal(url):
    with pytest.raises(DatabaseError) as caught:
        open_connection(url)
    assert "s3cret" not in "".join(traceback.format_exception(caught.value))
    return caught.value


def test_the_argument_wins_over_the_environment(monkeypatch):
    monkeypatch.setenv("MPVSM_DATABASE_URL", "postgresql:///environment")
    assert resolve_url("postgresql:///argument") == "postgresql:///argument"
    assert resolve_url(None) == "postgresql:///environment"


def test_sqlalchemy_urls_are_accepted():
    assert resolve_url("postgresql+psycopg://ann@db/words") == "postgresql://ann@db/words"


def test_connections_autocommit_and_speak_utf8(empty_url, monkeypatch):
    monkeypatch.setenv("PGCLIENTENCODING", "LATIN1")
    with open_connection(empty_url) as connection:
        assert connection.autocommit
        assert connection.execute("SELECT %s::text", ["हिन्दी"]).fetchone() == ("हिन्दी",)


def test_url_of_reaches_the_same_database_without_the_password_file(empty_url):
    with open_connection(empty_url) as first:
        parameters = conninfo_to_dict(url_of(first))
        parameters.pop("passfile", None)
        with open_connection(make_conninfo(**parameters)) as second:
            assert second.info.dbname == first.info.dbname


def test_a_refused_connection_names_the_address(silent_socket):
    port = silent_socket.getsockname()[1]
    error = refusal(f"postgresql://ann:s3cret@127.0.0.1:{port}/words")
    assert f"127.0.0.1, port {port}" in error.cause
    assert "server is running" in error.remedy


def test_a_server_that_never_answers_times_out(silent_socket, monkeypatch):
    monkeypatch.setattr("mpvsm_db.db.connection.CONNECT_TIMEOUT_SECONDS", "2")
    silent_socket.listen()
    port = silent_socket.getsockname()[1]
    assert "timeout" in refusal(f"postgresql://ann:s3cret@127.0.0.1:{port}/words").cause


def test_a_wrong_password():
    error = refusal(make_conninfo(resolve_url(None), password="s3cret"))
    assert "password authentication failed" in error.cause
    assert "user name and password" in error.remedy


def test_a_missing_database(server_url):
    error = refusal(make_conninfo(server_url, dbname="no_password_here"))
    assert '"no_password_here" does not exist' in error.cause
    assert "CREATE DATABASE" in error.remedy


@pytest.mark.parametrize(
    "url",
    [
        "words.db",
        "mysql://ann:s3cret@db/words",
        "mysql://ann:s3cret@db/words?charset=utf8",
        "postgresql://ann:s3cret%@db/words",
        "postgresql://ann:a@s3cret@db/words",
        "postgresql://ann:s3cret/a@db/words",
        "postgresql://ann:12/s3cret@db/words",
        "postgresql://ann:s3cret@db:port/words",
        "host=db password=a s3cret",
    ],
)
def test_a_malformed_url(url, monkeypatch):
    monkeypatch.setattr("psycopg.connect", lambda *_, **__: pytest.fail("tried to connect"))
    assert "malformed" in refusal(url).cause


def test_a_password_for_another_server_does_not_hide_the_password_file(monkeypatch):
    monkeypatch.setenv("PGPASSWORD", "s3cret")
    with open_connection(resolve_url(None)) as connection:
        assert connection.info.user == "mpvsm"


def test_reaching_a_running_server_imports_nothing_heavy_and_starts_no_process():
    with open_connection(resolve_url(None)) as connection:
        ensure_installed(connection)
    script = """
import sys
from mpvsm_db.db.connection import open_connection, resolve_url
from mpvsm_db.db.migrations import ensure_installed
sys.addaudithook(lambda event, _: event == "subprocess.Popen" and print(event))
ensure_installed(open_connection(resolve_url(None)))
print(sorted({"alembic", "numpy", "rattler", "rich", "sqlalchemy"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script]) == b"[]\n"


def test_an_endless_url_is_refused():
    with pytest.raises(DatabaseError, match="over 10,000 characters"):
        open_connection("postgresql://a" + ":/" * 10_000)
