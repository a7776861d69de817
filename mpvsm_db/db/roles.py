"""The roles that sql/90_rights.sql gives rights to, and the read-only login that has one."""

from typing import Any, NamedTuple

import psycopg
from psycopg import sql
from psycopg.types.json import Jsonb

from mpvsm_db.db.versions import find_corpus
from mpvsm_db.errors import DatabaseError, SourceError

Connection = psycopg.Connection[Any]

# Anyone may run these, and they write to the database.
_LARGE_OBJECT_MAKERS = ("lo_creat(integer)", "lo_create(oid)", "lo_from_bytea(oid, bytea)")


class Roles(NamedTuple):
    """Their names in one database."""

    reader: str
    text_reader: str
    curator: str
    builder: str
    login: str


class NeedsAdministratorError(DatabaseError):
    """This user may not manage roles. `script` is the SQL for someone who may."""

    def __init__(self, script: str, *, rotating: bool = False) -> None:
        super().__init__(
            "This user may not create or change these roles.",
            "Have an administrator run the SQL that was printed, then run this again"
            + (" without --rotate." if rotating else "."),
        )
        self.script = script


def roles_of(connection: Connection) -> Roles:
    [(names,)] = connection.execute(
        "SELECT array_agg(mpvsm_store.role_name(kind)::text) FROM unnest(%s::text[]) AS kind",
        [["reader", "text_reader", "curator", "builder", "bi"]],
    )
    return Roles(*names)


def create_roles(connection: Connection, *also: sql.Composed, builder: bool = True) -> Roles:
    """Create those that are missing, run `also`, and grant their rights: all or nothing."""
    _require_owner(connection)
    roles = roles_of(connection)
    names = [roles.reader, roles.text_reader, roles.curator, *[roles.builder] * builder]
    missing = [
        _about("CREATE ROLE {} NOLOGIN", name)
        for name in names
        if can_log_in(connection, name) is None
    ]
    with connection.transaction():
        _administer(connection, [*missing, *also])
        for name in names:
            connection.execute(_about("GRANT USAGE ON SCHEMA mpvsm_store TO {}", name))
        connection.execute("SELECT mpvsm_store.grant_rights()")
    return roles


def open_text(connection: Connection, corpus: str, is_open: bool) -> None:
    """Give a table's text to every text reader, or again only to those who can read the table."""
    _require_owner(connection)
    find_corpus(connection, corpus)
    changed = connection.execute(
        "UPDATE mpvsm_store.corpus_versions SET text_is_open = %s"
        " WHERE name = %s AND source_tables IS NOT NULL",
        [is_open, corpus],
    )
    if not changed.rowcount:
        raise DatabaseError(
            f"Corpus {corpus!r} wasn't loaded from a table, so every text reader can read it.",
            "To limit that, put the text in a table and load it from there.",
        )


def refuse_builders_sources(connection: Connection, corpus: str, recorded: list[str]) -> None:
    """Keep the owner from reading, unawares, files or views that a builder has named."""
    [(is_trusted,)] = connection.execute(
        "SELECT NOT pg_has_role(mpvsm_store.owner(), 'USAGE') OR EXISTS ("
        " SELECT FROM mpvsm_store.corpus_versions"
        " WHERE name = %s AND is_current AND source_by IS NULL AND source -> 'sources' = %s)",
        [corpus, Jsonb(recorded)],
    )
    if not is_trusted:
        raise SourceError(
            f"A builder named the source of {corpus!r}, and this would read it with your rights: "
            f"{', '.join(map(repr, recorded))}.",
            "Sync it as a builder or, if you trust that source, give it after the corpus's name.",
        )


def _require_owner(connection: Connection) -> None:
    [(owner, is_owner)] = connection.execute(
        "SELECT nspowner::regrole::text, pg_has_role(nspowner, 'USAGE') FROM pg_namespace"
        " WHERE nspname = 'mpvsm_store'"
    )
    if not is_owner:
        raise DatabaseError("Only their owner can grant mpvsm's tables.", f"Connect as {owner}.")


def can_log_in(connection: Connection, role: str) -> bool | None:
    """None if there is no such role."""
    query = "SELECT (SELECT rolcanlogin FROM pg_roles WHERE rolname = %s)"
    [(answer,)] = connection.execute(query, [role])
    return None if answer is None else bool(answer)


def is_member(connection: Connection, member: str, role: str) -> bool:
    [(answer,)] = connection.execute(
        "SELECT EXISTS (SELECT FROM pg_auth_members"
        " WHERE member = to_regrole(%s) AND roleid = to_regrole(%s))",
        [member, role],
    )
    return bool(answer)


def open_login(connection: Connection, password: str | None, text: bool | None) -> None:
    """Make the login a reader. With None, its password or its right to text stays as it is."""
    roles = roles_of(connection)
    login, statements = roles.login, []
    if can_log_in(connection, login) is None:
        statements = [
            _about("CREATE ROLE {}", login),
            _about("ALTER ROLE {} SET default_transaction_read_only = on", login),
            _about("ALTER ROLE {} SET jit = off", login),
        ]
    if password:
        # Hashed here, so that neither the server's log nor an administrator sees it.
        hashed = connection.pgconn.encrypt_password(
            password.encode(), login.encode(), b"scram-sha-256"
        )
        alter = sql.SQL("ALTER ROLE {} LOGIN PASSWORD {}")
        statements.append(alter.format(sql.Identifier(login), hashed.decode()))
    if not is_member(connection, login, roles.reader):
        statements.append(_about("GRANT {} TO {}", roles.reader, login))
    if text is not None and text != is_member(connection, login, roles.text_reader):
        change = "GRANT {} TO {}" if text else "REVOKE {} FROM {}"
        statements.append(_about(change, roles.text_reader, login))
    create_roles(connection, *statements, builder=False)


def close_login(connection: Connection) -> None:
    """Leave the role, for whatever else was granted to it, with no way in and no text."""
    roles = roles_of(connection)
    statements = []
    if can_log_in(connection, roles.login):
        statements.append(_about("ALTER ROLE {} NOLOGIN PASSWORD NULL", roles.login))
    for role in (roles.reader, roles.text_reader):
        if is_member(connection, roles.login, role):
            statements.append(_about("REVOKE {} FROM {}", role, roles.login))
    with connection.transaction():
        _administer(connection, statements)


def end_sessions(connection: Connection, role: str) -> bool:
    """Return False if it has some that this user may not end."""
    try:
        connection.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = %s",
            [role],
        )
    except psycopg.errors.InsufficientPrivilege:
        return False
    return True


def public_writes(connection: Connection) -> list[str]:
    """Statements that take away what every user may write here, and so a reader too."""
    found = connection.execute(
        """
        SELECT format('REVOKE %%s ON DATABASE %%I FROM PUBLIC', privilege, current_database())
        FROM unnest('{TEMPORARY, CREATE}'::text[]) AS privilege
        WHERE has_database_privilege('public', current_database(), privilege)
        UNION ALL
        SELECT format('REVOKE CREATE ON SCHEMA %%I FROM PUBLIC', nspname) FROM pg_namespace
        WHERE has_schema_privilege('public', oid, 'CREATE') AND nspname !~ '^pg_'
        UNION ALL
        SELECT format('REVOKE EXECUTE ON FUNCTION %%s FROM PUBLIC', name)
        FROM unnest(%s::text[]) AS name WHERE has_function_privilege('public', name, 'EXECUTE')
        """,
        [list(_LARGE_OBJECT_MAKERS)],
    )
    return [statement for (statement,) in found]


def _about(statement: str, *roles: str) -> sql.Composed:
    return sql.SQL(statement).format(*map(sql.Identifier, roles))


def _administer(connection: Connection, statements: list[sql.Composed]) -> None:
    try:
        for statement in statements:
            connection.execute(statement)
    except psycopg.errors.InsufficientPrivilege:
        script = "\n".join(f"{statement.as_string()};" for statement in statements)
        raise NeedsAdministratorError(script) from None
