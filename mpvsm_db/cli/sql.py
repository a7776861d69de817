"""mpvsm sql."""

import os
import shutil
import signal
from typing import NoReturn

import click

from ..errors import MpvsmError
from .output import note, print_csv, print_json, print_table
from .querying import json_option
from .target import Command, connection_parameters, database, database_url, without_secrets


@click.command(cls=Command)
@click.argument("query", required=False)
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV that is safe in a spreadsheet.")
@click.option("--model", metavar="NAME", help="The model for functions that name none.")
def sql(query: str | None, as_json: bool, as_csv: bool, model: str | None) -> None:
    """Run a query, or with no QUERY, start psql.

    \b
    Example:
      mpvsm sql "SELECT * FROM mpvsm.near_synonyms('power', 5)"
    """
    if as_json and as_csv:
        raise click.UsageError("Give --json or --csv, not both.")
    if query is None and (as_json or as_csv):
        raise click.UsageError("--json and --csv need a QUERY.")
    db = database()
    if query is None:
        if model is not None:
            db.model(model)
        db.close()
        _become_psql(database_url(), model)
    rows = db.sql(query, model=model)
    if as_json:
        print_json(rows)
    elif rows.columns:
        (print_csv if as_csv else print_table)(rows)
    else:
        note("Done.")


def _become_psql(url: str, model: str | None) -> NoReturn:
    environment = dict(os.environ)
    parameters = connection_parameters(url)
    # Anyone on the machine can read a process's arguments, but not its environment.
    if "password" in parameters or "passfile" in parameters:
        environment["PGPASSWORD"] = parameters.get("password", "")
    if model is not None:
        escaped = model.replace("\\", "\\\\").replace(" ", "\\ ")
        environment["PGOPTIONS"] = f"{environment.get('PGOPTIONS', '')} -c mpvsm.model={escaped}"
    psql = _find_psql()
    # Python ignores this signal, and psql would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execve(psql, [psql, without_secrets(url)], environment)


def _find_psql() -> str:
    from ..db.local_server import LocalServer

    if found := shutil.which(LocalServer().psql) or shutil.which("psql"):
        return found
    raise MpvsmError("psql isn't installed.", "Install PostgreSQL's client, or give a QUERY.")
