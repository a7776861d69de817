"""mpvsm db share, unshare and roles."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from .output import note
from .target import Command, database_url, named_url, without_secrets

if TYPE_CHECKING:
    from ..db.roles import Connection
    from ..db.sharing import Login


@click.command(cls=Command)
@click.option(
    "--text/--no-text",
    default=None,
    help="Let it read documents, examples, tags and kept columns too, or take that back.",
)
@click.option("--rotate", is_flag=True, help="Give it a new password, and end its sessions.")
@click.option("--port", type=int, metavar="N", help="The local server's port. Default: 5433.")
@click.option(
    "--revoke-public",
    is_flag=True,
    help="Take the right to make temporary tables and other objects from PUBLIC. "
    "This is always done on the local server.",
)
def share(text: bool | None, rotate: bool, port: int | None, revoke_public: bool) -> None:
    """Give BI tools a read-only login, and a TCP address on the local server.

    The password goes to a private file. To choose it, set MPVSM_SHARE_PASSWORD.

    \b
    Example:
      mpvsm db share --text
    """
    from ..db import roles, sharing
    from ..db.local_server import LocalServer

    local, chosen = not named_url(), os.environ.get("MPVSM_SHARE_PASSWORD")
    if port is not None and not local:
        raise click.UsageError("--port is for the local server. Another's port is in its URL.")
    if local:
        database_url()
        LocalServer().keep_listening(port)
    with _connection() as connection:
        login = sharing.login_for(connection, local)
        sharing.share(connection, login, text=text, rotate=rotate, chosen=chosen)
        names = roles.roles_of(connection)
        if rotate:
            _end_sessions(connection, names.login)
        if local:
            connection.execute("REVOKE CONNECT ON DATABASE template1 FROM PUBLIC")
        if local or revoke_public:
            for statement in roles.public_writes(connection):
                connection.execute(statement)
        _describe(login, roles.is_member(connection, names.login, names.text_reader))
        if roles.is_member(connection, names.login, names.text_reader):
            _note_protected(connection)
        if left := roles.public_writes(connection):
            note(
                "Like every user of this database, it can make objects of its own, such as "
                "temporary tables. To stop that, add --revoke-public, or have a superuser run:\n"
                + "\n".join(f"  {statement};" for statement in left)
            )


@click.command(cls=Command)
def unshare() -> None:
    """Close the read-only login, and the local server's TCP address.

    \b
    Example:
      mpvsm db unshare
    """
    from ..db import roles, sharing
    from ..db.local_server import LocalServer

    local = not named_url()
    with _connection() as connection:
        login = sharing.login_for(connection, local)
        roles.close_login(connection)
        _end_sessions(connection, login.address["user"])
    login.forget()
    click.echo(f"The login {login.address['user']} is closed.")
    if local:
        LocalServer().stop_listening()


@click.command("roles", cls=Command)
@click.option(
    "--open",
    "opened",
    metavar="CORPUS",
    help="Instead, let every text reader read a corpus that was loaded from a table.",
)
@click.option(
    "--protect",
    metavar="CORPUS",
    help="Instead, keep its text for those who can read that table, as at first.",
)
def create_roles(opened: str | None, protect: str | None) -> None:
    """Create the roles to grant to people: reader, text reader, curator and builder.

    \b
    Example:
      mpvsm db roles --db postgresql://owner@db.example.org/words
    """
    from ..client import Rows
    from ..db import roles
    from .output import print_table

    if opened is not None and protect is not None:
        raise click.UsageError("Give --open or --protect, not both.")
    with _connection() as connection:
        if (corpus := protect if opened is None else opened) is not None:
            roles.open_text(connection, corpus, protect is None)
            who = "every text reader" if protect is None else "those who can read its source"
            click.echo(f"The text of {corpus!r} is for {who}.")
            return
        names = roles.create_roles(connection)
    rights = [
        (names.reader, "query models, and read their trends"),
        (names.text_reader, "also read documents, examples, tags and kept columns"),
        (names.curator, "also edit senses and synonyms"),
        (names.builder, "also load, train, sync, tag, roll back and drop, and read all text"),
    ]
    print_table(Rows(rights, ["role", "may"]))


@contextmanager
def _connection() -> Iterator["Connection"]:
    """What takes an administrator is printed for one."""
    from ..client.failures import explained_connection
    from ..db.migrations import ensure_installed
    from ..db.roles import NeedsAdministratorError

    with explained_connection(database_url()) as connection:
        ensure_installed(connection)
        try:
            yield connection
        except NeedsAdministratorError as error:
            click.echo(error.script)
            raise


def _end_sessions(connection: "Connection", login: str) -> None:
    from ..db.roles import end_sessions

    if not end_sessions(connection, login):
        note(f"Sessions of {login} are still open. An administrator can end them.")


def _note_protected(connection: "Connection") -> None:
    protected = connection.execute(
        "SELECT name FROM mpvsm_store.corpus_versions"
        " WHERE is_current AND source_tables IS NOT NULL AND NOT text_is_open ORDER BY 1"
    )
    if names := ", ".join(repr(name) for (name,) in protected):
        note(
            f"It reads the text of {names} only if it can read the tables that it came from. "
            "Grant it those, or run `mpvsm db roles --open CORPUS`."
        )


def _describe(login: "Login", reads_text: bool) -> None:
    from psycopg.conninfo import make_conninfo

    address = login.address
    lines = {
        "Host": address["host"],
        "Port": address["port"],
        "Database": address["dbname"],
        "User": address["user"],
        "Reads": "models, trends and text" if reads_text else "models and trends; --text adds text",
    }
    if login.saved_password():
        archive = shlex.quote(str(login.dashboard))
        lines |= {
            "Password": f"in {login.password_file}",
            "URL": without_secrets(make_conninfo(**address, passfile=str(login.passfile))),
            "Superset": f"superset import-dashboards --username admin --path {archive}",
        }
    else:
        lines["Password"] = "was set elsewhere; --rotate makes a new one"
    for name, value in lines.items():
        click.echo(f"{name:10}{value}")
