"""Turning what the server and the driver raise into our errors."""

import psycopg

from ..errors import DatabaseError, MpvsmError, UnknownModelError


class QueryError(MpvsmError):
    """A query, or one of its arguments, is wrong."""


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
            return DatabaseError(cause, "Ask its owner for the right, or connect as another user.")
        case psycopg.OperationalError():
            return DatabaseError(cause, hint)
    return QueryError(" ".join(filter(None, [cause, error.diag.message_detail])), hint)
