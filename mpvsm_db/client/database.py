"""Connecting, and the corpora and models that a database holds."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import psycopg

from ..db import unfinished, versions
from ..db.connection import open_connection, resolve_url
from ..db.partitions import CORPUS
from ..db.sweeping import abandon_stopped_builds
from ..errors import BuildError, DatabaseError, QueryError
from ..options import TrainingOptions
from ..progress import Progress, ignore_progress
from .arguments import checked, storable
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
    from ..training.corpus import LoadReport

Source: TypeAlias = str | os.PathLike[str] | Iterable[Any]
"""A path, "table:NAME" or "wiki:NAME"; or alone, a DataFrame, or many str, dicts or Paths."""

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


class Database(Syncing, WikiGraph):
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
        [(found,)] = self._session.fetch(_MODEL_NAME, [checked("name", name)], reuse=False)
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

    def build(
        self,
        *sources: Source,
        name: str,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
        gives_way: bool = False,
        **options: Any,
    ) -> Model:
        """Load sources as the corpus `name` and train the model `name`, replacing any earlier.

        `options` are those of `load`, and the fields of TrainingOptions. A model that `gives_way`
        is the default only until another is built. `scheduler` is the address of a Dask cluster.
        """
        from .inputs import LOAD_OPTIONS, load_options, planned
        from .reloading import with_earlier_columns

        loading = load_options({key: options.pop(key) for key in LOAD_OPTIONS if key in options})
        training = _training_options(options)
        loading = with_earlier_columns(self._session, _name(name), sources, loading)
        progress = progress or ignore_progress
        rehearse = partial(self._rehearse_load, name, workers, scheduler)
        with planned(sources, loading, self._session.url, progress, rehearse) as parts:
            from ..training import builds

            loaded = builds.build(
                self._session.url,
                parts,
                _name(name),
                training,
                min_words=loading.min_words,
                workers=workers,
                scheduler=scheduler,
                progress=progress,
                gives_way=gives_way,
            )
        return Model(self._session, name, loaded)

    def load(
        self,
        *sources: Source,
        corpus: str,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
        **options: Any,
    ) -> "LoadReport":
        """The first half of `build`: load sources as a corpus.

        `options` are the fields of LoadOptions, such as `text`, `id`, `date` and `keep`.
        """
        from .inputs import load_options, planned
        from .reloading import with_earlier_columns

        loading = with_earlier_columns(self._session, _name(corpus), sources, load_options(options))
        progress = progress or ignore_progress
        rehearse = partial(self._rehearse_load, corpus, workers, scheduler)
        with planned(sources, loading, self._session.url, progress, rehearse) as parts:
            from ..training import builds

            return builds.load(
                self._session.url,
                parts,
                _name(corpus),
                min_words=loading.min_words,
                workers=workers,
                scheduler=scheduler,
                progress=progress,
            )

    def train(
        self,
        *,
        corpus: str,
        name: str,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
        **options: Any,
    ) -> Model:
        """The second half of `build`: train a model from a loaded corpus."""
        from ..training import builds

        builds.train(
            self._session.url,
            _name(corpus),
            {_name(name): _training_options(options)},
            workers=workers,
            scheduler=scheduler,
            progress=progress or ignore_progress,
        )
        return Model(self._session, name)

    def train_each(
        self,
        corpus: str,
        models: Mapping[str, Mapping[str, Any]],
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> list[Model]:
        """Train several models for an experiment, given each one's name and options.

        The corpus is read once, they are published together, and none becomes the default.
        """
        from ..training import builds

        builds.train(
            self._session.url,
            _name(corpus),
            {_name(name): _training_options(options) for name, options in models.items()},
            workers=workers,
            scheduler=scheduler,
            progress=progress or ignore_progress,
            may_be_default=False,
        )
        return [Model(self._session, name) for name in models]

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

    def _rehearse_load(self, corpus: str, workers: int | None, scheduler: str | None) -> None:
        """Begin a load and abandon it, to meet a wrong option or a missing right early."""
        from ..training.site import open_site

        unfinished.check_name(_name(corpus))
        with (
            open_site(self._session.url, workers, scheduler) as site,
            site.connection.transaction(force_rollback=True),
        ):
            unfinished.begin(site.connection, site.lease, CORPUS, corpus, "rehearsal")

    def _call(self, function: Function, *values: Any) -> Any:
        no_model: Any = None
        return function.call(self._session, no_model, *values)

    def _change(self, change: Callable[[Connection, str], None], name: str) -> None:
        # Not on a lent connection: changes commit.
        with explained_connection(self._session.url) as connection:
            change(connection, storable(_name(name)))

    def _listing(self, view: str, row: Any) -> Rows[Any]:
        statement = f"SELECT {', '.join(row._fields)} FROM mpvsm.{view} ORDER BY 1"
        return Rows(map(row._make, self._session.fetch(statement, ())), row._fields)


def _name(name: object) -> str:
    if not isinstance(name, str):
        raise QueryError(f"A name can't be {name!r:.80}.", "Give a str.")
    return name


def _training_options(options: Mapping[str, Any]) -> TrainingOptions:
    known = [field.name for field in fields(TrainingOptions)]
    if unknown := [name for name in options if name not in known]:
        raise BuildError(
            f"There is no option named {unknown[0]!r}.", f"The options are: {', '.join(known)}."
        )
    training = TrainingOptions(**options)
    # Now, and not after a corpus has been fetched and loaded.
    if training.parser is not None:
        from ..training.parsing import load_parser

        load_parser(training.parser)
    if training.prior is not None:
        from ..training.priors import open_prior

        open_prior(training.prior)
    return training
