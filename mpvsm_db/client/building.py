"""Loading corpora and training models. Whatever does the work is imported only when it is used."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import fields
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

from ..db import unfinished
from ..db.partitions import CORPUS
from ..errors import BuildError
from ..options import TrainingOptions
from ..progress import Progress, ignore_progress
from .arguments import checked_name
from .model import Model
from .session import Session

if TYPE_CHECKING:
    from ..training.corpus import LoadReport

Source: TypeAlias = str | os.PathLike[str] | Iterable[Any]
"""A path, "table:NAME" or "wiki:NAME"; or alone, a DataFrame, or many str, dicts or Paths."""


class Building:
    """Methods of Database."""

    _session: Session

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
        loading = with_earlier_columns(self._session, checked_name(name), sources, loading)
        progress = progress or ignore_progress
        rehearse = partial(self._rehearse_load, name, workers, scheduler)
        with planned(sources, loading, self._session.url, progress, rehearse) as parts:
            from ..training import builds

            loaded = builds.build(
                self._session.url,
                parts,
                checked_name(name),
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

        loading = with_earlier_columns(
            self._session, checked_name(corpus), sources, load_options(options)
        )
        progress = progress or ignore_progress
        rehearse = partial(self._rehearse_load, corpus, workers, scheduler)
        with planned(sources, loading, self._session.url, progress, rehearse) as parts:
            from ..training.corpus import load

            return load(
                self._session.url,
                parts,
                checked_name(corpus),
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
            checked_name(corpus),
            {checked_name(name): _training_options(options)},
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
            checked_name(corpus),
            {checked_name(name): _training_options(options) for name, options in models.items()},
            workers=workers,
            scheduler=scheduler,
            progress=progress or ignore_progress,
            may_be_default=False,
        )
        return [Model(self._session, name) for name in models]

    def _rehearse_load(self, corpus: str, workers: int | None, scheduler: str | None) -> None:
        """Begin a load and abandon it, to meet a wrong option or a missing right early."""
        from ..training.site import open_site

        unfinished.check_name(checked_name(corpus))
        with (
            open_site(self._session.url, workers, scheduler) as site,
            site.connection.transaction(force_rollback=True),
        ):
            unfinished.begin(site.connection, site.lease, CORPUS, corpus, "rehearsal")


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
