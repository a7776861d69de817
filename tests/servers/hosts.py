"""Other people's servers: stock settings, on sockets in a private folder."""

import os
import secrets
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import mpvsm_db.db
from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.server_files import SHORT_PARENT, hand_to_server, server_account
from mpvsm_db.errors import DatabaseError

# The newest pgvector that conda-forge builds for each. mpvsm refuses the first two.
PGVECTOR = {15: "0.5.*", 16: "0.7.*", 17: ">=0.8", 18: ">=0.8"}
PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ.get('PATH', '')}:/usr/sbin")


@dataclass(frozen=True)
class Host:
    """A server or a pooler that is running. Its superuser is postgres."""

    programs: Path
    folder: Path

    def url(self, database="postgres", user="postgres"):
        return f"postgresql://{user}@/{database}?host={self.folder}&port=5432"

    def administer(self, *statements, database="postgres"):
        with open_connection(self.url(database)) as connection:
            for statement in statements:
                connection.execute(statement)

    def run(self, program, *arguments):
        """Run one of PostgreSQL's programs, which must have nothing to complain of."""
        command = [self.programs / "bin" / program, *arguments]
        result = subprocess.run(command, capture_output=True, text=True, **self._as_server())
        assert (result.returncode, result.stderr) == (0, "")

    def rent(self, **settings):
        """Make a database as a host would, for a user of the same name who doesn't own it."""
        name = f"tenant_{secrets.token_hex(4)}"
        self.administer(
            f"CREATE ROLE {name} LOGIN",
            f"CREATE DATABASE {name}",
            f"GRANT CREATE ON DATABASE {name} TO {name}",
            *(f"ALTER DATABASE {name} SET {key} = {value}" for key, value in settings.items()),
        )
        self.administer(
            'CREATE SCHEMA "Add ons"; CREATE EXTENSION vector SCHEMA "Add ons";'
            f'GRANT USAGE ON SCHEMA "Add ons" TO {name}; DROP SCHEMA public;'
            f"REVOKE TEMPORARY ON DATABASE {name} FROM PUBLIC",
            database=name,
        )
        return name

    @contextmanager
    def serving(self, *command, stop=signal.SIGTERM):
        log = self.folder / "log"
        with log.open("w") as errors:
            process = subprocess.Popen(command, stderr=errors, **self._as_server())
        try:
            wait_until(lambda: process.poll() is not None or self._answers())
            assert process.poll() is None, log.read_text()
            yield self
        finally:
            process.send_signal(stop)
            process.wait()

    def serving_data(self):
        settings = ["listen_addresses=", "fsync=off", "autovacuum=off", "shared_buffers=32MB"]
        options = [f"--{setting}" for setting in settings]
        command = [self.programs / "bin/postgres", "-D", "data", "-k", self.folder, *options]
        return self.serving(*command, stop=signal.SIGQUIT)

    def _answers(self):
        try:
            open_connection(self.url()).close()
        except DatabaseError:
            return False
        return True

    def _as_server(self):
        how = {"cwd": self.folder, "env": {"PATH": os.defpath}}
        if account := server_account():
            how |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        return how


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def private_folder():
    with TemporaryDirectory(prefix="mpvsm-host-", dir=SHORT_PARENT) as name:
        hand_to_server(Path(name))
        yield Path(name)


@contextmanager
def server(major):
    """Install it as the local server is installed, from the same cache, and start it."""
    with private_folder() as folder:
        host = Host(folder / "programs", folder)
        installer = Path(mpvsm_db.db.__file__).with_name("server_download.py")
        specs = [f"postgresql {major}.*", f"pgvector {PGVECTOR[major]}"]
        command = [sys.executable, "-P", installer, host.programs, host.programs, *specs]
        subprocess.run(command, check=True, umask=0o022)
        host.run("initdb", "data", "-Upostgres", "-Atrust", "-EUTF8", "--locale=C", "--no-sync")
        with host.serving_data():
            yield host


@contextmanager
def standby_of(primary):
    with private_folder() as folder:
        host = Host(primary.programs, folder)
        host.run("pg_basebackup", "-Ddata", "-R", "-cfast", "--no-sync", "-d", primary.url())
        with host.serving_data():
            yield host


def catch_up(standby, primary):
    with open_connection(primary.url()) as ahead, open_connection(standby.url()) as behind:
        [position] = ahead.execute("SELECT pg_current_wal_lsn()")
        replayed = "SELECT WHERE pg_last_wal_replay_lsn() >= %s"
        wait_until(lambda: behind.execute(replayed, position).rowcount)


@contextmanager
def pooler_for(primary, user):
    """pgbouncer in transaction mode, giving each transaction the longest idle connection."""
    with private_folder() as folder:
        (folder / "users").write_text(f'"postgres" ""\n"{user}" ""\n')
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host={primary.folder} port=5432\n"
            f"[pgbouncer]\nunix_socket_dir = {folder}\nlisten_port = 5432\n"
            "auth_type = trust\nauth_file = users\n"
            "pool_mode = transaction\nserver_round_robin = 1\n"
        )
        for name in ("users", "pgbouncer.ini"):
            hand_to_server(folder / name)
        with Host(primary.programs, folder).serving(PGBOUNCER, "pgbouncer.ini") as host:
            yield host
