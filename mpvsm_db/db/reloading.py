"""Loading sql/ over an earlier release's functions, and retiring those that it has no more."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psycopg
from psycopg import sql

from mpvsm_db.db.schema_version import VERSION_TABLE

_DEFINITION = re.compile(r"CREATE OR REPLACE (?:FUNCTION|AGGREGATE|PROCEDURE)\s+([\w.]+)")
_FUNCTIONS = """
    SELECT format('%s.%s', nspname, proname),
           format('%I.%I(%s)', nspname, proname, oidvectortypes(proargtypes)), p.oid, p.ctid::text
    FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
    WHERE nspname IN ('mpvsm', 'mpvsm_store')
"""


class _Function(NamedTuple):
    name: str
    signature: str
    oid: int
    row: str
    """Where its row lies in the catalog, which changes when it is replaced."""


class Reload:
    """One reload, begun before any revision runs, in the upgrade's transaction.

    People keep functions of their own in our schemas, so each reload lists what it has loaded, in
    the comment on the version table's column, and the next retires only what is on that list.
    """

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection
        self._earlier = self._functions()
        self._loaded: set[_Function] = set()

    def load(self, path: Path) -> None:
        text = path.read_text(encoding="utf-8")
        before, names = self._functions(), set(_DEFINITION.findall(text))
        self._connection.execute(text)
        self._loaded |= {each for each in self._functions() - before if each.name in names}

    def finish(self) -> None:
        """Drop what is no longer shipped. What someone's view needs waits for a later reload."""
        names = {each.name for each in self._loaded}
        shipped = {each.signature for each in self._loaded}
        [(listed,)] = self._connection.execute(
            "SELECT col_description(%s::regclass, 1)", [VERSION_TABLE]
        )
        if listed is not None:
            ours = set(listed.splitlines())
        else:
            # From before there was a list, when no public name had yet been given up.
            ours = {
                each.signature
                for each in self._earlier
                if each.name in names or each.name.startswith("mpvsm_store.")
            }
        kept = self._drop([each for each in self._functions() if each.signature in ours - shipped])
        for function in kept:
            if function.name in names:
                # Beside a successor with one more default, it would make every call ambiguous.
                self._connection.execute(
                    sql.SQL("ALTER ROUTINE {} RENAME TO {}").format(
                        sql.SQL(function.signature),
                        sql.Identifier(f"{function.name.partition('.')[2]}_retired_{function.oid}"),
                    )
                )
        oids = {each.oid for each in kept}
        waiting = {each.signature for each in self._functions() if each.oid in oids}
        self._connection.execute(
            sql.SQL("COMMENT ON COLUMN {}.version_num IS {}").format(
                sql.SQL(VERSION_TABLE), "\n".join(sorted(shipped | waiting))
            )
        )

    def _drop(self, functions: list[_Function]) -> list[_Function]:
        """Return those that something depends on. They may depend on each other."""
        kept = list(functions)
        for function in functions:
            with (
                suppress(psycopg.errors.DependentObjectsStillExist),
                self._connection.transaction(),
            ):
                self._connection.execute(f"DROP ROUTINE {function.signature}")
                kept.remove(function)
        return kept if kept == functions else self._drop(kept)

    def _functions(self) -> set[_Function]:
        return set(map(_Function._make, self._connection.execute(_FUNCTIONS)))
