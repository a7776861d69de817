"""mpvsm evaluate."""

from typing import TYPE_CHECKING, Any

import click

from .output import note, print_json, print_table
from .querying import json_option
from .target import Command, database

if TYPE_CHECKING:
    from ..evaluation import Evaluation

READING_OPTIONS = ("encoding", "word_columns", "score_columns", "skip_bad_rows")


@click.command(cls=Command)
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--model",
    "models",
    metavar="NAME",
    multiple=True,
    help="Repeat it to compare others with the first. Default: the default model.",
)
@click.option(
    "--measure",
    metavar="NAME",
    help="avg_sim, max_sim, avg_sim_c, max_sim_c, avg_jaccard, max_jaccard or "
    "mixture_similarity. Default: the model's best.",
)
@click.option("--plot", metavar="FILE", help="Also draw the results, as .png, .svg or .pdf.")
@click.option(
    "--resamples",
    type=click.IntRange(min=0),
    metavar="N",
    default=1000,
    show_default=True,
    help="For the bootstrap intervals.",
)
@click.option("--seed", type=click.IntRange(min=0), metavar="N", default=0, help="Theirs too.")
@click.option("--store/--no-store", default=True, help="Keep the results in mpvsm.evaluations.")
@click.option(
    "--word-column",
    "word_columns",
    metavar="COLUMN",
    multiple=True,
    help="A heading, or a number from 1. Give it twice.",
)
@click.option(
    "--score-column",
    "score_columns",
    metavar="COLUMN",
    multiple=True,
    help="Give it once, or once for each rater.",
)
@click.option("--skip-bad-rows", is_flag=True, help="List a table's faulty rows, and go on.")
@click.option("--encoding", metavar="NAME", help="Default: UTF-8, or a published set's own.")
@click.option(
    "--list-words", is_flag=True, help="Only print the words needed, for `mpvsm train --words`."
)
@json_option
def evaluate(
    files: tuple[str, ...], plot: str | None, list_words: bool, as_json: bool, **options: Any
) -> None:
    """Score models against human judgements.

    A FILE holds rows of two words and a score, or is a file or folder in the format of SCWS, USim,
    WiC, CoarseWSD-20, LexSub, Lee50 or STS.

    \b
    Example:
      mpvsm evaluate ws353/ scws/ratings.txt --model dense --model tfidf --plot scores.png
    """
    from ..client.tables import inert
    from ..evaluation import read_judgements, words_needed
    from ..evaluation.plotting import check_destination

    if plot is not None:
        check_destination(plot)
    # Before connecting, so that a faulty file doesn't wait for a server to start.
    sets = read_judgements(*files, **{name: options.pop(name) for name in READING_OPTIONS})
    if list_words:
        for remark in (remark for judged in sets for remark in judged.named_remarks()):
            note(remark)
        words = words_needed(*sets)
        print_json(words) if as_json else click.echo("\n".join(map(inert, words)))
        return

    found = database().evaluate(*sets, **options)
    if as_json:
        print_json({name: getattr(found, name) for name in ("results", "differences", "remarks")})
    else:
        _print_tables(found)
    for remark in found.remarks:
        note(remark)
    if plot is not None:
        found.plot(plot)


def _print_tables(found: "Evaluation") -> None:
    from ..client import Rows

    for place, (dataset, kind) in enumerate({(r.dataset, r.kind): 0 for r in found.results}):
        gaps = {(d.model, d.metric): d for d in found.differences if d.dataset == dataset}
        columns = ["metric", "measure", "model", "value", "95% interval", "coverage", "items"]
        if gaps:
            columns += ["difference", "95% interval"]
        rows = Rows[list[Any]]([], columns)
        for r in (row for row in found.results if row.dataset == dataset):
            cells = [r.metric, r.measure, r.model, _figure(r.value), _interval(r.low, r.high)]
            gap = gaps.get((r.model, r.metric))
            compared = [_figure(gap.difference), _interval(gap.low, gap.high)] if gap else ["", ""]
            rows.append([*cells, f"{r.coverage:.1%}".rjust(8), r.items, *compared])
        click.echo("\n" * bool(place) + f"{dataset!r}: {kind}")
        print_table(rows)


def _figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value: .3f}"


def _interval(low: float | None, high: float | None) -> str:
    return "" if low is None else f"{low: .3f} to {high: .3f}"
