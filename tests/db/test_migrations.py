import secrets
import shutil
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from psycopg.pq import TransactionStatus
from psycopg.rows import dict_row

import mpvsm_db
from mpvsm_db.db import schema_version
from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.health import run_checks
from mpvsm_db.db.migrations import ensure_installed, upgrade
from mpvsm_db.db.partitions import MODEL
from mpvsm_db.db.schema_version import installed_version, shipped_version
from mpvsm_db.errors import DatabaseError


@pytest.fixture
def connection(empty_url):
    with open_connection(empty_url) as connection:
        yield connection


@pytest.fixture
def sql_folder(tmp_path, monkeypatch):
    """Stands in for sql/, as a later release would have it."""
    monkeypatch.setattr(schema_version, "SQL_FOLDER", tmp_path)
    return tmp_path


@pytest.fixture
def role(connection):
    """A role that may log in and nothing else. Its name is its password."""
    name = f"mpvsm_test_{secrets.token_hex(6)}"
    connection.execute(f"CREATE ROLE {name} LOGIN PASSWORD '{name}'")
    yield name
    connection.execute(f"RESET ROLE; DROP OWNED BY {name} CASCADE; DROP ROLE {name}")


def value(connection, query):
    return connection.execute(query).fetchone()[0]


def failed_checks(connection):
    return [check for check in run_checks(connection) if check.required and not check.ok]


def test_an_empty_database_is_installed_into(connection):
    assert [check.remedy for check in failed_checks(connection)] == ["Run `mpvsm db upgrade`."]
    ensure_installed(connection)
    assert installed_version(connection) == shipped_version()
    assert failed_checks(connection) == []


def test_the_shipped_files_load_again(connection):
    ensure_installed(connection)
    upgrade(connection)
    assert installed_version(connection) == shipped_version()


def test_first_connections_at_once_install_once(empty_url, connection, sql_folder):
    (sql_folder / "once.sql").write_text("CREATE TABLE mpvsm_store.fails_if_made_twice ()")

    def install(_):
        with open_connection(empty_url) as own:
            ensure_installed(own)
            return installed_version(own)

    connection.execute(
        f"ALTER DATABASE {connection.info.dbname} SET default_transaction_isolation = serializable"
    )
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(install, range(4))) == [shipped_version()] * 4


def test_changed_sql_is_reloaded_in_name_order(connection, sql_folder):
    ensure_installed(connection)
    (sql_folder / "20_b.sql").write_text("CREATE VIEW mpvsm.b AS SELECT a || '%' FROM mpvsm.a;")
    (sql_folder / "10_a.sql").write_text("CREATE VIEW mpvsm.a AS SELECT ':é %s' AS a; SELECT 1;")
    assert "functions" in failed_checks(connection)[0].detail
    ensure_installed(connection)
    assert value(connection, "TABLE mpvsm.b") == ":é %s%"


def test_a_failure_leaves_nothing_behind(connection, sql_folder):
    (sql_folder / "broken.sql").write_text("SELECT missing()")
    with pytest.raises(DatabaseError, match=r"broken\.sql.*missing"):
        ensure_installed(connection)
    assert value(connection, "SELECT to_regnamespace('mpvsm_store')") is None


def test_older_tables_wait_for_an_upgrade(connection, sql_folder, monkeypatch):
    ensure_installed(connection)
    schema = shutil.copytree(schema_version.SCHEMA_FOLDER, sql_folder / "100% later")
    (schema / "versions" / "9000_later.py").write_text(
        "from alembic import op\n"
        f"revision, down_revision = '9000', '{shipped_version().revision}'\n"
        "def upgrade(): op.execute('CREATE TABLE mpvsm_store.later (v halfvec)')\n"
    )
    monkeypatch.setattr(schema_version, "SCHEMA_FOLDER", schema)
    with pytest.raises(DatabaseError, match="mpvsm db upgrade"):
        ensure_installed(connection)
    upgrade(connection)
    assert value(connection, "SELECT count(*) FROM mpvsm_store.later") == 0
    assert failed_checks(connection) == []


def test_a_newer_database_is_refused(connection, sql_folder):
    ensure_installed(connection)
    connection.execute("UPDATE mpvsm_store.alembic_version SET version_num = '9999'")
    for action in (ensure_installed, upgrade):
        with pytest.raises(DatabaseError, match="newer mpvsm"):
            action(connection)
    assert "newer release" in failed_checks(connection)[0].remedy


def test_pgvector_is_used_in_whatever_schema_it_is_in(connection):
    connection.execute('CREATE SCHEMA "My Types"; CREATE EXTENSION vector SCHEMA "My Types"')
    connection.execute(f"ALTER DATABASE {connection.info.dbname} SET search_path = ''")
    ensure_installed(connection)
    assert failed_checks(connection) == []


@pytest.mark.parametrize("in_transaction", [False, True])
def test_a_callers_connection_is_left_as_it_was(empty_url, sql_folder, in_transaction):
    options = "-c search_path=mine"
    with psycopg.connect(empty_url, row_factory=dict_row, options=options) as connection:
        if in_transaction:
            connection.execute("CREATE TEMP TABLE uncommitted ()")
        ensure_installed(connection)
        assert failed_checks(connection) == []
        status = TransactionStatus.INTRANS if in_transaction else TransactionStatus.IDLE
        assert connection.info.transaction_status == status
        assert not connection.autocommit
        assert connection.execute("SHOW search_path").fetchone() == {"search_path": "mine"}


def test_a_user_who_is_no_superuser_is_told_what_to_ask_for(empty_url, connection, role):
    with open_connection(make_conninfo(empty_url, user=role, password=role)) as limited:
        with pytest.raises(DatabaseError, match="CREATE EXTENSION vector"):
            ensure_installed(limited)
        connection.execute("CREATE EXTENSION vector")
        with pytest.raises(DatabaseError, match="CREATE on the database"):
            ensure_installed(limited)
        connection.execute(f"GRANT CREATE ON DATABASE {connection.info.dbname} TO {role}")
        ensure_installed(limited)
        assert failed_checks(limited) == []


def test_the_role_that_the_caller_has_set_owns_the_tables(connection, role, sql_folder):
    connection.execute("CREATE EXTENSION vector")
    connection.execute(f"GRANT CREATE ON DATABASE {connection.info.dbname} TO {role}")
    connection.execute(f"SET ROLE {role}")
    ensure_installed(connection)
    owners = "SELECT array_agg(DISTINCT tableowner) FROM pg_tables WHERE schemaname = 'mpvsm_store'"
    assert value(connection, owners) == [role]


def test_a_user_without_grants_is_told_which_to_ask_for(connection, role, sql_folder):
    ensure_installed(connection)
    connection.execute(f"SET ROLE {role}")
    with pytest.raises(DatabaseError, match="USAGE on the schema mpvsm_store"):
        ensure_installed(connection)


def test_a_read_only_connection_is_enough_once_installed(empty_url, connection, sql_folder):
    url = make_conninfo(empty_url, options="-c default_transaction_read_only=on")
    with open_connection(url) as reader:
        with pytest.raises(DatabaseError, match="who may write"):
            ensure_installed(reader)
        ensure_installed(connection)
        ensure_installed(reader)
        assert failed_checks(reader) == []


def test_another_encoding_is_refused(create_empty_database):
    url = create_empty_database(
        "ENCODING LATIN1 LOCALE_PROVIDER libc LOCALE 'C' TEMPLATE template0"
    )
    with open_connection(url) as connection, pytest.raises(DatabaseError, match=r"LATIN1.*UTF8"):
        ensure_installed(connection)


def test_an_old_pgvector_is_refused(connection):
    connection.execute("CREATE EXTENSION vector")
    connection.execute("UPDATE pg_extension SET extversion = '0.7.4' WHERE extname = 'vector'")
    with pytest.raises(DatabaseError, match=r"(?s)0\.7\.4.*ALTER EXTENSION vector UPDATE"):
        ensure_installed(connection)


def test_a_later_release_s_functions_are_not_replaced(connection, sql_folder, monkeypatch):
    def ship(release):
        monkeypatch.setattr(schema_version, "release", lambda: release)
        (sql_folder / "a.sql").write_text(f"CREATE OR REPLACE VIEW mpvsm.a AS SELECT '{release}' a")

    for release in ("0.9.0", "0.10.0"):
        ship(release)
        ensure_installed(connection)
    ship("0.9.0")
    for action in (ensure_installed, upgrade):
        with pytest.raises(DatabaseError, match=r"newer mpvsm.*0\.10\.0.*0\.9\.0"):
            action(connection)
    assert "newer release" in failed_checks(connection)[0].remedy
    assert value(connection, "TABLE mpvsm.a") == "0.10.0"


@pytest.mark.parametrize(
    "later",
    [
        "UPDATE mpvsm_store.alembic_version SET version_num = '9999'",
        "COMMENT ON TABLE mpvsm_store.alembic_version IS 'other 999.0'",
    ],
)
def test_a_client_that_was_connected_refuses_a_newer_database(empty_url, connection, later):
    with mpvsm_db.connect(empty_url) as db:
        connection.execute(later)
        assert db.models() == []
        connection.execute("ALTER VIEW mpvsm.models RENAME TO changed")
        for action in (db.models, lambda: db.load(["Text."], corpus="a"), lambda: db.sync("a")):
            with pytest.raises(DatabaseError, match="newer mpvsm"):
                action()


def test_functions_that_are_no_longer_shipped_are_dropped_once_nothing_needs_them(
    connection, sql_folder
):
    def ship(*definitions):
        text = "".join(f"CREATE OR REPLACE FUNCTION mpvsm.{each};" for each in definitions)
        (sql_folder / "a.sql").write_text(text)
        ensure_installed(connection)
        names = "SELECT proname FROM pg_proc WHERE pronamespace = 'mpvsm'::regnamespace ORDER BY 1"
        return [name.rstrip("0123456789") for (name,) in connection.execute(names)]

    ship(
        "gone() RETURNS int RETURN 1",
        "gone_too() RETURNS int RETURN mpvsm.gone()",
        "used() RETURNS int RETURN 2",
        "wider(a int) RETURNS int RETURN a",
    )
    connection.execute(
        "CREATE VIEW mine AS SELECT mpvsm.used() + mpvsm.wider(3);"
        "CREATE FUNCTION mpvsm.own() RETURNS int RETURN 0"
    )
    wider = "wider(a int, b int DEFAULT 10) RETURNS int RETURN a + b"
    assert ship(wider) == ["own", "used", "wider", "wider_retired_"]
    assert value(connection, "TABLE mine") == 5
    assert value(connection, "SELECT mpvsm.wider(3)") == 13
    connection.execute("DROP VIEW mine")
    assert ship(wider, "added() RETURNS int RETURN 1") == ["added", "own", "wider"]


def test_tables_are_not_changed_under_a_build(empty_url, connection, sql_folder):
    ensure_installed(connection)
    connection.execute("UPDATE mpvsm_store.alembic_version SET version_num = '0001'")
    connection.execute("SELECT pg_advisory_lock_shared(%s, 1)", [MODEL.lock_space])
    with pytest.raises(DatabaseError, match="while a build or a sync is running"):
        upgrade(connection)
