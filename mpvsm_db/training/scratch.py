"""A build's folder in TMPDIR, and clearing away those of builds that were killed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from filelock import FileLock

_PREFIX = "mpvsm-build-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder, which is locked for as long as this process lives."""
    remove_abandoned_folders()
    with TemporaryDirectory(prefix=_PREFIX) as name, FileLock(Path(name, "lock")):
        Path(name, "locked").touch()
        yield Path(name)


def remove_abandoned_folders() -> None:
    for folder in Path(gettempdir()).glob(f"{_PREFIX}*"):
        # Another user's can't be read, and a lock that is held times out: both are OSErrors.
        with suppress(OSError):
            if not folder.is_symlink() and (folder / "locked").exists():
                with FileLock(folder / "lock", timeout=0):
                    pass
                shutil.rmtree(folder)
