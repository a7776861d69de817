"""A read-only login for BI tools: where it connects, and the private files with its password."""

import hashlib
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mpvsm_db.db import roles
from mpvsm_db.db.dashboard import dashboard_archive
from mpvsm_db.db.local_server import LocalServer
from mpvsm_db.db.roles import Connection
from mpvsm_db.db.server_setup import write_private
from mpvsm_db.errors import DatabaseError


@dataclass(frozen=True)
class Login:
    address: dict[str, str]
    """libpq's parameters, without the password."""
    folder: Path

    @property
    def password_file(self) -> Path:
        return self.folder / "password"

    @property
    def passfile(self) -> Path:
        return self.folder / "passfile"

    @property
    def dashboard(self) -> Path:
        return self.folder / "superset.zip"

    def saved_password(self) -> str | None:
        with self._explaining_os_errors():
            if not self.password_file.exists():
                return None
            return self.password_file.read_text(encoding="utf-8")

    def save(self, password: str) -> None:
        escaped = re.sub(r"[:\\]", r"\\\g<0>", password)
        with self._explaining_os_errors():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_private(self.password_file, password)
            write_private(self.passfile, f"*:*:*:{self.address['user']}:{escaped}\n")
            write_private(self.dashboard, dashboard_archive(self.address, password))

    def forget(self) -> None:
        with self._explaining_os_errors():
            if self.folder.exists():
                shutil.rmtree(self.folder)

    @contextmanager
    def _explaining_os_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DatabaseError(
                f"Can't keep the login's password in {self.folder}: {error.strerror}.",
                "Set MPVSM_HOME to a folder of your own.",
            ) from error


def login_for(connection: Connection, local: bool) -> Login:
    """The login's address is the connection's own, except on the local server."""
    info = connection.info
    address = {
        "host": "127.0.0.1" if local else info.host,
        "port": str(info.port),
        "dbname": info.dbname,
        "user": roles.roles_of(connection).login,
    }
    server = LocalServer()
    if local:
        return Login(address, server.files.folder / "login")
    name = hashlib.sha256(repr(address).encode()).hexdigest()[:12]
    given = info.get_parameters()
    tls = {key: given[key] for key in ("sslmode", "sslrootcert") if key in given}
    return Login(address | tls, server.home / "logins" / name)


def share(
    connection: Connection, login: Login, *, text: bool | None, rotate: bool, chosen: str | None
) -> None:
    """Open the login. One that is open keeps its password, unless another is asked for."""
    if chosen and not chosen.isprintable():
        raise DatabaseError("The password holds a line break or a control character.", "Remove it.")
    saved = login.saved_password()
    is_open = roles.can_log_in(connection, login.address["user"])
    password = chosen or (None if rotate else saved)
    if not password and (rotate or not is_open):
        password = secrets.token_urlsafe(24)
    # Saved first: an administrator may be the one to set it, and it mustn't then be lost.
    if password:
        login.save(password)
    try:
        roles.open_login(connection, None if is_open and password == saved else password, text)
    except roles.NeedsAdministratorError as error:
        raise roles.NeedsAdministratorError(error.script, rotating=rotate) from None
    except DatabaseError:
        login.save(saved) if saved else login.forget()
        raise
