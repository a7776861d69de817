"""Worker processes on this machine. Unlike multiprocessing, loky doesn't re-run a script."""

import os
import shutil
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import loky

from ..errors import BuildStoppedError
from ..options import require_at_least

Result = TypeVar("Result")

# Each worker takes a few hundred megabytes and a database connection.
MAX_DEFAULT_WORKERS = 8

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# loky would take the files that a worker maps for a leak, and restart it.
_NO_RESTARTS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}


@dataclass(frozen=True, slots=True)
class LocalPool:
    count: int
    executor: Any

    def submit(self, task: Callable[[Any], Result], item: Any) -> Callable[[], Result]:
        wait: Callable[[], Result] = self.executor.submit(task, item).result
        return wait


@contextmanager
def local_pool(count: int | None, scratch: Path) -> Iterator[LocalPool]:
    """The processes start with the first task."""
    if count is not None:
        require_at_least("workers", count, 1)
    count = count or min(loky.cpu_count(), MAX_DEFAULT_WORKERS)
    executor = loky.ProcessPoolExecutor(
        count, initializer=_serve, initargs=(os.getpid(), scratch), env=_ONE_THREAD | _NO_RESTARTS
    )
    try:
        yield LocalPool(count, executor)
    except BaseException as error:
        executor.shutdown(kill_workers=True)
        if isinstance(error, loky.BrokenProcessPool):
            raise BuildStoppedError(
                "A worker process died, most likely for lack of memory.", "Use fewer --workers."
            ) from error
        raise
    executor.shutdown()


def _serve(parent: int, scratch: Path) -> None:
    """Leave Ctrl-C to the parent, and if it is killed, clear up after it and go."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_when_orphaned() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)

    threading.Thread(target=exit_when_orphaned, daemon=True).start()
