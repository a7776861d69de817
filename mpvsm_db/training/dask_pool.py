"""Workers on a Dask cluster, which share nothing with the command but the database."""

import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

import dask
import distributed
from threadpoolctl import threadpool_limits

from ..errors import BuildError, BuildStoppedError
from .recipes import code_digest
from .workspace import OWN_FOLDER, forget_kept_values

Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_FIRST_WORKER_SECONDS = 60
_RECOUNT_SECONDS = 2
_FOLDER = "mpvsm"
_SAME_RELEASE = (
    "Install this release of mpvsm, with its extra `dask`, on the scheduler and workers."
)


class DaskPool:
    def __init__(self, client: Any) -> None:
        self._client = client
        self._count, self._counted_at = 1, -float("inf")

    @property
    def count(self) -> int:
        """Workers may come and go."""
        if time.monotonic() > self._counted_at + _RECOUNT_SECONDS:
            with _explaining_loss():
                self._count = max(1, sum(self._client.nthreads().values()))
            self._counted_at = time.monotonic()
        return self._count

    def submit(self, task: Callable[[Any], Result], item: Any) -> Callable[[], Result]:
        job = _Job(task, item, self._client.id)
        with _explaining_loss(self._client):
            future = self._client.submit(job, key=f"mpvsm-{uuid4().hex}")

        def wait() -> Result:
            with _explaining_loss(self._client):
                result: Result = future.result()
            return result

        return wait


class _Job:
    """A task that Dask can't look into, since it logs arguments and these hold a password."""

    def __init__(self, task: Callable[[Any], Any], item: Any, client: str) -> None:
        self._task, self._item, self._client = task, item, client
        self._code = code_digest()

    def __call__(self) -> Any:
        worker = distributed.get_worker()
        if code_digest() != self._code:
            raise BuildStoppedError(f"The worker {worker.address} has other code.", _SAME_RELEASE)
        folder = Path(worker.local_directory, _FOLDER, self._client)
        folder.parent.mkdir(0o700, exist_ok=True)
        folder.mkdir(exist_ok=True)
        OWN_FOLDER.set(folder)
        # For good: another of the worker's threads may still be in a task when this one ends.
        threadpool_limits(1)
        return self._task(self._item)


@contextmanager
def dask_pool(address: str) -> Iterator[DaskPool]:
    """Connect to a scheduler, and at the end clear up on its workers."""
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise BuildError(
            f"Can't reach a Dask scheduler at {address!r}: {error}.",
            "Give the address that `dask scheduler` prints, such as tcp://10.0.0.5:8786.",
        ) from None
    # A part of a table or of a pipe is sent whole.
    quiet = dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
    try:
        with quiet:
            _require_workers(client, address)
            yield DaskPool(client)
    finally:
        with suppress(Exception):
            client.cancel([distributed.Future(key, client) for key in list(client.futures)])
            others = set(client.run_on_scheduler(_clients)) - {client.id}
            client.run(_keep_only, others, on_error="ignore")
        client.close(timeout=_CONNECT_SECONDS)


def _require_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
    except TimeoutError:
        raise BuildError(
            f"The Dask scheduler at {address} has no workers.",
            f"Start some: dask worker {address} --nworkers auto --nthreads 1 --memory-limit 0",
        ) from None
    try:
        client.run_on_scheduler(code_digest)
        client.run(code_digest)
    except (ImportError, AttributeError) as error:
        raise BuildError(f"The cluster can't run mpvsm: {error}.", _SAME_RELEASE) from None


@contextmanager
def _explaining_loss(client: Any = None) -> Iterator[None]:
    try:
        yield
    except distributed.KilledWorker as error:
        raise BuildStoppedError(
            "One task has ended several Dask workers, most likely for lack of memory.",
            "Start fewer workers on each machine, with --memory-limit 0.",
        ) from error
    except Exception as error:
        # A task's own errors pass through while the scheduler is there.
        if client and client.status == "running" and not isinstance(error, CancelledError):
            raise
        raise BuildStoppedError("The Dask scheduler has gone.", "Start it again.") from error


def _clients(dask_scheduler: Any) -> list[str]:
    return list(dask_scheduler.clients)


def _keep_only(clients: set[str], dask_worker: Any) -> None:
    """Remove the copies that were made for any other client, including one that was killed."""
    forget_kept_values()
    for folder in Path(dask_worker.local_directory, _FOLDER).glob("*"):
        if folder.name not in clients:
            shutil.rmtree(folder, ignore_errors=True)
