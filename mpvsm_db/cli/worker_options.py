"""The options that say where a job's tasks run."""

from collections.abc import Callable
from typing import TypeVar

import click

Callback = TypeVar("Callback", bound=Callable[..., None])

_workers = click.option(
    "--workers",
    type=click.IntRange(min=1),
    metavar="N",
    help="Worker processes. Default: one for each core, up to 8.",
)
_scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler instead."
)


def worker_options(command: Callback) -> Callback:
    return _workers(_scheduler(command))
