"""Turning what the server and the driver raise into our errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg

from ..db.connection import open_connection
from ..errors import DatabaseError, MpvsmError, QueryError, UnknownModelError


def explain(error: psycopg.Error, connection_lost: bool) -> MpvsmError:
    """The error that a user should see for `error`."""
    cause = error.diag.message_primary or str(error).partition("\n")[0]
    hint = error.diag.message_hint or ""
    if connection_lost:
        return DatabaseError(
            f"The connection to PostgreSQL was lost: {cause}",
            "Check that the server is running, and try again.",
        )
    match error:
        case psycopg.errors.UndefinedObject() if "model_id(" in (error.diag.context or ""):
            return UnknownModelError(cause, hint)
        case psycopg.errors.InsufficientPrivilege():
            return DatabaseError(
                cause,
                "Ask the owner for the right, or connect as another user. Text takes the text "
                "reader's role, edits the curator's, and building or tagging the builder's.",
            )
        case psycopg.errors.ReadOnlySqlTransaction():
            return DatabaseError(
                f"This connection is read-only: {cause}",
                "Make changes on the primary server, as a user who may write.",
            )
        case psycopg.errors.QueryCanceled():
            return DatabaseError(
                cause, "If it ran past statement_timeout, ask for less at a time or raise that."
            )
        case psycopg.OperationalError():
            return DatabaseError(cause, hint or "Try again, or see the server's log.")
    if place := error.diag.statement_position:
        cause += f" (at character {place})"
    details = "\n".join(filter(None, [cause, error.diag.message_detail]))
    return QueryError(details, hint or "Check the query and its arguments.")


@contextmanager
def explained_connection(url: str) -> Iterator[psycopg.Connection[Any]]:
    """A connection for one job, whose failures become our errors."""
    with open_connection(url) as connection:
        try:
            yield connection
        except psycopg.Error as error:
            raise explain(error, connection.closed) from None
