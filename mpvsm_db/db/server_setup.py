"""Installing and configuring the local server. Each step can be cut short and run again."""

import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

from mpvsm_db.db.server_files import ServerFiles, hand_to_server, server_account
from mpvsm_db.errors import DatabaseError

# A data folder works with one major version only.
PACKAGES = ("postgresql 18.*", "pgvector >=0.8")
USER = "mpvsm"
DEFAULT_PORT = 5432

SETTINGS = {
    # Bulk loads: a table that is created and filled in one transaction skips the WAL.
    "wal_level": "minimal",
    "max_wal_senders": "0",
    "max_wal_size": "4GB",
    "checkpoint_timeout": "15min",
    "default_toast_compression": "lz4",
    "maintenance_work_mem": "256MB",
    "autovacuum_work_mem": "64MB",
    # Lookups: compiling a query takes longer than running it.
    "jit": "off",
    "shared_buffers": "512MB",
    "work_mem": "32MB",
    "random_page_cost": "1.1",
    # A query may lock every partition of every model.
    "max_locks_per_transaction": "1024",
    # Containers have only 64 MB of /dev/shm, which parallel queries would otherwise use.
    "min_dynamic_shared_memory": "128MB",
    "log_checkpoints": "off",
    # The role is named like our schema, so the usual "$user" would put people's tables in it.
    "search_path": "public, mpvsm",
    # Passwords that people choose get the usual stretching, which the generated one skips.
    "scram_iterations": "4096",
}


def install_programs(files: ServerFiles, process_lock: int) -> None:
    """Install PostgreSQL and pgvector, unless they are complete and have not been moved."""
    receipt = files.programs / "installed"
    wanted = os.fsencode("\n".join([str(files.programs_alias), *PACKAGES]))
    if receipt.exists() and receipt.read_bytes() == wanted:
        return
    _remove_tree(files.programs)
    program = Path(__file__).with_name("server_download.py")
    result = subprocess.run(
        [sys.executable, "-P", program, files.programs, files.programs_alias, *PACKAGES],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        umask=0o022,
        pass_fds=[process_lock],
    )
    if result.returncode:
        reason = result.stderr.strip() or f"the installer ended with status {result.returncode}"
        raise DatabaseError(
            f"Can't install PostgreSQL from conda-forge: {reason}",
            "Check the network, the free disk space and that your cache folder (XDG_CACHE_HOME) "
            "is writable, or name a server of your own with --db or MPVSM_DATABASE_URL.",
        )
    receipt.write_bytes(wanted)


def create_cluster(files: ServerFiles, process_lock: int) -> None:
    """Create the data folder with a new password. It takes its name only when complete."""
    if files.data.exists():
        return
    draft = files.folder / "data.new"
    _remove_tree(draft)
    draft.mkdir(mode=0o700)
    hand_to_server(draft)
    password = secrets.token_urlsafe(24)
    write_private(files.passfile, f"*:*:*:{USER}:{password}\n")
    password_file = files.folder / "password.new"
    write_private(password_file, password)
    hand_to_server(password_file)
    try:
        result = run_program(
            files,
            process_lock,
            "initdb",
            f"--pgdata={draft}",
            f"--username={USER}",
            f"--pwfile={password_file}",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--locale=C",
            "--locale-provider=builtin",
            "--builtin-locale=C.UTF-8",
            # The password is random, so stretching it would only slow every connection.
            "--set=scram_iterations=1",
        )
    finally:
        password_file.unlink()
    if result.returncode:
        raise DatabaseError(
            f"Can't create the local database: {result.stderr.strip()}",
            "Set MPVSM_HOME to a folder on a local disk with free space.",
        )
    with (draft / "postgresql.conf").open("a") as configuration:
        configuration.write(f"include '../{files.settings.name}'\n")
        configuration.flush()
        os.fsync(configuration.fileno())
    draft.rename(files.data)


def write_settings(files: ServerFiles, port: int | None) -> None:
    """Write the settings for the next start or reload. ALTER SYSTEM overrides them."""
    settings = SETTINGS | {
        "listen_addresses": "127.0.0.1" if port else "",
        "port": str(port or DEFAULT_PORT),
        "unix_socket_directories": f'"{files.sockets.resolve()}"'.replace("'", "''"),
    }
    if server_account():
        # In /dev/shm, any program that runs as nobody could read a parallel query's rows.
        settings["dynamic_shared_memory_type"] = "mmap"
    lines = ["# Rewritten at every start. Use ALTER SYSTEM to change a setting."]
    lines += [f"{name} = '{value}'" for name, value in settings.items()]
    write_private(files.settings, "\n".join(lines) + "\n")
    hand_to_server(files.settings)


def run_program(
    files: ServerFiles, process_lock: int, name: str, *arguments: str
) -> subprocess.CompletedProcess[str]:
    """Run one of PostgreSQL's programs as the server's account, out of reach of Ctrl-C."""
    account = server_account()
    return subprocess.run(
        [files.programs / "bin" / name, *arguments],
        cwd=files.folder,
        # The caller's PG* variables are meant for other servers, and its secrets for itself.
        env={"PATH": os.defpath},
        user=account.pw_uid if account else None,
        group=account.pw_gid if account else None,
        extra_groups=[] if account else None,
        start_new_session=True,
        pass_fds=[process_lock],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )


def write_private(path: Path, content: str | bytes) -> None:
    """Write a file that only its owner can read."""
    path.unlink(missing_ok=True)
    path.touch(mode=0o600)
    with path.open("wb") as file:
        file.write(os.fsencode(content))
        file.flush()
        os.fsync(file.fileno())


def _remove_tree(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
