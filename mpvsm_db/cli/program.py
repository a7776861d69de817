"""The commands, gathered into one program."""

import gc
import io
import sys
from collections import UserDict
from importlib import import_module
from typing import Any

import click

from .arguments import hide_passwords
from .exits import interrupt_on_sigterm, reporting_failures
from .output import showing_warnings
from .target import Group

# Each command's module, in the order of --help.
_MODULES = {
    "demo": "demo",
    "build": "building",
    "load": "building",
    "train": "building",
    "senses": "querying",
    "synonyms": "querying",
    "similarity": "querying",
    "explore": "exploring",
    "expand": "curating",
    "curate": "curating",
    "export": "exporting",
    "edit": "editing",
    "changes": "editing",
    "tag": "tagging",
    "untag": "tagging",
    "sync": "tagging",
    "evaluate": "evaluating",
    "replicate": "replicate",
    "sql": "sql",
    "models": "catalog",
    "corpora": "catalog",
    "db": "server",
}


class _Commands(UserDict[str, Any]):
    """Commands by name, each imported when it is asked for."""

    def __getitem__(self, name: str) -> Any:
        return getattr(import_module(f".{self.data[name]}", __package__), name)


class _Program(Group):
    def invoke(self, ctx: click.Context) -> Any:
        with reporting_failures(), showing_warnings():
            return super().invoke(ctx)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Program,
    commands=_Commands(_MODULES),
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
        try:
            mpvsm()
        finally:
            # Spares Python a search for cycles among every module's objects as it exits.
            gc.freeze()
