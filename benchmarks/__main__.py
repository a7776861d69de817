"""The command: python -m benchmarks DATA."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import click
import psycopg

from mpvsm_db.db.connection import open_connection
from mpvsm_db.errors import MpvsmError

from .calibration import calibration_section
from .one_sense import one_sense_shares
from .quality import score_system
from .quality_report import neighbours_section, one_sense_section, quality_section, senses_section
from .sql_system import SqlSystem
from .suites import report_suite, tuning_suite

_EXISTING = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("more_dumps", metavar="", nargs=-1, type=_EXISTING)
@click.option(
    "--corpus",
    metavar="FILES",
    multiple=True,
    type=_EXISTING,
    help="Build from these .bz2 dumps, or folders of them, not from DATA/enwiki-sample.",
)
@click.option("--db", metavar="URL", help="Build nothing, and score a model in this database.")
@click.option("--model", "models", metavar="NAME", multiple=True, help="That model. Repeatable.")
@click.option("--tuning", is_flag=True, help="With --db: use only the sets that are for tuning.")
@click.option(
    "--wordnet",
    metavar="FOLDER",
    type=_EXISTING,
    help="WordNet's data files, to count the senses of nouns that have one meaning.",
)
@click.option("--skip-gram", is_flag=True, help="Also train gensim's skip-gram at 300 dimensions.")
def main(
    data: Path,
    more_dumps: tuple[Path, ...],
    corpus: tuple[Path, ...],
    db: str | None,
    models: tuple[str, ...],
    tuning: bool,
    wordnet: Path | None,
    skip_gram: bool,
) -> None:
    """Build with mpvsm and with gensim, and print speed, memory and quality as Markdown.

    DATA holds enwiki-sample/, a folder of MediaWiki dumps, and judgements/, which has the folders
    ws353, men, simlex-999, scws, lexsub, coarsewsd, wic and usim.
    """
    scoring_only = db is not None or models or tuning
    if more_dumps and not corpus:
        raise click.UsageError("Give one DATA folder, and any dumps after --corpus.")
    if scoring_only and not (db and db.strip() and models):
        raise click.UsageError("To score an existing model, give both --db URL and --model NAME.")
    if scoring_only and corpus:
        raise click.UsageError("--db builds nothing, so it can't go with --corpus.")
    judgements = data / "judgements"
    try:
        if db:
            sections = _score_models(db, models, judgements, tuning, wordnet)
        else:
            sources = [*corpus, *more_dumps] or [data / "enwiki-sample"]
            sections = _compare(sources, judgements, wordnet, skip_gram)
    except (MpvsmError, psycopg.Error) as error:
        raise click.ClickException(str(error)) from error
    click.echo("\n".join(sections), nl=False)


def _score_models(
    url: str, models: Sequence[str], judgements: Path, tuning: bool, wordnet: Path | None
) -> list[str]:
    suite = (tuning_suite if tuning else report_suite)(judgements)
    with open_connection(url) as connection:
        scored = {name: score_system(SqlSystem(connection, name), suite) for name in models}
        sections = [quality_section(suite, scored), senses_section(scored)]
        systems = {name: SqlSystem(connection, name).model for name in models}
        sections += [calibration_section(m, suite.labelled_uses) for m in systems.values()]
        if wordnet:
            shares = {n: one_sense_shares(m, wordnet, tuning=tuning) for n, m in systems.items()}
            sections.append(one_sense_section(shares))
        if not tuning:
            sections.append(neighbours_section(SqlSystem(connection, models[0])))
    return sections


def _compare(
    sources: Sequence[Path], judgements: Path, wordnet: Path | None, skip_gram: bool
) -> list[str]:
    dumps = []
    for source in sources:
        found = sorted(source.glob("*.bz2")) if source.is_dir() else [source]
        if not found or found[0].suffix != ".bz2":
            raise click.UsageError(
                f"Found no .bz2 dump at {source}, and gensim reads no other kind. "
                "Name some with --corpus."
            )
        dumps += found
    suites = report_suite(judgements), tuning_suite(judgements)
    if not find_spec("gensim"):
        raise click.ClickException("gensim isn't installed. Run `make benchmark DATA=FOLDER`.")
    from .comparison import compare

    return compare(dumps, *suites, wordnet, skip_gram=skip_gram)


if __name__ == "__main__":
    main()
