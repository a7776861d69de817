"""Passes over a whole stream, a section at a time and on several threads.

They are for passes so quick that sending the tokens to the workers would cost more. Sections don't
depend on the number of threads, so results don't either.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, cast

import numba

from .compiled import OPTIONS, Function

Result = TypeVar("Result")

SECTION_LENGTH = 1 << 22


def concurrent(function: Function) -> Function:
    """Like `compiled`, but other threads may run meanwhile."""
    compiler = numba.njit(cache=True, nogil=True, **OPTIONS)
    return cast("Function", compiler(function))


def by_section(task: Callable[[int, int], Result], length: int, threads: int) -> Iterator[Result]:
    """Yield `task(start, end)` for each section of so many tokens, in order."""
    starts = range(0, length, SECTION_LENGTH)
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(task, starts, [*starts[1:], length])
