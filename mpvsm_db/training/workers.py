"""Running tasks on worker processes.

A task is a top-level function of picklable arguments. How work is cut into tasks never depends on
the number of workers, and each task uses one thread, so that results don't either.
"""

import os
import shutil
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from types import TracebackType
from typing import Self, TypeVar

import loky

from ..errors import BuildError
from ..options import require_at_least
from ..progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each worker takes a few hundred megabytes and a database connection.
MAX_DEFAULT_WORKERS = 8

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# loky would take the files that a worker maps for a leak, and restart it.
_NO_RESTARTS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}


class Workers:
    """A process pool. Unlike multiprocessing's, loky's doesn't re-run the user's script."""

    def __init__(self, count: int | None, scratch: Path) -> None:
        if count is not None:
            require_at_least("workers", count, 1)
        self.count = count or min(loky.cpu_count(), MAX_DEFAULT_WORKERS)
        self._executor = loky.ProcessPoolExecutor(
            self.count,
            initializer=_serve,
            initargs=(os.getpid(), scratch),
            env=_ONE_THREAD | _NO_RESTARTS,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._executor.shutdown(kill_workers=error is not None)

    def map(self, task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Yield each item's result in order, drawing items only a little ahead of the workers."""
        pending: deque[Future[Result]] = deque()
        try:
            for item in items:
                pending.append(self._executor.submit(task, item))
                if len(pending) > 2 * self.count:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except loky.BrokenProcessPool as error:
            raise BuildError(
                "A worker process died, most likely for lack of memory.",
                "Run the build again with fewer --workers. Earlier models still answer.",
            ) from error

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


def _serve(parent: int, scratch: Path) -> None:
    """Leave Ctrl-C to the parent, and if it is killed, clear up after it and go."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_when_orphaned() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)

    threading.Thread(target=exit_when_orphaned, daemon=True).start()
