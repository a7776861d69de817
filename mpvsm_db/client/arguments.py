"""Checking the arguments of a SQL function, and putting them in a form that the server takes."""

import operator
import re
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from ..errors import QueryError

_SQL_TYPES = {
    "config": "regconfig",
    "n": "integer",
    "max_depth": "integer",
    "sense": "bigint",
    "into_sense": "bigint",
    "edit": "bigint",
    "guess": "boolean",
    "since": "date",
    "until": "date",
}
_WANTED = {"text": "a str", "regconfig": "a name", "boolean": "True or False", "date": "a date"}
_LARGEST_INTEGER = 2**31 - 1
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def sql_type(name: str) -> str:
    """The type of the argument `name`, which is the same in every function."""
    return _SQL_TYPES.get(name, "text")


def is_many(value: object) -> bool:
    """Whether a value stands for many inputs."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def is_missing(value: object) -> bool:
    """Whether a value is None, or one of the NaN and NA that pandas has in its place."""
    return value is None or (isinstance(value, float) and value != value) or repr(value) == "<NA>"


def storable(text: str) -> str:
    """Replace the NUL and lone surrogates that PostgreSQL refuses by U+FFFD, which ends a word."""
    return text if text.isprintable() else _UNSTORABLE.sub("\ufffd", text)


def checked(name: str, value: Any) -> Any:
    """One value of the argument `name`."""
    kind = sql_type(name)
    if kind in ("text", "regconfig") and isinstance(value, str):
        return storable(value)
    if is_missing(value):
        return None
    if kind == "boolean" and value in (True, False):
        return bool(value)
    if kind in ("integer", "bigint") and hasattr(value, "__index__"):
        # The server names the limit on a count, if the count is one that it can be sent.
        number = operator.index(value)
        return min(number, _LARGEST_INTEGER) if kind == "integer" else number
    if kind == "date" and isinstance(value, date):
        return date(value.year, value.month, value.day)
    wanted = _WANTED.get(kind, "a whole number")
    raise QueryError(f"{name} can't be {value!r:.80}.", f"Give {wanted}.")


def checked_name(name: object) -> str:
    """The name of a model or a corpus to make or change."""
    if not isinstance(name, str):
        raise QueryError(f"A name can't be {name!r:.80}.", "Give a str.")
    return name


def checked_columns(arguments: Mapping[str, Any], many: Mapping[str, list[Any]]) -> list[list[Any]]:
    """A list for each argument, all of one length. One that isn't in `many` is repeated."""
    lengths = {len(values) for values in many.values()}
    if len(lengths) > 1:
        sizes = ", ".join(f"{name} has {len(values):,}" for name, values in many.items())
        raise QueryError(
            f"The sequences differ in length: {sizes}.",
            "They are paired in order. Give sequences of one length, or a single value for all.",
        )
    [length] = lengths
    return [
        _checked_all(name, many[name]) if name in many else [checked(name, value)] * length
        for name, value in arguments.items()
    ]


def _checked_all(name: str, values: list[Any]) -> list[Any]:
    ordinary_text = (
        sql_type(name) == "text"
        and set(map(type, values)) == {str}
        and "".join(values).isprintable()
    )
    return values if ordinary_text else [checked(name, value) for value in values]
