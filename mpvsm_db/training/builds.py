"""The three jobs that change what a database holds. Each publishes all of its work or none."""

from collections.abc import Iterable

from mpvsm_db.loaders import Part

from ..db import versions
from ..options import TrainingOptions
from ..progress import Progress, ignore_progress, portion
from .corpus import LoadReport, fill_corpus
from .model import fill_model
from .site import open_site

_LOADING_SHARE = 0.3


def load(
    url: str,
    parts: Iterable[Part],
    name: str,
    *,
    min_words: int = 0,
    workers: int | None = None,
    progress: Progress = ignore_progress,
) -> LoadReport:
    """Load parts as the corpus `name`. Models of its earlier version keep their own text."""
    with open_site(url, workers) as site:
        corpus_id = versions.begin_corpus(site.connection, name)
        report = fill_corpus(site, corpus_id, parts, min_words, progress)
        versions.publish_corpus(site.connection, corpus_id)
    return report


def train(
    url: str,
    corpus: str,
    name: str,
    options: TrainingOptions,
    *,
    workers: int | None = None,
    progress: Progress = ignore_progress,
) -> None:
    """Train the model `name` from a loaded corpus."""
    with open_site(url, workers) as site:
        corpus_id = versions.hold_corpus(site.connection, corpus)
        model_id = versions.begin_model(site.connection, name, corpus_id, options.method)
        fill_model(site, corpus_id, model_id, options, progress)
        versions.publish_model(site.connection, model_id, gives_way=False)


def build(
    url: str,
    parts: Iterable[Part],
    name: str,
    options: TrainingOptions,
    *,
    workers: int | None = None,
    progress: Progress = ignore_progress,
    gives_way: bool = False,
    min_words: int = 0,
) -> LoadReport:
    """Load and train under one name. A model that `gives_way` is the default until the next."""
    with open_site(url, workers) as site:
        connection = site.connection
        corpus_id = versions.begin_corpus(connection, name)
        report = fill_corpus(
            site, corpus_id, parts, min_words, portion(progress, 0, _LOADING_SHARE)
        )
        model_id = versions.begin_model(connection, name, corpus_id, options.method)
        fill_model(site, corpus_id, model_id, options, portion(progress, _LOADING_SHARE, 1))
        with versions.catalog_change(connection):
            versions.publish_corpus(connection, corpus_id)
            versions.publish_model(connection, model_id, gives_way=gives_way)
    return report
