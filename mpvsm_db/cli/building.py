"""mpvsm build, load and train."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from ..options import CLUSTERINGS, CONTEXT_WEIGHTS, METHODS, VARIANTS, TrainingOptions
from .editing import report_changes
from .invocation import command_line
from .load_options import load_options
from .output import counted, note
from .progress import showing_progress
from .target import Command, database
from .text_options import report_text, text_options
from .worker_options import worker_options

if TYPE_CHECKING:
    from ..client import Database
    from ..training.corpus import LoadReport

Callback = TypeVar("Callback", bound=Callable[..., None])

_DEFAULTS = TrainingOptions()

_sources = click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)


def _number(name: str, meaning: str) -> Callable[[Any], Any]:
    return click.option(name, type=click.IntRange(min=1), metavar="N", help=meaning)


def _fraction(name: str, meaning: str) -> Callable[[Any], Any]:
    return click.option(name, type=click.FloatRange(0, 1), metavar="X", help=meaning)


def _cluster_counts(_: click.Context, __: click.Parameter, value: str) -> str | list[int]:
    counts = value.replace(",", " ").split()
    return [int(k) for k in counts] if counts and all(map(str.isdecimal, counts)) else value.lower()


def _training_options(command: Callback) -> Callback:
    options = [
        click.option(
            "--method",
            type=click.Choice(METHODS),
            default=_DEFAULTS.method,
            help="How contexts become vectors.",
        ),
        click.option(
            "--prior",
            metavar="MODEL",
            help="dense: lean on a pretrained model, such as Xenova/all-MiniLM-L6-v2, or on a "
            "word2vec or GloVe file.",
        ),
        click.option(
            "--clusters",
            metavar="auto|K|K,K,...|all",
            default=_DEFAULTS.clusters,
            callback=_cluster_counts,
            help="Prototypes for each word: K, several clusterings combined, or every sampled "
            "occurrence. Default: auto, which follows the word's count.",
        ),
        click.option(
            "--clustering",
            type=click.Choice(CLUSTERINGS),
            default=_DEFAULTS.clustering,
            show_default=True,
            help="The algorithm. dp picks K for each word, and takes --clusters as a limit.",
        ),
        text_options,
        _number("--window", "Words on each side that are a context. Default: the method's."),
        _number("--features", "tfidf, chi2: features to keep over the whole corpus."),
        _number("--prototype-features", "tfidf, chi2: features to keep in each prototype."),
        click.option(
            "--variant",
            type=click.Choice(VARIANTS),
            help="sasa: the method itself, or one that its paper compares it with.",
        ),
        _fraction("--merge-threshold", "sasa: clusters of articles merge above this similarity."),
        _fraction("--context-share", "sasa: p, the weight of contexts against categories."),
        _fraction("--subcategory-credit", "sasa: what a category and its parent count for."),
        _number("--top-senses", "sasa: K, the likeliest senses that avg_sim_c compares."),
        click.option(
            "--parser",
            metavar="PIPELINE",
            help="sasa: take context words from this spaCy pipeline's dependencies.",
        ),
        click.option(
            "--corpus-share",
            type=click.FloatRange(0, 1, min_open=True),
            metavar="SHARE",
            default=_DEFAULTS.corpus_share,
            help="Train on this share of the documents.",
        ),
        _number("--min-count", "How often a word must occur. Default: follows the corpus's size."),
        click.option(
            "--context-weights",
            type=click.Choice(CONTEXT_WEIGHTS),
            default=_DEFAULTS.context_weights,
            show_default=True,
            help="What avg_sim_c weights prototypes by.",
        ),
        click.option(
            "--random-clusters",
            is_flag=True,
            help="Shuffle occurrences between clusters, as a control for an experiment.",
        ),
        click.option(
            "--fresh",
            is_flag=True,
            help="When retraining, find senses from scratch, except those of edited words.",
        ),
        click.option(
            "--seed",
            type=click.IntRange(min=0),
            metavar="N",
            default=_DEFAULTS.seed,
            show_default=True,
            help="The same input and seed give the same model.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command(cls=Command)
@_sources
@click.option("--name", metavar="NAME", required=True, help="The corpus's and the model's name.")
@load_options
@_training_options
@worker_options
def build(sources: tuple[str, ...], name: str, **options: Any) -> None:
    """Load a corpus and train a model of it.

    A SOURCE is a CSV, TSV, JSON Lines, Parquet or xlsx file, a text file, a MediaWiki XML or SQL
    dump, a Gigaword file, a folder, or - for standard input. table:SCHEMA.NAME reads a table or a
    view in the database. wiki:NAME downloads that wiki's latest dump from Wikimedia, and
    wiki:NAME/YYYYMMDD the dump of that date.

    \b
    Example:
      mpvsm build tickets.csv --name tickets --text body --id id --date opened --keep product
      mpvsm build wiki:simplewiki --name wiki
    """
    db = database()
    _say_if_replacing_corpus(db, name)
    _say_if_replacing_model(db, name)
    with showing_progress() as progress:
        model = db.build(*sources, name=name, progress=progress, **options)
    if model.load_report:
        _report_corpus(name, model.load_report)
    _report_model(db, name)


@click.command(cls=Command)
@_sources
@click.option("--corpus", metavar="NAME", required=True, help="The corpus's name.")
@load_options
@worker_options
def load(sources: tuple[str, ...], corpus: str, **options: Any) -> None:
    """Load a corpus: the first half of build.

    \b
    Example:
      mpvsm load tickets.txt --lines --corpus tickets
    """
    db = database()
    _say_if_replacing_corpus(db, corpus)
    with showing_progress() as progress:
        report = db.load(*sources, corpus=corpus, progress=progress, **options)
    _report_corpus(corpus, report)


@click.command(cls=Command)
@click.option("--corpus", metavar="NAME", required=True, help="A corpus that has been loaded.")
@click.option("--name", metavar="NAME", required=True, help="The model's name.")
@_training_options
@worker_options
def train(corpus: str, name: str, **options: Any) -> None:
    """Train a model of a loaded corpus: the second half of build.

    \b
    Example:
      mpvsm train --corpus tickets --name tickets-k5 --clusters 5
    """
    db = database()
    _say_if_replacing_model(db, name)
    with showing_progress() as progress:
        db.train(corpus=corpus, name=name, progress=progress, **options)
    _report_model(db, name)


def _say_if_replacing_corpus(db: "Database", name: str) -> None:
    if any(row.corpus == name for row in db.corpora()):
        note(f"This replaces corpus {name!r} if it succeeds. Trained models keep their own text.")


def _say_if_replacing_model(db: "Database", name: str) -> None:
    if any(row.model == name for row in db.models()):
        note(
            f"This replaces model {name!r} if it succeeds. Its previous version is kept for: "
            + command_line("models", "rollback", name)
        )


def _report_corpus(name: str, report: "LoadReport") -> None:
    click.echo(
        f"Loaded corpus {name!r}: {counted(report.documents, 'document')}, "
        f"{counted(report.occurrences, 'word')}."
    )
    if graph := report.graph:
        sizes = {
            "redirect": graph.redirects,
            "category page": graph.category_pages,
            "link": graph.links,
            "category link": graph.category_links,
        }
        click.echo(f"Its graph has {', '.join(counted(n, noun) for noun, n in sizes.items())}.")
    if report.empty:
        note(f"Found no text in {counted(report.empty, 'document')}.")
    if report.repeated_rows:
        note(f"Left out {counted(report.repeated_rows, 'row')} already loaded.")
    if report.bad_rows:
        note(f"Skipped {counted(report.bad_rows, 'row')} that couldn't be read.")
    if report.too_short:
        note(f"Left out {counted(report.too_short, 'document')} shorter than --min-words.")
    if report.control_characters:
        note(f"Replaced {counted(report.control_characters, 'control character')} by spaces.")


def _report_model(db: "Database", name: str) -> None:
    [model] = [row for row in db.models() if row.model == name]
    click.echo(
        f"Published model {name!r}, version {model.version}: {counted(model.senses, 'sense')} of "
        f"{counted(model.words, 'word')}, from {counted(model.prototypes, 'prototype')}."
    )
    if model.version > 1:
        report_changes(db.model(name), model.senses)
    [(settings,)] = db.sql("SELECT settings FROM mpvsm.models WHERE model = %s", [name])
    report_text(settings)
    if model.is_default:
        note("It is the default model.")
    else:
        choose = command_line("models", "default", name)
        note(f"Ask it with --model, or make it the default: {choose}")
