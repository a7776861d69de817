import os
import pwd
import shutil
import signal
import socket
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from psycopg.conninfo import make_conninfo

from mpvsm_db.db import server_setup
from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.local_server import LocalServer
from mpvsm_db.db.migrations import ensure_installed
from mpvsm_db.errors import DatabaseError

START = "from mpvsm_db.db.connection import resolve_url; print(resolve_url(None), flush=True)"


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    server = LocalServer(tmp_path_factory.mktemp("private"))
    yield server
    server.remove()


@pytest.fixture
def server(shared_server):
    shared_server.start()
    return shared_server


@pytest.fixture
def open_folder():
    """A folder that every user can enter, unlike pytest's own."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        os.chmod(name, 0o755)
        yield Path(name)


@pytest.fixture
def new_server(open_folder):
    servers = []

    def create(name="home"):
        servers.append(LocalServer(open_folder / name))
        return servers[-1]

    yield create
    for server in servers:
        server.remove()


def value(url, query="SELECT 1"):
    with open_connection(url) as connection:
        return connection.execute(query).fetchone()[0]


def psql(server, query):
    return subprocess.check_output([server.psql, server.url(), "-XAtwc", query], text=True).strip()


def command(server, script=START, **options):
    environment = os.environ | {"MPVSM_HOME": str(server.home)}
    return subprocess.Popen(
        [sys.executable, "-c", script], env=environment, stdout=subprocess.PIPE, **options
    )


def postmaster_pid(server):
    return int(server.files.pid_file.read_text().split()[0])


def test_the_url_works_in_psql_and_holds_no_password(server):
    assert psql(server, "SELECT upper('café')") == "CAFÉ"
    assert server.files.passfile.read_text().strip().split(":")[-1] not in server.url()


def test_it_is_private(server):
    assert stat.S_IMODE(server.home.stat().st_mode) == 0o700
    # Root's are open to a group that only the server is in.
    others = stat.S_IRWXO if os.geteuid() == 0 else stat.S_IRWXO | stat.S_IRWXG
    for folder in (server.files.folder, server.files.sockets, server.files.data):
        assert not folder.stat().st_mode & others
    assert value(server.url(), "SHOW listen_addresses") == ""
    with pytest.raises(DatabaseError, match="no password supplied"):
        open_connection(make_conninfo(server.url(), passfile=server.home / "absent"))


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be another user")
@pytest.mark.parametrize("name", ["daemon", "nobody"])
def test_another_user_cannot_get_in(server, name):
    user = pwd.getpwnam(name)
    how = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": [], "cwd": "/"}

    def refusal(*arguments):
        result = subprocess.run(arguments, capture_output=True, text=True, env={}, **how)
        assert result.returncode
        return result.stderr

    files, process = server.files, Path(f"/proc/{postmaster_pid(server)}")
    paths = [files.passfile, files.log, files.settings, files.data / "pg_hba.conf"]
    for path in (*paths, process / "cwd/pg_hba.conf", process / "environ"):
        assert "Permission denied" in refusal("cat", path)

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    over_tcp, over_socket = server.start(port), server.url()
    # That user can't reach the server's psql, nor perhaps this Python until it has started.
    script = (
        "import os; from mpvsm_db.db.connection import open_connection\n"
        "import encodings.idna\n"
        f"os.setgroups([]); os.setgid({user.pw_gid}); os.setuid({user.pw_uid})\n"
        f"for url in {[over_socket, over_tcp]}:\n"
        "    try: open_connection(url)\n"
        "    except Exception as error: print(str(error).splitlines()[0])"
    )
    by_socket, by_tcp = command(server, script, text=True).communicate()[0].splitlines()
    server.stop()
    assert "Permission denied" in by_socket
    assert "no password supplied" in by_tcp


def test_stopping_keeps_the_data_and_the_url(server, monkeypatch):
    url = server.url()
    psql(server, "CREATE TABLE kept AS SELECT 7")
    assert server.stop()
    assert server.url() is None
    assert not server.stop()
    monkeypatch.setenv("PGPORT", "1")
    assert server.start() == url
    assert value(url, "TABLE kept") == 7


def test_new_tables_go_in_public_and_those_made_earlier_are_still_found(server, monkeypatch):
    server.stop()
    with monkeypatch.context() as earlier:
        earlier.delitem(server_setup.SETTINGS, "search_path")
        server.start()
    psql(server, "CREATE SCHEMA IF NOT EXISTS mpvsm; CREATE TABLE early AS SELECT 7")
    upgrade = command(server, "from mpvsm_db.cli.program import mpvsm; mpvsm(['db', 'upgrade'])")
    assert b"up to date" in upgrade.communicate()[0]
    psql(server, "CREATE TABLE late AS TABLE early")
    schemas = "SELECT schemaname FROM pg_tables WHERE tablename IN ('early', 'late') ORDER BY 1"
    assert psql(server, schemas).split() == ["mpvsm", "public"]


def test_it_recovers_from_a_kill(server):
    psql(server, "CREATE TABLE committed AS SELECT 7")
    os.kill(postmaster_pid(server), signal.SIGKILL)
    # The signal isn't delivered at once.
    while server.url():
        pass
    assert value(server.start(), "TABLE committed") == 7


def test_a_stale_pid_that_is_now_another_processes_is_ignored(server):
    stale = server.files.pid_file.read_text().partition("\n")[2]
    server.stop()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=server.files.data.owner()) as other:
        server.files.pid_file.write_text(f"{other.pid}\n{stale}")
        assert value(server.start()) == 1
        assert other.poll() is None


def test_it_is_restarted_when_its_socket_has_been_deleted(server):
    (server.files.sockets / ".s.PGSQL.5432").unlink()
    assert value(server.start()) == 1


def test_it_survives_ctrl_c_of_the_command_that_started_it(server):
    server.stop()
    # A shell's background job would hand down an ignored SIGINT.
    script = f"import signal; signal.signal(signal.SIGINT, signal.SIG_DFL)\n{START}; input()"
    with command(server, script, stdin=subprocess.PIPE, start_new_session=True) as starter:
        url = starter.stdout.readline().decode()
        assert os.getsid(postmaster_pid(server)) != starter.pid
        os.killpg(starter.pid, signal.SIGINT)
        starter.wait()
    assert value(url) == 1


def test_tcp_on_request_and_a_port_that_is_taken(server):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(DatabaseError, match="already in use"):
            server.start(port)
    assert value(server.start(port), "SELECT host(inet_server_addr())") == "127.0.0.1"
    assert value(server.start(), "SELECT inet_server_addr()") is None
    server.stop()
    assert value(server.start(), "SHOW listen_addresses") == ""


def test_a_server_without_pgvector_is_named_as_such(server):
    (control,) = server.files.programs.rglob("vector.control")
    psql(server, "CREATE DATABASE plain")
    hidden = control.rename(control.with_suffix(".hidden"))
    try:
        with (
            open_connection(server.url().replace("/postgres?", "/plain?")) as connection,
            pytest.raises(DatabaseError, match=r"(?s)doesn't have pgvector.*Install pgvector"),
        ):
            ensure_installed(connection)
    finally:
        hidden.rename(control)


def test_commands_starting_at_once_finish_a_half_made_server(new_server):
    server = new_server()
    (server.files.programs / "bin").mkdir(parents=True)
    (server.files.programs / "bin" / "postgres").write_text("cut short")
    (server.files.folder / "data.new" / "base").mkdir(parents=True)
    commands = [command(server, umask=0o077) for _ in range(3)]
    (url,) = {started.communicate()[0].decode() for started in commands}
    assert value(url) == 1


def test_a_home_can_move_to_a_very_long_path_with_odd_characters(new_server):
    first = new_server("Zoë's data 100% & more")
    first.start()
    psql(first, "CREATE TABLE kept AS SELECT 7")
    first.stop()
    moved = new_server("a, b " * 40 + "/" + "c" * 200)
    moved.home.parent.mkdir()
    first.home.rename(moved.home)
    url = moved.start()
    assert psql(moved, "TABLE kept") == "7"
    assert moved.files.sockets.stat().st_uid == os.geteuid()
    # Time zones are found through the prefix that is written into the programs.
    assert value(url, "SELECT '2020-01-01 00:00Z' AT TIME ZONE 'Asia/Tokyo'").hour == 9
    moved.stop()
    assert not moved.files.sockets.exists()
    assert moved.start() == url


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests have run as an ordinary user")
def test_an_ordinary_user_can_run_it(new_server, open_folder):
    server = new_server()
    user = pwd.getpwnam("daemon")
    os.chown(open_folder, user.pw_uid, user.pw_gid)
    # That user may be unable to read this Python, so the imports and the download come first.
    server.files.folder.mkdir(parents=True)
    with open(os.devnull) as no_lock:
        server_setup.install_programs(server.files, no_lock.fileno())
    for folder in (server.home, server.files.folder):
        shutil.chown(folder, user.pw_uid)
    script = (
        "import os, mpvsm_db.db.local_server as local, mpvsm_db.db.connection as connection\n"
        f"os.setgroups([]); os.setgid({user.pw_gid}); os.setuid({user.pw_uid})\n"
        "server = local.LocalServer()\n"
        "print(connection.open_connection(server.start()).info.user, server.stop())"
    )
    assert command(server, script).communicate()[0] == b"mpvsm True\n"
    assert server.files.data.owner() == "daemon"


def test_a_failed_download_gives_a_remedy(new_server, monkeypatch):
    monkeypatch.setattr(server_setup, "PACKAGES", ("postgresql 0.0.*",))
    with pytest.raises(DatabaseError, match=r"(?s)Can't install PostgreSQL.*--db"):
        new_server().start()


def test_unusable_homes_give_a_remedy(new_server, open_folder):
    (open_folder / "file").touch()
    for server in (LocalServer(open_folder / "file"), new_server("$HOME")):
        with pytest.raises(DatabaseError, match="Set MPVSM_HOME"):
            server.start()


def test_asking_after_a_server_that_was_never_started_creates_nothing(new_server):
    server = new_server()
    assert server.url() is None
    assert not server.stop()
    assert not server.home.exists()
