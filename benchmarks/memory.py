"""The peak memory of some processes and all their descendants."""

import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import count

import psutil

from .sampler import Sampler

_POLL_SECONDS = 0.2
# Finding descendants reads every process on the machine, which costs more than a poll.
_POLLS_A_SEARCH = 5
# Reading PSS walks a process's page tables, so routine readings get this share of one core.
_ROUTINE_SHARE = 0.005
_NEW_HIGH = 1.02


class PeakMemory(Sampler):
    """Samples the sum of PSS, which counts a shared page once, for as long as it is entered.

    RSS is nearly free to read, so it is polled, and a new high in it prompts a reading of PSS.
    """

    def __init__(self, roots: Sequence[int]) -> None:
        self.peak_bytes = 0
        self.peaked_at = 0.0
        self.used_rss = False
        """Whether the system withheld PSS, so that shared pages were counted more than once."""
        self.cpu_seconds = 0.0
        self._roots = [psutil.Process(pid) for pid in roots]
        super().__init__()

    def _watch(self) -> None:
        highest_rss, next_routine = 0, 0.0
        for poll in count():
            if poll % _POLLS_A_SEARCH == 0:
                processes = self._family()
            resident = _resident(processes)
            rss = sum(resident.values())
            if rss > highest_rss * _NEW_HIGH or time.monotonic() >= next_routine:
                started = time.thread_time()
                total = sum(self._proportional(*entry) for entry in resident.items())
                if total > self.peak_bytes:
                    self.peak_bytes, self.peaked_at = total, time.time()
                highest_rss = max(highest_rss, rss)
                next_routine = time.monotonic() + (time.thread_time() - started) / _ROUTINE_SHARE
            if self._finished.wait(_POLL_SECONDS):
                break
        self.cpu_seconds = time.thread_time()

    def _family(self) -> list[psutil.Process]:
        processes = []
        for root in self._roots:
            with suppress(psutil.NoSuchProcess):
                processes += [root, *root.children(recursive=True)]
        return processes

    def _proportional(self, process: psutil.Process, rss: int) -> int:
        try:
            return int(process.memory_full_info().pss)
        except psutil.NoSuchProcess:
            return 0
        except (psutil.AccessDenied, AttributeError):  # only Linux has PSS
            self.used_rss = True
            return rss


def _resident(processes: Sequence[psutil.Process]) -> dict[psutil.Process, int]:
    sizes = {}
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            sizes[process] = process.memory_info().rss
    return sizes
