"""The command: python -m benchmarks DATA."""

from pathlib import Path

import click
import psycopg

from mpvsm_db.db.connection import open_connection
from mpvsm_db.errors import MpvsmError

from .judgements import JudgementError
from .quality import score_system
from .quality_report import neighbours_section, quality_section, senses_section
from .sql_system import SqlSystem
from .suites import report_suite, tuning_suite


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--db", metavar="URL", required=True, help="The database that holds the model.")
@click.option("--model", "models", metavar="NAME", multiple=True, required=True)
@click.option("--tuning", is_flag=True, help="Use only the sets that settings may be chosen on.")
def main(data: Path, db: str, models: tuple[str, ...], tuning: bool) -> None:
    """Score models on the judgements in DATA."""
    if not db.strip():
        raise click.UsageError("--db is empty. `mpvsm db url` prints the local server's URL.")
    try:
        suite = (tuning_suite if tuning else report_suite)(data / "judgements")
        with open_connection(db) as connection:
            scored = {name: score_system(SqlSystem(connection, name), suite) for name in models}
            print(quality_section(suite, scored))
            print(senses_section(scored))
            if not tuning:
                print(neighbours_section(SqlSystem(connection, models[0])))
    except (JudgementError, MpvsmError, psycopg.Error) as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
