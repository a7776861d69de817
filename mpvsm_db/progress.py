"""How long work reports on itself."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, float], None]
"""Called with the current step's name and the share of the whole job that is done, from 0 to 1."""


def ignore_progress(step: str, done: float) -> None:
    """Report nothing."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """Let a job report as the stretch from `start` to `end` of a larger one."""
    return lambda step, done: progress(step, start + (end - start) * done)
