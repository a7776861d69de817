"""A request's database, model and arguments, and queries that a panel can show."""

import threading
from inspect import cleandoc
from typing import Any

from flask import abort, current_app, g, request
from psycopg import sql

from ..client import Database, Model, Rows, connect
from ..client.arguments import storable

LONGEST_TEXT = 2000


class Connections(threading.local):
    """One for each of the server's threads, so that a slow request holds up no other."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._database: Database | None = None

    def database(self) -> Database:
        self._database = self._database or connect(self._url)
        return self._database


def database() -> Database:
    connections: Connections = current_app.extensions["connections"]
    return connections.database()


def model() -> Model:
    """The model that the request names, else the default."""
    if "model" not in g:
        g.model = database().model(argument("model") or None)
    found: Model = g.model
    return found


def argument(name: str) -> str:
    """A field of the address or the form, which is empty if it is missing."""
    value = request.values.get(name, "").strip()
    if len(value) > LONGEST_TEXT:
        abort(
            400,
            f"That is {len(value):,} characters long. The limit is {LONGEST_TEXT:,}. "
            "Paste the sentences around the word, or give the whole text to SQL or Python.",
        )
    return storable(value)


def number(name: str) -> int | None:
    value = argument(name)
    if value and not (value.isascii() and value.isdigit() and len(value) < 19):
        abort(400, f"{name} must be a whole number.")
    return int(value) if value else None


class Panel:
    """Runs queries with their values written in, so that what it shows is just what ran."""

    def __init__(self) -> None:
        self._statements: list[str] = []

    @property
    def sql(self) -> str:
        return "\n\n".join(f"{statement};" for statement in self._statements)

    def rows(self, query: str, **values: Any) -> Rows[Any]:
        """Run a query with {named} values. {model} is the request's model."""
        if "{model}" in query:
            values["model"] = model().name
        statement = sql.SQL(cleandoc(query)).format(**values).as_string()
        found = database().sql(statement)
        self._statements.append(statement)
        return found

    def call(self, function: str, *values: Any, **named: Any) -> Rows[Any]:
        """The rows of a public function. Named arguments that are None are left out."""
        named = {name: value for name, value in named.items() if value is not None}
        in_order = {f"_{place}": value for place, value in enumerate(values)}
        arguments = [f"{{{name}}}" for name in in_order]
        arguments += [f"{name} => {{{name}}}" for name in [*named, "model"]]
        query = f"SELECT * FROM mpvsm.{function}({', '.join(arguments)})"
        return self.rows(query, **in_order, **named)


class UnknownWord(Exception):
    """Carries `lookup`'s answer to the page that explains it."""

    def __init__(self, field: str, found: Any, panel: Panel) -> None:
        self.field, self.found, self.panel = field, found, panel


def known_word(field: str = "q") -> Any:
    """`lookup`'s row for the word in a field."""
    panel = Panel()
    [found] = panel.call("lookup", argument(field))
    if not found.known:
        raise UnknownWord(field, found, panel)
    return found
