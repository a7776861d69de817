"""Where the local server keeps its files, and which account owns them."""

import grp
import os
import pwd
import secrets
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mpvsm_db.errors import DatabaseError

# Where root's servers go when the unprivileged account can't enter MPVSM_HOME.
REACHABLE_PARENT = Path("/var/lib/mpvsm")
# Not TMPDIR, which may itself be long or private.
SHORT_PARENT = Path("/tmp")
# A socket's path holds 103 bytes on macOS, of which "/.s.PGSQL.65535" takes 15.
LONGEST_SOCKET_FOLDER = 88
# conda packages leave 255 bytes for the prefix in their binaries.
LONGEST_PREFIX = 240
# PostgreSQL's paths hold 1,024 bytes, its own file names included.
LONGEST_FOLDER = 900
# Between systemd's dynamic ids and nogroup, and low enough for a container to have them.
_SPARE_GROUPS = range(65532, 65519, -1)


@dataclass(frozen=True)
class ServerFiles:
    """The paths within one server's folder."""

    folder: Path

    @property
    def programs(self) -> Path:
        return self.folder / "programs"

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @property
    def pid_file(self) -> Path:
        return self.data / "postmaster.pid"

    @property
    def settings(self) -> Path:
        return self.folder / "settings.conf"

    @property
    def passfile(self) -> Path:
        return self.folder / "passfile"

    @property
    def kept_port(self) -> Path:
        """If it exists, the TCP port to listen on at every start."""
        return self.folder / "port"

    @property
    def log(self) -> Path:
        return self.folder / "server.log"

    @property
    def process_lock(self) -> Path:
        """Locked for as long as any of the server's processes lives."""
        return self.folder / "processes.lock"

    @property
    def sockets(self) -> Path:
        """A private folder, or a link to one with a shorter path."""
        return self.folder / "run"

    @property
    def programs_alias(self) -> Path:
        """A path to the programs that is short enough to be written into them."""
        if len(bytes(self.programs)) <= LONGEST_PREFIX:
            return self.programs
        return self.sockets.resolve() / "programs"


def server_account() -> pwd.struct_passwd | None:
    """Return the account to drop to, if any: PostgreSQL refuses to run as root.

    Other programs run as nobody too, so the server gets a group that no one is in. Only that
    group can enter its folders, and a process can't be traced from another group.
    """
    if os.geteuid() != 0:
        return None
    taken = {group.gr_gid for group in grp.getgrall()} | {user.pw_gid for user in pwd.getpwall()}
    spare = next((group for group in _SPARE_GROUPS if group not in taken), None)
    if spare is None:
        raise DatabaseError(
            "There is no spare group id for root's local server.", "Run mpvsm as another user."
        )
    nobody = pwd.getpwnam("nobody")
    return pwd.struct_passwd((*nobody[:3], spare, *nobody[4:]))


def hand_to_server(path: Path) -> None:
    """Make the server's account the owner of `path`."""
    if account := server_account():
        os.chown(path, account.pw_uid, account.pw_gid, follow_symlinks=False)


def make_server_folder(entry: Path) -> ServerFiles:
    """Make `entry` a folder that the server's account can reach, or a link to one."""
    if server_account() and not os.path.lexists(entry) and not _open_to_all(entry.parent):
        entry.symlink_to(REACHABLE_PARENT / secrets.token_hex(6))
    folder = entry.resolve()
    # initdb and pg_ctl put paths between double quotes in shell commands.
    if len(bytes(folder)) > LONGEST_FOLDER or set(str(folder)) & set('"$`\\\n'):
        raise DatabaseError(
            f"PostgreSQL can't run from {folder}.",
            f"Set MPVSM_HOME to a path of under {LONGEST_FOLDER} bytes "
            'with none of " $ ` \\ in it.',
        )
    if folder.parent == REACHABLE_PARENT:
        REACHABLE_PARENT.mkdir(exist_ok=True)
        REACHABLE_PARENT.chmod(0o755)
    folder.mkdir(mode=0o700, exist_ok=True)
    _close_to_others(folder, stat.S_IRGRP | stat.S_IXGRP)
    files = ServerFiles(folder)
    _make_socket_folder(files)
    return files


def _close_to_others(folder: Path, group_rights: int) -> None:
    """Keep a folder for this user and, if that is root, for the server's group."""
    if account := server_account():
        os.chown(folder, 0, account.pw_gid, follow_symlinks=False)
    folder.chmod(stat.S_IRWXU | (group_rights if account else 0))


def _open_to_all(folder: Path) -> bool:
    return all(path.stat().st_mode & stat.S_IXOTH for path in (folder, *folder.parents))


def _make_socket_folder(files: ServerFiles) -> None:
    entry = files.sockets
    # libpq reads a comma as the end of a host.
    if len(bytes(entry)) > LONGEST_SOCKET_FOLDER or "," in str(entry):
        if entry.is_dir() and not entry.is_symlink():  # MPVSM_HOME was moved from a shorter path
            entry.rename(entry.with_name(f"run-{secrets.token_hex(6)}"))
        if not (entry.is_symlink() and _claim(entry.readlink())):
            entry.unlink(missing_ok=True)
            entry.symlink_to(SHORT_PARENT / f"mpvsm-{secrets.token_hex(6)}")
    folder = entry.readlink() if entry.is_symlink() else entry
    if not _claim(folder):
        raise DatabaseError(
            f"The local server's socket folder {folder} is not private to this user.",
            "Remove it, or give each user a MPVSM_HOME of their own.",
        )
    if files.programs_alias != files.programs:
        files.programs_alias.unlink(missing_ok=True)
        files.programs_alias.symlink_to(files.programs)


def _claim(folder: Path) -> bool:
    """Make a private folder for the server. False if something else has taken its name."""
    with suppress(FileExistsError):
        folder.mkdir(mode=0o700)
    found = folder.lstat()
    account = server_account()
    owners = {os.geteuid()}
    if account and folder.parent != SHORT_PARENT:
        owners.add(account.pw_uid)  # as an earlier release left it
    others = 0o007 if account and found.st_gid == account.pw_gid else 0o077
    if not stat.S_ISDIR(found.st_mode) or found.st_uid not in owners or found.st_mode & others:
        return False
    _close_to_others(folder, stat.S_IRWXG)
    return True
