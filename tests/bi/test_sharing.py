"""mpvsm db share and unshare, on the local server and on someone else's."""

import secrets
import socket
import zipfile

import psycopg
import pytest
import sqlalchemy
import yaml
from psycopg.conninfo import make_conninfo

from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.local_server import LocalServer
from mpvsm_db.errors import DatabaseError
from tests.bi.sharing import db_command, password_file, share


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    server = LocalServer(tmp_path_factory.mktemp("shared"))
    yield server
    server.remove()


@pytest.fixture
def server(own_server, monkeypatch):
    monkeypatch.setenv("MPVSM_HOME", str(own_server.home))
    return own_server


@pytest.fixture(scope="module")
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def value(url, query="SELECT count(*) FROM mpvsm.models", **changes):
    with open_connection(make_conninfo(url, **changes)) as connection:
        return connection.execute(query).fetchone()[0]


def test_the_address_and_the_password_outlast_a_restart(server, port):
    shared = share("--port", port)
    password = password_file(shared).read_text()
    assert password not in str(shared)
    assert {path.stat().st_mode & 0o077 for path in password_file(shared).parent.iterdir()} == {0}
    server.stop()
    server.start()
    assert value(shared["URL"], "SELECT host(inet_server_addr())") == "127.0.0.1"
    assert share() == shared
    assert password_file(shared).read_text() == password
    assert not value(shared["URL"], "SELECT has_database_privilege('postgres', 'TEMP')")
    with pytest.raises(DatabaseError, match="permission denied for database"):
        value(shared["URL"], dbname="template1")


def test_rotating_ends_the_old_password_and_its_sessions(server, port):
    shared = share("--port", port)
    old = password_file(shared).read_text()
    with open_connection(shared["URL"]) as session:
        share("--rotate", env={"PGOPTIONS": "-c log_statement=all"})
        with pytest.raises(psycopg.OperationalError):
            session.execute("SELECT 1")
    with pytest.raises(DatabaseError, match="password authentication"):
        value(shared["URL"], password=old)
    assert value(shared["URL"]) == 0
    log = server.files.log.read_text()
    assert "LOGIN PASSWORD" in log
    assert password_file(shared).read_text() not in log


def test_a_chosen_password_reaches_every_file_whole(server, port):
    password = "a:b\\c @/%\"'é #"
    shared = share("--port", port, env={"MPVSM_SHARE_PASSWORD": password})
    assert value(shared["URL"]) == value(shared["URL"], password=password) == 0
    with zipfile.ZipFile(password_file(shared).with_name("superset.zip")) as archive:
        uri = yaml.safe_load(archive.read("mpvsm/databases/mpvsm.yaml"))["sqlalchemy_uri"]
    assert (sqlalchemy.make_url(uri).password, sqlalchemy.make_url(uri).port) == (password, port)


def test_a_port_that_is_taken_costs_only_the_address(server, port, caplog):
    shared = share("--port", port)
    server.stop()
    with socket.create_server(("127.0.0.1", port)):
        assert value(server.start()) == 0
        assert f"Another program has port {port}" in caplog.text
        assert "Choose another" in db_command("share", status=1).stderr
    assert "1024 to 65535" in db_command("share", "--port", 80, status=1).stderr
    assert share() == shared


def test_unsharing_closes_everything_but_spares_a_build(server, port):
    shared = share("--port", port, "--text")
    with open_connection(server.url()) as build:
        build.execute("SELECT pg_advisory_lock(1, 1)")
        assert "end a build" in db_command("unshare", status=1).stderr
    db_command("unshare")
    assert not password_file(shared).exists()
    assert value(server.url(), "SHOW listen_addresses") == ""
    assert not value(server.url(), "SELECT rolcanlogin FROM pg_roles WHERE rolname = 'mpvsm_bi'")
    assert "--text adds" in share("--port", port)["Reads"]


@pytest.fixture
def administrator(empty_url):
    with open_connection(empty_url) as connection:
        yield connection


@pytest.fixture
def plain_owner(administrator):
    """No superuser, but may install mpvsm. Its name is its password."""
    name = f"mpvsm_test_{secrets.token_hex(6)}"
    administrator.execute(
        f"CREATE ROLE {name} LOGIN PASSWORD '{name}'; CREATE EXTENSION vector;"
        f"GRANT CREATE ON DATABASE {administrator.info.dbname} TO {name}"
    )
    yield name
    administrator.execute(f"DROP OWNED BY {name} CASCADE; DROP ROLE {name}")


def test_an_owner_who_cannot_make_roles_gets_the_sql(empty_url, administrator, plain_owner):
    url = make_conninfo(empty_url, user=plain_owner, password=plain_owner)
    refused = db_command("share", "--db", url, status=1)
    assert "Have an administrator" in refused.stderr
    administrator.execute(refused.stdout)
    assert "REVOKE TEMPORARY" in db_command("share", "--db", url).stderr
    shared = share("--db", url)
    assert password_file(shared).read_text() not in refused.output
    assert "Connect as" in db_command("share", "--db", shared["URL"], "--rotate", status=1).stderr
    assert value(shared["URL"]) == 0

    administrator.execute(db_command("unshare", "--db", url, status=1).stdout)
    with pytest.raises(DatabaseError):
        value(shared["URL"])


def test_an_owner_who_can_make_roles_needs_no_superuser(empty_url, administrator, plain_owner):
    administrator.execute(f"ALTER ROLE {plain_owner} CREATEROLE")
    url = make_conninfo(empty_url, user=plain_owner, password=plain_owner)
    shared = share("--db", url, "--text", "--revoke-public")
    with open_connection(shared["URL"]):
        assert "still open" in db_command("share", "--db", url, "--rotate").stderr
    assert value(shared["URL"], "SELECT count(*) FROM mpvsm.documents") == 0
    db_command("unshare", "--db", url)
    with pytest.raises(DatabaseError):
        value(shared["URL"])


def test_a_login_has_no_rights_in_another_shared_database(tickets_url, database_url, owner):
    shared = share("--db", database_url, "--text")
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        value(shared["URL"], dbname=owner.connection.info.dbname)
