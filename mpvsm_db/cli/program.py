"""The commands, gathered into one program."""

import io
import sys
from typing import Any

import click

from . import (
    building,
    catalog,
    curating,
    demo,
    editing,
    evaluating,
    exploring,
    exporting,
    querying,
    replicate,
    server,
    sql,
    tagging,
)
from .arguments import hide_passwords
from .exits import interrupt_on_sigterm, reporting_failures
from .output import showing_warnings
from .target import Group


class _Program(Group):
    def invoke(self, ctx: click.Context) -> Any:
        with reporting_failures(), showing_warnings():
            return super().invoke(ctx)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Program,
    commands=[
        demo.demo,
        building.build,
        building.load,
        building.train,
        querying.senses,
        querying.synonyms,
        querying.similarity,
        exploring.explore,
        curating.expand,
        curating.curate,
        exporting.export,
        editing.edit,
        editing.changes,
        tagging.tag,
        tagging.untag,
        tagging.sync,
        evaluating.evaluate,
        replicate.replicate,
        sql.sql,
        catalog.models,
        catalog.corpora,
        server.db,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="mpvsm", prog_name="mpvsm")
def mpvsm() -> None:
    """Find the senses of every word in a corpus, and query them in PostgreSQL.

    \b
    Example:
      mpvsm build notes/ --name notes
      mpvsm senses charge
    """


def main() -> None:
    """Run the program as a process."""
    interrupt_on_sigterm()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Also here, for --help and --version. Inside, it must catch Ctrl-C before click does.
    with reporting_failures():
        hide_passwords()
        mpvsm()
