"""The jobs that train models. Each publishes all of its work or none, as `corpus.load` does.

One that is stopped from outside keeps its work unpublished, and resumes when it is run again.
"""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping

from mpvsm_db.loaders import Part

from ..db import versions
from ..db.partitions import CORPUS, MODEL
from ..db.unfinished import Begun
from ..options import TrainingOptions
from ..progress import Progress, ignore_progress, portion
from .corpus import LoadReport, fill_corpus
from .model import fill_model
from .reading import read_corpus
from .recipes import corpus_recipe, digest, model_recipe
from .site import Site, open_site
from .succession import with_edited_terms
from .tagging import refresh_tags
from .vocabulary import TextOptions, few

_LOADING_SHARE = 0.25
# In trainings.
_READING_COST = 0.08
_TRAINED = "trained"


def train(
    url: str,
    corpus: str,
    models: Mapping[str, TrainingOptions],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = ignore_progress,
    may_be_default: bool = True,
) -> None:
    """Train models, by name, from a loaded corpus, reading it once where their options allow."""
    with open_site(url, workers, scheduler) as site:
        progress = site.announcing(progress)
        site.take_turns(MODEL, models, progress)
        corpus_id = versions.hold_corpus(site.connection, site.lease, corpus)
        trained = _train(site, corpus_id, None, models, progress)
        with site.publishing():
            for model in trained:
                versions.publish_model(site.connection, model.id, may_be_default=may_be_default)


def build(
    url: str,
    parts: Iterable[Part],
    name: str,
    options: TrainingOptions,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = ignore_progress,
    gives_way: bool = False,
    min_words: int = 0,
) -> LoadReport:
    """Load and train under one name. A model that `gives_way` is the default until the next."""
    with open_site(url, workers, scheduler) as site:
        connection, progress = site.connection, site.announcing(progress)
        for kind in (CORPUS, MODEL):
            site.take_turns(kind, [name], progress)
        corpus = site.begin(CORPUS, name, corpus_recipe(connection, parts, min_words))
        report = fill_corpus(site, corpus, parts, min_words, portion(progress, 0, _LOADING_SHARE))
        content = digest(sorted(site.journal(corpus).results(connection).items()))
        progress = portion(progress, _LOADING_SHARE, 1)
        [model] = _train(site, corpus.id, content, {name: options}, progress)
        with site.publishing():
            versions.publish_corpus(connection, corpus.id)
            versions.publish_model(connection, model.id, gives_way=gives_way)
    return report


def _train(
    site: Site,
    corpus_id: int,
    content: str | None,
    models: Mapping[str, TrainingOptions],
    progress: Progress,
) -> list[Begun]:
    readings = defaultdict(list)
    begun = []
    for name, asked in models.items():
        options = with_edited_terms(site, name, asked)
        recipe = model_recipe(site.connection, name, corpus_id, content, options)
        begun.append(site.begin(MODEL, name, recipe, corpus_id=corpus_id, method=options.method))
        if _TRAINED not in site.journal(begun[-1]).results(site.connection):
            reading_key = options.min_count, options.corpus_share, TextOptions.of(options)
            readings[reading_key].append((begun[-1], options))
    total = len(models) + _READING_COST * len(readings)
    done = float(len(models) - sum(map(len, readings.values())))

    def next_step(cost: float) -> Progress:
        nonlocal done
        start, done = done, done + cost
        return portion(progress, start / total, min(done / total, 1))

    for (min_count, share, text), readers in readings.items():
        with site.inner(readers[0][0]) as reading:
            step = next_step(_READING_COST)
            corpus = read_corpus(reading, corpus_id, min_count, share, step, text)
            for model, options in readers:
                with reading.inner(model) as training:
                    fill_model(training, corpus, model.id, options, next_step(1))
                site.journal(model).once(_TRAINED, lambda _: None)
    for model in begun:
        refresh_tags(site, model.id, portion(progress, 1, 1))
        _warn_of_lost_tags(site, model.id)
    return begun


def _warn_of_lost_tags(site: Site, model_id: int) -> None:
    lost = site.connection.execute(
        "SELECT r.word FROM mpvsm_store.tag_requests r"
        " JOIN mpvsm_store.model_versions v ON v.name = r.model"
        " WHERE model_id = %(id)s AND r.word <> '*' AND r.min_probability IS NOT NULL"
        " EXCEPT SELECT word FROM mpvsm_store.tagged_words WHERE model_id = %(id)s ORDER BY 1",
        {"id": model_id},
    ).fetchall()
    if lost:
        logging.getLogger("mpvsm").warning(
            "The new version doesn't know these tagged words, so they have no tags: %s",
            few([word for (word,) in lost]),
        )
