"""Watching something from a thread while a block runs."""

import threading
from abc import ABC, abstractmethod
from typing import Self


class Sampler(ABC):
    def __init__(self) -> None:
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        self._thread.join()

    @abstractmethod
    def _watch(self) -> None:
        """Take samples until `_finished` is set."""
