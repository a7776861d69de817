"""The peak size of some folders."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from .sampler import Sampler

_POLL_SECONDS = 1
_BLOCK_BYTES = 512


class PeakDisk(Sampler):
    """Samples the space that each folder takes, for as long as it is entered."""

    def __init__(self, folders: Mapping[str, Path]) -> None:
        self.peak_bytes = dict.fromkeys(folders, 0)
        self._folders = folders
        super().__init__()

    def _watch(self) -> None:
        finished = False
        while not finished:
            finished = self._finished.wait(_POLL_SECONDS)
            for name, folder in self._folders.items():
                self.peak_bytes[name] = max(self.peak_bytes[name], _size(folder))


def _size(folder: Path) -> int:
    blocks = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                blocks += os.lstat(f"{parent}/{name}").st_blocks
    return blocks * _BLOCK_BYTES
