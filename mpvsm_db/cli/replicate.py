"""mpvsm replicate."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .building import train
from .evaluating import READING_OPTIONS, evaluate
from .output import note
from .progress import showing_progress
from .target import Command, database

if TYPE_CHECKING:
    from ..evaluation.replication import Finding

_FROM_TRAIN = (
    *("corpus", "clustering", "window", "features", "prototype_features"),
    *("min_count", "seed", "workers"),
)


def _listed(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    return [item.strip() for value in values for item in value.split(",")] or None


def _borrowed(command: click.Command, names: tuple[str, ...]) -> list[click.Parameter]:
    return [parameter for parameter in command.params if parameter.name in names]


@click.command(
    cls=Command, params=_borrowed(train, _FROM_TRAIN) + _borrowed(evaluate, READING_OPTIONS)
)
@click.option(
    "--judgements",
    metavar="PATH",
    multiple=True,
    required=True,
    help="WordSim-353 or other word pairs, and USim if you have it. Repeatable.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    metavar="FOLDER",
    required=True,
    help="Where to write each part's Markdown, CSV and PNG.",
)
@click.option(
    "--only",
    metavar="PART,...",
    multiple=True,
    callback=_listed,
    help="Some of table1, figure2, figure4, table3, usim and size. Default: all.",
)
@click.option(
    "--clusters",
    metavar="K,K,...",
    multiple=True,
    callback=_listed,
    help="The values of K to try and to combine. Default: the paper's, from 2 to 100.",
)
@click.option(
    "--targets",
    metavar="WORD,...",
    multiple=True,
    callback=_listed,
    help="The words of Table 3. Default: the paper's examples.",
)
@click.option(
    "--candidates",
    type=click.IntRange(min=1),
    metavar="N",
    help="Draw Table 3's near-synonyms from the N commonest words. Default: 5,000.",
)
@click.option(
    "--halvings",
    type=click.IntRange(min=1),
    metavar="N",
    help="Halve the corpus N times, for the score against its size. Default: 4.",
)
def replicate(corpus: str, judgements: tuple[str, ...], out: Path, **options: Any) -> None:
    """Rerun Reisinger and Mooney's experiments on a loaded corpus, with controls.

    The models that it trains are dropped at the end. Yours stay as they are.

    \b
    Example:
      mpvsm replicate --corpus wiki --judgements ws353/ --out results/ --only table1
    """
    from ..evaluation import replication

    reading = {name: options.pop(name) for name in READING_OPTIONS}
    given = {name: value for name, value in options.items() if value is not None}
    training = {name: given.pop(name) for name in _FROM_TRAIN if name in given}
    if "clusters" in given:
        given["clusters"] = [int(k) if k.isdecimal() else k for k in given["clusters"]]
    settings = replication.ReplicationSettings(**given, training=training, reading=reading)
    db = database()
    with showing_progress() as progress:
        replication.replicate(
            db, corpus, judgements, out, settings, progress=progress, report=_report
        )
    note(f"The tables and figures are in {out}.")


def _report(part: str, finding: "Finding", seconds: float) -> None:
    from ..client.tables import inert

    click.echo("\n".join(map(inert, finding.markdown().split("\n"))))
    note(f"{part} took {seconds:.1f} s.")
