"""mpvsm demo."""

import click

from .invocation import command_line
from .progress import showing_progress
from .target import Command, database


@click.command(cls=Command)
def demo() -> None:
    """Learn from a few Wikipedia articles, and show some senses.

    \b
    Example:
      mpvsm demo
    """
    from ..demo import CREDIT, WORDS, demo_model
    from .cards import print_senses

    db = database()
    with showing_progress() as progress:
        model = demo_model(db, progress)
    for word in WORDS:
        print_senses(model, word)
        click.echo()
    click.secho(CREDIT, dim=True)

    is_default = any(row.is_default and row.model == model.name for row in db.models())
    named = "" if is_default else f", model => '{model.name}'"
    query = f"SELECT * FROM mpvsm.disambiguate('base', 'an acid and a base'{named})"
    click.echo("\nNext, ask in SQL which sense a phrase uses:\n")
    click.secho(f"  {command_line('sql', query)}", bold=True)
