"""A shared database as a host sets it up, and the people who use it."""

import secrets
from contextlib import contextmanager

import psycopg
from psycopg.conninfo import make_conninfo

import mpvsm_db
from mpvsm_db.db import roles
from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.migrations import ensure_installed
from tests.bi.tickets import tickets
from tests.building import in_process
from tests.queries import Asker

SECRET = "Zanzibar7"
"""In one ticket's text, id and kept column, and so too rare for a model."""
COLUMNS = {"text": "Body", "date": "opened", "keep": "product"}


class Office:
    """Its owner is no superuser, and gives PUBLIC all that it makes."""

    def __init__(self, connection, url):
        self.admin, self.url, self.logins = Asker(connection), url, []
        self.owner = self.hire("CREATEROLE")
        self.run(
            f"CREATE EXTENSION vector; GRANT CREATE ON DATABASE {connection.info.dbname}"
            f" TO {self.owner}; CREATE SCHEMA support; GRANT USAGE ON SCHEMA support TO PUBLIC;"
            "CREATE TABLE support.tickets"
            " (id text PRIMARY KEY, opened date, product text, topic text, body text)"
        )
        with connection.cursor().copy("COPY support.tickets FROM STDIN") as copy:
            for ticket in tickets(600):
                copy.write_row(list(ticket.values()))
            copy.write_row([SECRET, "2024-01-01", SECRET, "", f"A battery charge for {SECRET}."])
        with open_connection(self.url_of(self.owner)) as owner:
            for kind in ("TABLES", "SEQUENCES", "FUNCTIONS", "SCHEMAS"):
                owner.execute(f"ALTER DEFAULT PRIVILEGES GRANT ALL ON {kind} TO PUBLIC")
            ensure_installed(owner)
            self.roles = roles.create_roles(owner)

    def run(self, statement):
        self.admin.connection.execute(statement)

    def hire(self, options="", *, kind=None, rights=None):
        """A new login, whose password is its name backwards."""
        self.logins.append(name := f"mpvsm_test_{secrets.token_hex(6)}")
        self.run(f"CREATE ROLE {name} LOGIN PASSWORD '{name[::-1]}' {options}")
        if kind:
            with open_connection(self.url_of(self.owner)) as owner:
                owner.execute(f"GRANT {getattr(self.roles, kind)} TO {name}")
        if rights:
            self.run(f"GRANT {rights} TO {name}")
        return name

    def url_of(self, login):
        return make_conninfo(self.url, user=login, password=login[::-1])

    @contextmanager
    def client(self, login):
        with mpvsm_db.connect(self.url_of(login)) as db, in_process():
            yield db

    @contextmanager
    def acting_as(self, login, after=""):
        """Make a change as the administrator, look as someone else, and take it all back."""
        with self.admin.connection.transaction(force_rollback=True):
            self.run(f"{after}; SET LOCAL ROLE {login}")
            yield self.admin


def rows_if_allowed(db, query):
    """None if it is refused."""
    try:
        with db.connection.transaction(force_rollback=True):
            cursor = db.connection.execute(query)
            return cursor.fetchall() if cursor.description else []
    except psycopg.errors.InsufficientPrivilege as refusal:
        said = f"{refusal} {refusal.diag.context}"
    assert SECRET.lower() not in said.lower()
    return None
