"""mpvsm db."""

import click

from . import sharing
from .output import note
from .target import (
    Group,
    connection_parameters,
    database,
    database_url,
    named_url,
    start_local_server,
    url_option,
    without_secrets,
)


@click.group(cls=Group, commands=[sharing.share, sharing.unshare, sharing.create_roles])
def db() -> None:
    """Run the local server, and check, upgrade or share any database.

    \b
    Example:
      mpvsm db doctor
    """


@db.command()
def url() -> None:
    """Print the database's URL, with no password.

    This starts the local server if no other is named.

    \b
    Example:
      psql "$(mpvsm db url)"
    """
    address = database_url()
    click.echo(without_secrets(address))
    if connection_parameters(address).get("password"):
        note("The password is left out. Other programs can take it from ~/.pgpass or PGPASSWORD.")


@db.command()
@click.option("--port", type=int, metavar="N", help="Listen on 127.0.0.1 at this port too.")
def start(port: int | None) -> None:
    """Start the local server, and print its URL.

    \b
    Example:
      mpvsm db start --port 5433
    """
    from ..client import connect

    _require_local_server()
    address = start_local_server(port)
    # This installs the functions and views, for a program that connects next.
    connect(address).close()
    click.echo(without_secrets(address))


@db.command()
def stop() -> None:
    """Stop the local server. Its data stays.

    \b
    Example:
      mpvsm db stop
    """
    from ..db.local_server import LocalServer

    _require_local_server()
    was_running = LocalServer().stop()
    click.echo("Stopped the local server." if was_running else "The local server isn't running.")


@db.command()
def upgrade() -> None:
    """Bring the tables, functions and views up to this release.

    \b
    Example:
      mpvsm db upgrade --db postgresql://owner@db.example.org/words
    """
    from ..client.failures import explained_connection
    from ..db import migrations

    with explained_connection(database_url()) as connection:
        migrations.upgrade(connection)
    if not named_url():
        from ..db.local_server import LocalServer

        LocalServer().reload_settings()
    click.echo("The database is up to date.")


@db.command()
def clean() -> None:
    """Discard the work of builds that were stopped, and versions that nothing uses.

    \b
    Example:
      mpvsm db clean
    """
    for name in database().clean():
        click.echo(f"Discarded the unfinished build of {name!r}.")
    note("Running builds, and versions that a query may still be reading, are left alone.")


@db.command()
def doctor() -> None:
    """Check each requirement, with a remedy if it isn't met.

    A note marks what limits only building or the load, and doesn't fail the command.

    \b
    Example:
      mpvsm db doctor --db postgresql://ann@db.example.org/words
    """
    from ..client.failures import explained_connection
    from ..client.tables import inert
    from ..db.health import run_checks

    with explained_connection(database_url()) as connection:
        checks = run_checks(connection)
    for check in checks:
        unmet = click.style("FAILED", "red") if check.required else click.style("note  ", "yellow")
        verdict = click.style("ok    ", "green") if check.ok else unmet
        click.echo(f"{verdict}  {check.requirement}: {inert(check.detail)}")
        if check.remedy:
            click.echo(f"        {inert(check.remedy)}")
    click.get_current_context().exit(1 if any(c.required and not c.ok for c in checks) else 0)


def _require_local_server() -> None:
    if url_option():
        raise click.UsageError("Only the local server can be started and stopped. Leave out --db.")
    if named_url():
        note(
            "This acts on the local server. Other commands use MPVSM_DATABASE_URL while it is set."
        )
