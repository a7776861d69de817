"""mpvsm tag, untag and sync."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from ..options import MIN_PROBABILITY
from .invocation import command_line
from .output import counted, note, print_json, print_table
from .progress import showing_progress
from .querying import json_option, model_option
from .target import Command, database
from .worker_options import worker_options

if TYPE_CHECKING:
    from ..client import Database
    from ..training.drift import Drift

_MOST_WORDS_SHOWN = 20

_words = click.argument("words", metavar="[WORD]...", nargs=-1)
_forms = click.option("--forms", is_flag=True, help="Their inflections too.")


@click.command(cls=Command)
@_words
@click.option("--all", is_flag=True, help="Every word that has more than one sense.")
@_forms
@click.option(
    "--min-probability",
    type=click.FloatRange(0, 1),
    metavar="P",
    default=MIN_PROBABILITY,
    show_default=True,
    help="Leave a tag unsure below this. With 0, none is.",
)
@click.option("--refresh", is_flag=True, help="Only tag again the words whose senses were edited.")
@worker_options
@model_option
@json_option
def tag(
    words: tuple[str, ...], name: str | None, refresh: bool, as_json: bool, **options: Any
) -> None:
    """Label every occurrence of some words with its sense.

    They stay tagged through syncs and retraining. The view mpvsm.sense_tags has the tags.

    \b
    Example:
      mpvsm tag charge bank --forms
    """
    if not (words or options["all"] or refresh):
        raise click.UsageError("Name some words, or give --all or --refresh.")
    db = database()
    model = db.model(name)
    with showing_progress() as progress:
        if words or options["all"]:
            tagged = model.tag(words, progress=progress, **options)
        else:
            tagged = model.refresh_tags(
                workers=options["workers"], scheduler=options["scheduler"], progress=progress
            )
    if as_json:
        print_json({"model": model.name, "words": tagged})
        return
    total, unsure = sum(row.occurrences for row in tagged), sum(row.unsure for row in tagged)
    click.echo(
        f"Model {model.name!r} tagged {counted(total, 'occurrence')} of "
        f"{counted(len(tagged), 'word')}, and is unsure of {unsure:,}."
    )
    if 0 < len(tagged) <= _MOST_WORDS_SHOWN:
        _print_senses(db, model.name, [row.word for row in tagged])
        if others := dict.fromkeys(form for row in tagged for form in row.untagged_forms):
            note(
                f"Other forms have senses of their own, and --forms tags them: {', '.join(others)}."
            )
    views = db.sql(
        "SELECT 'mpvsm.' || quote_ident(view_name) FROM mpvsm.corpus_views"
        " JOIN mpvsm.models USING (corpus) WHERE is_current AND model = %s",
        [model.name],
    )
    note(
        ", ".join(["See the views mpvsm.sense_tags, mpvsm.sense_trends", *(v for (v,) in views)])
        + "."
    )


def _print_senses(db: "Database", model: str, words: list[str]) -> None:
    click.echo()
    print_table(
        db.sql(
            "SELECT word, sense_id AS sense, coalesce(label, '(unsure)') AS label,"
            " count(*) AS occurrences FROM mpvsm.sense_tags WHERE model = %s AND word = ANY(%s)"
            " GROUP BY 1, 2, 3 ORDER BY 1, sense_id IS NULL, 4 DESC",
            [model, words],
        )
    )


@click.command(cls=Command)
@_words
@click.option("--all", is_flag=True, help="Every tagged word.")
@_forms
@model_option
def untag(words: tuple[str, ...], name: str | None, **options: Any) -> None:
    """Remove some words' tags, and stop tagging them.

    \b
    Example:
      mpvsm untag bank
    """
    if not (words or options["all"]):
        raise click.UsageError("Name some words, or give --all.")
    model = database().model(name)
    model.untag(words, **options)
    which = "any word" if options["all"] else ", ".join(map(repr, words))
    click.echo(f"Model {model.name!r} no longer tags {which}.")


@click.command(cls=Command)
@click.argument("name")
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@click.option("--force", is_flag=True, help="Go on even if much of the corpus would be deleted.")
@click.option("--check-drift", is_flag=True, help="Measure how new uses fit, however few they are.")
@json_option
def sync(name: str, sources: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Catch up with a source's new, changed and deleted documents.

    NAME is a corpus, or a model of it. The source is read as it was when it was loaded. A SOURCE
    takes its place from now on, and must hold every document, not only the new ones.

    \b
    Example:
      mpvsm sync tickets
    """
    with showing_progress() as progress:
        report = database().sync(name, *sources, progress=progress, **options)
    if as_json:
        print_json(asdict(report) | {"should_retrain": report.should_retrain})
        return
    click.echo(
        f"Synced corpus {report.corpus!r}: {report.added:,} new, {report.changed:,} changed, "
        f"{report.deleted:,} deleted, {report.unchanged:,} unchanged. "
        f"Tagged {counted(report.tagged, 'occurrence')}."
    )
    for drift in report.drift:
        if drift.should_retrain:
            _advise(report.corpus, drift)
        elif drift.poor_fit is not None:
            note(f"The new text suits the senses of model {drift.model!r}.")


def _advise(corpus: str, drift: "Drift") -> None:
    click.echo(f"The text has drifted from what model {drift.model!r} learnt.")
    if drift.poor_fit:
        click.echo(f"  Uses that fit poorly are up by {drift.poor_fit:.0%} of those checked.")
    if drift.shifted_words:
        click.echo(f"  Used in new ways: {', '.join(drift.shifted_words[:10])}.")
    if drift.unknown_words:
        listed = ", ".join(drift.unknown_words[:10])
        click.echo(
            f"  Frequent unknown words, {drift.unknown_share:.1%} of the new text: {listed}."
        )
    retrain = command_line("train", "--corpus", corpus, "--name", drift.model)
    click.echo(f"To retrain, add any options that it had to: {retrain}")
