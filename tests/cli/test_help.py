"""Every command explains itself, and is in the docs."""

from pathlib import Path

import click
import pytest

from mpvsm_db.cli.program import mpvsm

PAGE = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text(encoding="utf-8")


def commands(command=mpvsm, path=()):
    yield pytest.param(path, command, id=" ".join(("mpvsm", *path)))
    for name, child in getattr(command, "commands", {}).items():
        yield from commands(child, (*path, name))


@pytest.mark.parametrize(("path", "command"), list(commands()))
def test_a_command_is_documented(run, path, command):
    name = " ".join(("mpvsm", *path))
    help_text = run(*path, "--help").stdout
    assert name in help_text.partition("Example:")[2]
    assert "--db URL" in help_text
    assert f"`{name}" in PAGE
    for option in command.params:
        if isinstance(option, click.Option):
            assert option.help
            assert option.opts[0] in PAGE


def test_version(run):
    assert run("--version").stdout.startswith("mpvsm, version ")
