"""How the program ends when something goes wrong: a cause, a remedy, and no traceback."""

import errno
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from ..errors import MpvsmError
from .output import note

_SIGNAL_STATUS_BASE = 128
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _Terminated(KeyboardInterrupt):
    """A kind of Ctrl-C, so that psycopg cancels its query and a build clears up."""


def interrupt_on_sigterm() -> None:
    def interrupt(*_: object) -> NoReturn:
        raise _Terminated

    signal.signal(signal.SIGTERM, interrupt)


@contextmanager
def reporting_failures() -> Iterator[None]:
    try:
        yield
    except MpvsmError as error:
        _fail(f"Error: {error}")
    except KeyboardInterrupt as interruption:
        number = signal.SIGTERM if isinstance(interruption, _Terminated) else signal.SIGINT
        _fail(
            f"Interrupted by {number.name}.\nEarlier models still answer. Run it again to resume.",
            _SIGNAL_STATUS_BASE + number,
        )
    except MemoryError:
        _fail("Error: Out of memory.\nUse fewer --workers, or ask for fewer rows.")
    except BrokenPipeError:
        raise  # click exits quietly
    except OSError as error:
        _drop_unwritable_output()
        where = f": {error.filename}" if error.filename else ""
        remedy = (
            "Free some space for the output, or for a build's scratch files, which go in TMPDIR."
            if error.errno in _NO_ROOM
            else "Put that right and try again."
        )
        _fail(f"Error: {error.strerror or error}{where}.\n{remedy}")


def _drop_unwritable_output() -> None:
    """Otherwise Python would try to write it again as it exits, and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str, status: int = 1) -> NoReturn:
    with suppress(OSError):
        note(message)
    sys.exit(status)
