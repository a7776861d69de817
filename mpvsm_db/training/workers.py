"""Running tasks on worker processes, here or on a Dask cluster.

A task is a top-level function of picklable arguments, and may be run twice. How work is cut into
tasks never depends on the number of workers, and each task uses one thread, so that results don't
either.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol, TypeVar

from ..errors import BuildError
from ..progress import Progress
from .local_pool import local_pool

Item = TypeVar("Item")
Result = TypeVar("Result")

_TASKS_AHEAD = 4


class Pool(Protocol):
    @property
    def count(self) -> int:
        """How many tasks it runs at once."""

    def submit(self, task: Callable[[Any], Result], item: Any) -> Callable[[], Result]:
        """Start a task, and return a function that waits for its result."""


class Workers:
    """Feeds a pool."""

    def __init__(self, pool: Pool, scratch: Path, *, are_remote: bool = False) -> None:
        self._pool, self._scratch = pool, scratch
        self.are_remote = are_remote

    @property
    def count(self) -> int:
        return self._pool.count

    def map(self, task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Yield each item's result in order, drawing items only a little ahead of the workers."""
        pending: deque[Callable[[], Result]] = deque()
        for item in items:
            pending.append(self._pool.submit(task, item))
            if len(pending) > _TASKS_AHEAD * self.count:
                yield pending.popleft()()
        while pending:
            yield pending.popleft()()

    def run(
        self, task: Callable[[Item], Result], items: Sequence[Item], step: str, progress: Progress
    ) -> list[Result]:
        """Collect every result, reporting progress as `step`."""
        results: list[Result] = []
        progress(step, 0)
        for result in self.map(task, items):
            results.append(result)
            progress(step, len(results) / len(items))
        return results

    @contextmanager
    def on_this_machine(self) -> Iterator["Workers"]:
        """Workers for tasks that read files which only this machine has."""
        if self.are_remote:
            with local_pool(None, self._scratch) as pool:
                yield Workers(pool, self._scratch)
        else:
            yield self


@contextmanager
def open_workers(count: int | None, scheduler: str | None, scratch: Path) -> Iterator[Workers]:
    """Those of the Dask scheduler at an address, or else `count` local ones."""
    if scheduler is None:
        with local_pool(count, scratch) as pool:
            yield Workers(pool, scratch)
        return
    if count is not None:
        raise BuildError(
            "workers is for local processes: a cluster has as many as were started.",
            "Give either --workers or --scheduler.",
        )
    try:
        from .dask_pool import dask_pool
    except ImportError as error:
        raise BuildError(
            f"A scheduler needs Dask, which can't be imported: {error}.",
            "Install mpvsm's extra for it: pip install '.[dask]'",
        ) from error
    with dask_pool(scheduler) as cluster:
        yield Workers(cluster, scratch, are_remote=True)
