"""Each corpus's own view of its tags, beside the date and the kept columns.

Analysts build on these views and grant them, so a change of columns keeps the grants, and a view
that something depends on is renamed and never dropped.
"""

import logging
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

import psycopg
from psycopg import errors
from psycopg.types.json import Jsonb

Connection = psycopg.Connection[Any]
Columns = dict[str, dict[str, str]]
"""By name, what each shows, as sql/89_corpus_views.sql takes it."""

_MAX_NAME_BYTES = 63
_OWN_COLUMNS = (
    *("model", "corpus", "document", "word", "sense_id", "label", "probability"),
    *("start_char", "end_char", "date", "month"),
)

logger = logging.getLogger("mpvsm")


def refresh_corpus_view(connection: Connection, corpus: str) -> None:
    """Make, change or remove the view to suit the corpus's current version, if it has one."""
    try:
        with connection.transaction():
            _refresh(connection, corpus)
    except errors.InsufficientPrivilege as error:
        logger.warning(
            "The view of the kept columns of %r is not up to date: %s. Sync it as that owner.",
            corpus,
            error.diag.message_primary,
        )


def _refresh(connection: Connection, corpus: str) -> None:
    ours, theirs = _columns(connection, corpus)
    connection.execute("SELECT mpvsm_store.drop_corpus_views(%s, %s)", [corpus, not ours])
    if not ours:
        return
    is_taken = partial(_is_taken, connection)
    [name] = connection.execute(
        "SELECT view_name FROM mpvsm_store.corpus_views WHERE corpus = %s AND is_current", [corpus]
    ).fetchone() or [_free_name(corpus, "_tags", is_taken)]
    aside = _free_name(name, "_old", is_taken)
    columns = [{"name": column, **shown} for column, shown in (ours | theirs).items()]
    [(moved,)] = connection.execute(
        "SELECT mpvsm_store.make_corpus_view(%s, %s, %s, %s, %s)",
        [corpus, name, Jsonb(columns), list(ours), aside],
    )
    if moved:
        logger.warning(
            "The columns of %r have changed. Whatever was built on mpvsm.%s now reads mpvsm.%s, "
            "which has the earlier ones: those that are no longer kept are NULL.",
            corpus,
            name,
            aside,
        )


def _columns(connection: Connection, corpus: str) -> tuple[Columns, Columns]:
    """The view's columns: ours, and the user's. Both are empty if it needs no view."""
    kept, date = connection.execute(
        "SELECT kept_columns, source -> 'options' ->> 'date' FROM mpvsm_store.corpus_versions"
        " WHERE name = %s AND is_current",
        [corpus],
    ).fetchone() or ([], None)
    if not kept and not date:
        return {}, {}
    theirs: Columns = {}
    for name, kind in kept:
        theirs[_free_name(name, "", theirs.__contains__)] = {"kept": name, "kind": kind}
    if date and date.lower() not in {"date", *map(str.lower, theirs)}:
        theirs = {_free_name(date, "", theirs.__contains__): {"ours": "date"}} | theirs
    # The user's columns keep their names, and ours give way.
    ours = {
        _free_name(f"tag_{name}" if name in theirs else name, "", theirs.__contains__): {
            "ours": name
        }
        for name in _OWN_COLUMNS
    }
    return ours, theirs


def _is_taken(connection: Connection, name: str) -> bool:
    [(taken,)] = connection.execute(
        "SELECT to_regclass('mpvsm.' || quote_ident(%(name)s)) IS NOT NULL"
        " OR EXISTS (SELECT FROM mpvsm_store.corpus_views WHERE view_name = %(name)s)",
        {"name": name},
    )
    return bool(taken)


def _free_name(stem: str, suffix: str, is_taken: Callable[[str], bool]) -> str:
    """Cut to what PostgreSQL keeps of a name, and numbered if need be."""
    endings = (f"{suffix}_{n}" if n > 1 else suffix for n in count(1))
    names = (
        (stem or "column").encode()[: _MAX_NAME_BYTES - len(ending)].decode(errors="ignore")
        + ending
        for ending in endings
    )
    return next(name for name in names if not is_taken(name))
