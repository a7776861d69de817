"""Finding the database and connecting to it."""

import os
import re
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.rows import scalar_row

from mpvsm_db.errors import DatabaseError

CONNECT_TIMEOUT_SECONDS = "5"
# Room for a cloud's access token as the password.
LONGEST_URL = 10_000

# A host sets these with queries in mind. PostgreSQL 17 added the last.
TIMEOUTS = [
    "statement_timeout",
    "lock_timeout",
    "idle_in_transaction_session_timeout",
    "idle_session_timeout",
    "transaction_timeout",
]
# One that the user gave in the URL or in PGOPTIONS is meant for us, and stays.
_LIFT_TIMEOUTS = """
    SELECT pg_catalog.set_config(timeout, '0', %(local)s)
    FROM pg_catalog.unnest(%(timeouts)s::text[]) AS timeout
    WHERE (%(local)s OR pg_catalog.pg_backend_pid() = %(pid)s)
      AND pg_catalog.current_setting(timeout, true) <> '0'
      AND (SELECT source FROM pg_catalog.pg_settings WHERE name = timeout) <> 'client'
"""

_SQLALCHEMY_SCHEME = re.compile(r"^postgres(?:ql)?\+\w+://")

# libpq gives no error code for a failed connection, so its words are all there is to go by.
_REMEDIES = {
    r"password authentication|no password supplied": "Check the user name and password.",
    r"database .* does not exist": "Check the database's name, or create it with CREATE DATABASE.",
    r"role .* does not exist": "Check the user name in the URL.",
    r"pg_hba\.conf": "Ask the server's administrator to admit this user from this machine.",
    r"too many|connection slots": "Close other connections, or use fewer workers.",
    r"No space left": "The database's disk is full. Free some space, and run this again to resume.",
    r"the database system is": "Try again when the server has finished starting or stopping.",
}
_UNREACHABLE_REMEDY = (
    "Check the host and port, and that the server is running. "
    "With neither --db nor MPVSM_DATABASE_URL, mpvsm runs a local server of its own."
)


def resolve_url(url: str | None) -> str:
    """Return `url`, else MPVSM_DATABASE_URL, else the URL of the local server, which it starts."""
    if named := url or os.environ.get("MPVSM_DATABASE_URL"):
        return _without_driver(named)
    # The local server needs POSIX modules, which a client of another server can do without.
    from mpvsm_db.db.local_server import LocalServer

    return LocalServer().start()


def open_connection(url: str, *, keep_timeouts: bool = False) -> psycopg.Connection[Any]:
    """Connect in autocommit mode, or raise a DatabaseError that shows no password.

    It prepares no statement, which a pooler would lose. Builds and the like outlast the host's
    timeouts, so those are lifted, except through a pooler, whose sessions are shared.
    """
    parameters = parse_url(_without_driver(url))
    parameters["client_encoding"] = "UTF8"
    parameters.setdefault("fallback_application_name", "mpvsm")
    parameters.setdefault(
        "connect_timeout", os.environ.get("PGCONNECT_TIMEOUT", CONNECT_TIMEOUT_SECONDS)
    )
    if "passfile" in parameters:
        # Otherwise a PGPASSWORD meant for some other server would win over the file.
        parameters.setdefault("password", "")
    try:
        connection = psycopg.connect(
            make_conninfo(**parameters), autocommit=True, prepare_threshold=None
        )
        if not keep_timeouts:
            _lift_timeouts(connection, local=False)
    except (psycopg.Error, UnicodeError) as error:
        reason = " ".join(str(error).partition("\n")[0].rpartition("failed: ")[2].split())
        remedies = (remedy for words, remedy in _REMEDIES.items() if re.search(words, reason))
        raise DatabaseError(
            f"Can't connect to PostgreSQL at {_address(parameters)}: {reason}",
            next(remedies, _UNREACHABLE_REMEDY),
        ) from None
    return connection


def lift_timeouts(connection: psycopg.Connection[Any]) -> None:
    """Free the current transaction from the host's timeouts. This works through a pooler too."""
    _lift_timeouts(connection, local=True)


def _lift_timeouts(connection: psycopg.Connection[Any], *, local: bool) -> None:
    values = {"timeouts": TIMEOUTS, "local": local, "pid": connection.info.backend_pid}
    connection.execute(_LIFT_TIMEOUTS, values)


def is_pooled(connection: psycopg.Connection[Any]) -> bool:
    """Whether a pooler stands before the server: it makes up the process id that it reports."""
    return bool(
        peek(connection, "SELECT pg_catalog.pg_backend_pid()") != connection.info.backend_pid
    )


def peek(connection: psycopg.Connection[Any], query: str) -> Any:
    """Return one value, and leave a caller's transaction, or the lack of one, as it was."""
    with connection.transaction(), psycopg.Cursor(connection, row_factory=scalar_row) as cursor:
        return cursor.execute(query, prepare=False).fetchone()


def url_of(connection: psycopg.Connection[Any]) -> str:
    """Return a conninfo for the same database. It holds the password: never show or log it."""
    info = connection.info
    # Of several hosts in the URL, name the one that answered.
    return make_conninfo(
        info.dsn,
        host=info.host,
        port=info.port,
        dbname=info.dbname,
        user=info.user,
        password=info.password or None,
    )


def _without_driver(url: str) -> str:
    return _SQLALCHEMY_SCHEME.sub("postgresql://", url.strip())


def parse_url(url: str) -> dict[str, str]:
    malformed = DatabaseError(
        "The database URL is malformed.",
        "Write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode "
        "special characters in the password (%40 for @, %2F for /, %25 for %).",
    )
    if len(url) > LONGEST_URL:
        raise DatabaseError(
            f"The database URL is over {LONGEST_URL:,} characters long.", "Check it."
        )
    try:
        parameters = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    except (psycopg.Error, UnicodeError):
        # libpq's own message quotes the URL, password and all.
        raise malformed from None
    # A bare @ or / in a password spills the rest of it into fields that messages show.
    spilled = re.match(r"postgres(?:ql)?://(?:[^/@]*+@[^/?]*|[^/@:]*+:(?>[^@]*/)[^?]*)@", url)
    if spilled or not re.fullmatch(r"[\d,]*", parameters.get("port", "")):
        raise malformed
    return parameters


def _address(parameters: dict[str, str]) -> str:
    host = parameters.get("host") or parameters.get("hostaddr") or "the default host"
    return f"{host}, port {parameters['port']}" if "port" in parameters else host
