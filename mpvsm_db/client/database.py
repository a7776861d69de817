"""Connecting, and the corpora and models that a database holds."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Self

import psycopg

from ..db import versions
from ..db.connection import open_connection, resolve_url
from ..db.sweeping import abandon_stopped_builds
from ..errors import DatabaseError
from .arguments import checked, checked_name, storable
from .building import Building
from .failures import explained_connection
from .functions import Function
from .model import Model
from .records import CorpusSummary, ModelSummary
from .results import Rows
from .session import Connection, Parameters, Session
from .tagging import Syncing, refresh_tags
from .wiki import WikiGraph

if TYPE_CHECKING:
    import sqlalchemy

    from ..evaluation import Evaluation, Judgements

# In FROM, model_id runs, and so can raise, even when there are no models.
_MODEL_NAME = """
    SELECT (SELECT name FROM mpvsm_store.model_names WHERE model_id = id)
    FROM mpvsm_store.model_id(%b::text) AS id
"""


def connect(target: "str | Connection | sqlalchemy.Engine | None" = None) -> "Database":
    """Connect by a URL, or borrow a psycopg connection or one from a SQLAlchemy engine.

    With none of these, use MPVSM_DATABASE_URL, else the local server, started if need be.
    """
    if target is None or isinstance(target, str):
        return Database(Session(open_connection(resolve_url(target), keep_timeouts=True)))
    if isinstance(target, psycopg.Connection):
        return Database(Session(target, give_back=lambda: None))
    return Database(_borrow(target))


def _borrow(engine: "sqlalchemy.Engine") -> Session:
    import sqlalchemy

    if not isinstance(engine, sqlalchemy.Engine) or engine.driver != "psycopg":
        raise DatabaseError(
            f"Can't connect through this {type(engine).__name__}.",
            "Give a URL, a psycopg 3 connection, or an engine for postgresql+psycopg://.",
        )
    try:
        pooled = engine.connect()
    except sqlalchemy.exc.SQLAlchemyError as error:
        reason = str(error).partition("\n")[0]
        raise DatabaseError(f"The engine can't connect: {reason}", "Check its URL.") from None
    connection: Any = pooled.connection.driver_connection
    return Session(connection, give_back=pooled.close)


class Database(Building, Syncing, WikiGraph):
    """What `connect` returns. Threads may share it, and take turns."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection, unless it was lent."""
        self._session.close()

    def model(self, name: str | None = None) -> Model:
        """The model `name`, else the one in the setting mpvsm.model, else the default."""
        [(found,)] = self._session.fetch(_MODEL_NAME, [checked("name", name)])
        return Model(self._session, found)

    def models(self) -> Rows[ModelSummary]:
        """Each model's published version."""
        return self._listing("models", ModelSummary)

    def corpora(self) -> Rows[CorpusSummary]:
        """Each corpus and its size."""
        return self._listing("corpora", CorpusSummary)

    def sql(
        self, query: str, params: Parameters | None = None, *, model: str | None = None
    ) -> Rows[Any]:
        """Run SQL with psycopg's placeholders, and return its last statement's rows.

        With a `model`, it runs as one transaction, in which functions that name none use that.
        """
        return self._session.run(query, params, None if model is None else self.model(model).name)

    def evaluate(
        self, *judgements: "Judgements", models: Iterable[str | Model] = (), **options: Any
    ) -> "Evaluation":
        """Score `models`, or the default one, on files and folders of human judgements.

        Later models are compared with the first. `options` are those of `evaluation.evaluate`.
        """
        from ..evaluation import evaluate

        chosen = [models] if isinstance(models, str | Model) else list(models)
        found = [each if isinstance(each, Model) else self.model(each) for each in chosen]
        return evaluate(found or [self.model()], *judgements, **options)

    def set_default_model(self, name: str) -> None:
        """Make a model the one that answers when none is named."""
        self._change(versions.set_default_model, name)

    def roll_back_model(self, name: str) -> None:
        """Swap a model's published version with the one before it."""
        self._change(versions.roll_back_model, name)
        refresh_tags(self._session, name)

    def drop_model(self, name: str) -> None:
        """Remove every version of a model. Its corpus stays."""
        self._change(versions.drop_model, name)

    def drop_corpus(self, name: str) -> None:
        """Remove a corpus that no model uses."""
        self._change(versions.drop_corpus, name)

    def clean(self) -> list[str]:
        """Discard the work of stopped builds, and unused versions. Return the builds' names."""
        with explained_connection(self._session.url) as connection:
            return abandon_stopped_builds(connection)

    def _call(self, function: Function, *values: Any) -> Any:
        no_model: Any = None
        return function.call(self._session, no_model, *values)

    def _change(self, change: Callable[[Connection, str], None], name: str) -> None:
        # Not on a lent connection: changes commit.
        with explained_connection(self._session.url) as connection:
            change(connection, storable(checked_name(name)))

    def _listing(self, view: str, row: Any) -> Rows[Any]:
        statement = f"SELECT {', '.join(row._fields)} FROM mpvsm.{view} ORDER BY 1"
        return Rows(map(row._make, self._session.fetch(statement, ())), row._fields)
