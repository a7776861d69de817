"""Finding the streams of a bzip2 file without its index, and reading them.

Each stream starts on a byte boundary with ten known bytes, too many to turn up by chance.
"""

import io
import re
from collections.abc import Iterator
from functools import partial
from typing import IO

import indexed_bzip2

_STREAM_START = re.compile(rb"BZh[1-9]1AY&SY")
_STREAM_END_BITS = f"{0x177245385090:048b}"
_OUTPUT_BYTES = 1 << 20
_DAMAGE = "Invalid data stream"


def stream_starts(file: IO[bytes], offset: int, length: int) -> Iterator[int]:
    """Yield the offsets of the streams that begin within `length` bytes of `offset`."""
    file.seek(offset)
    return (offset + start.start() for start in _STREAM_START.finditer(file.read(length)))


def ends_whole(file: IO[bytes]) -> bool:
    """Tell whether a file ends as a stream does: a 48-bit mark, a 32-bit checksum and padding."""
    file.seek(-11, io.SEEK_END)
    return _STREAM_END_BITS in "".join(f"{byte:08b}" for byte in file.read())


def decompress(streams: bytes) -> Iterator[bytes]:
    """Decompress whole streams piece by piece, about five times as fast as `bz2` does.

    Raises EOFError if the last is cut, and OSError if one is damaged.
    """
    try:
        with indexed_bzip2.open(io.BytesIO(streams), parallelization=1) as content:
            yield from iter(partial(content.read, _OUTPUT_BYTES), b"")
            used = content.tell_compressed() // 8
    except (RuntimeError, ValueError) as error:
        raise OSError(_DAMAGE) if ends_whole(io.BytesIO(streams)) else EOFError from error
    # It takes a stream that starts with damage for the end of the file.
    if used < len(streams):
        raise OSError(_DAMAGE)
