"""Calling a public SQL function, for one input or for many in one statement."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast, overload

from ..errors import UnknownWordError
from .arguments import checked, checked_columns, is_many, sql_type
from .records import Lookup
from .results import Batch, Rows
from .session import Session

Signature = ParamSpec("Signature")
Result = TypeVar("Result", covariant=True)


class OneOrMany(Protocol[Signature, Result]):
    """A method that gives a Batch when any of its arguments is a sequence."""

    @overload
    def __call__(self, *args: Signature.args, **kwargs: Signature.kwargs) -> Result: ...
    @overload
    def __call__(self, *args: Any, **kwargs: Any) -> Batch[Result]: ...


def one_or_many(
    method: Callable[Concatenate[Any, Signature], Result],
) -> OneOrMany[Signature, Result]:
    """Tell type checkers what `Function.call` does for every method."""
    return cast("OneOrMany[Signature, Result]", method)


class Function(ABC):
    """The function mpvsm.`name`, whose `arguments` come before `model`.

    `words` are those arguments that the model must know for there to be an answer.
    """

    def __init__(
        self, name: str, arguments: Sequence[str], columns: Sequence[str], words: Sequence[str]
    ) -> None:
        self.name = name
        self.arguments = arguments
        self.columns = columns
        self.words = words
        values = ", ".join(f"%b::{sql_type(name)}" for name in arguments)
        arrays = ", ".join(f"%b::{sql_type(name)}[]" for name in arguments)
        names = ", ".join(arguments)
        self._call_on_values = f"mpvsm.{name}({values}, %b::text)"
        self._call_on_given = (
            f"mpvsm.{name}({', '.join(f'given.{name}' for name in arguments)}, given.model)"
        )
        self._given = (
            f"(SELECT *, %b::text AS model FROM unnest({arrays})"
            f" WITH ORDINALITY AS inputs ({names}, place)) AS given"
        )

    def call(self, session: Session, model: str, *values: Any) -> Any:
        """The answer for one input, or a Batch if any value is a sequence."""
        sent: list[Any] = []
        for name, value in zip(self.arguments, values, strict=True):
            if value is None:
                sent.append(None)
            elif type(value) in (str, int, bool) or not is_many(value):
                sent.append(checked(name, value))
            else:
                return self._call_on_many(session, model, values)
        answer = self._one(session, [*sent, model])
        if not answer and answer != 0:
            for name in self.words:
                require_known(session, model, sent[self.arguments.index(name)])
        return answer

    def _call_on_many(self, session: Session, model: str, values: Sequence[Any]) -> Batch[Any]:
        arguments = dict(zip(self.arguments, values, strict=True))
        many = {name: list(value) for name, value in arguments.items() if is_many(value)}
        answers = self._many(session, model, checked_columns(arguments, many))
        return Batch(answers, many, self.columns)

    @abstractmethod
    def _one(self, session: Session, values: list[Any]) -> Any: ...

    @abstractmethod
    def _many(self, session: Session, model: str, arrays: list[list[Any]]) -> list[Any]: ...


class ValueFunction(Function):
    """A function that returns one value. `bulk` names a faster form of it that takes arrays."""

    def __init__(
        self, name: str, arguments: Sequence[str], *, words: Sequence[str] = (), bulk: str = ""
    ) -> None:
        super().__init__(name, arguments, [name], words)
        self._bulk = bulk
        self._statement = f"SELECT {self._call_on_values}"

    def _one(self, session: Session, values: list[Any]) -> Any:
        return session.call(self._statement, values)[0][0]

    def _many(self, session: Session, model: str, arrays: list[list[Any]]) -> list[Any]:
        if self._bulk:
            source = (
                f"mpvsm.{self._bulk}({'%b::text[], ' * len(arrays)}%b::text) AS f (place, value)"
            )
            statement, values = f"SELECT value FROM {source} ORDER BY place", [*arrays, model]
        else:
            statement = f"SELECT {self._call_on_given} FROM {self._given} ORDER BY place"
            values = [model, *arrays]
        return [value for (value,) in session.fetch(statement, values)]


class TableFunction(Function):
    """A function that returns rows, whose columns are the fields of the named tuple `row`."""

    def __init__(
        self, name: str, arguments: Sequence[str], row: Any, *, words: Sequence[str] = ("word",)
    ) -> None:
        super().__init__(name, arguments, row._fields, words)
        self._make_row = partial(tuple.__new__, row)  # its _make, without a Python call
        self._selected = ", ".join(f'f."{column}"' for column in self.columns)
        self._statement = f"SELECT {self._selected} FROM {self._call_on_values} AS f"

    def _one(self, session: Session, values: list[Any]) -> Any:
        return Rows(session.call(self._statement, values, self._make_row), self.columns)

    def _many(self, session: Session, model: str, arrays: list[list[Any]]) -> list[Any]:
        # A known word can have no rows too. This asks without lookup's search for spellings.
        unknown = " OR ".join(
            f"mpvsm.semantic_similarity(given.{word}, given.{word}, given.model) IS NULL"
            for word in self.words
        )
        statement = f"""
            SELECT place, f.ordinality, {self._selected}
            FROM {self._given} LEFT JOIN {self._call_on_given} WITH ORDINALITY AS f ON true
            WHERE CASE WHEN f.ordinality IS NULL THEN NOT ({unknown or "false"}) ELSE true END
            ORDER BY place, f.ordinality
        """
        answers: list[Any] = [None] * len(arrays[0])
        for place, ordinality, *cells in session.fetch(statement, [model, *arrays]):
            if answers[place - 1] is None:
                answers[place - 1] = Rows((), self.columns)
            if ordinality:
                answers[place - 1].append(self._make_row(cells))
        return answers


class RowFunction(TableFunction):
    """A function that always returns exactly one row."""

    def _one(self, session: Session, values: list[Any]) -> Any:
        return super()._one(session, values)[0]

    def _many(self, session: Session, model: str, arrays: list[list[Any]]) -> list[Any]:
        return [row for [row] in super()._many(session, model, arrays)]


LOOKUP = RowFunction("lookup", ["word"], Lookup, words=())


def require_known(session: Session, model: str, word: str | None) -> None:
    found: Lookup = LOOKUP.call(session, model, word)
    if not found.known:
        raise UnknownWordError(
            f"Model {model!r} doesn't know {word!r:.80}: {found.reason}.",
            f"Did you mean: {', '.join(found.suggestions)}?"
            if found.suggestions
            else "The view mpvsm.words lists the words that it knows.",
        )
