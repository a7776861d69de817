"""Finding the streams of a bzip2 file without its index.

Each stream starts on a byte boundary with ten known bytes, too many to turn up by chance.
"""

import bz2
import os
import re
from collections.abc import Iterable, Iterator
from typing import IO

_STREAM_START = re.compile(rb"BZh[1-9]1AY&SY")
_STREAM_END_BITS = f"{0x177245385090:048b}"
_OUTPUT_BYTES = 1 << 20


def stream_starts(file: IO[bytes], offset: int, length: int) -> Iterator[int]:
    """Yield the offsets of the streams that begin within `length` bytes of `offset`."""
    file.seek(offset)
    return (offset + start.start() for start in _STREAM_START.finditer(file.read(length)))


def ends_whole(file: IO[bytes]) -> bool:
    """Tell whether a file ends as a stream does: a 48-bit mark, a 32-bit checksum and padding."""
    file.seek(-11, os.SEEK_END)
    return _STREAM_END_BITS in "".join(f"{byte:08b}" for byte in file.read())


def decompress(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Decompress whole streams piece by piece. Raises EOFError if the last is cut.

    `bz2.open` won't do: it takes a stream that starts with damage for the end of the file.
    """
    decompressor = None
    for chunk in chunks:
        while chunk or (decompressor and not decompressor.needs_input):
            decompressor = decompressor or bz2.BZ2Decompressor()
            yield decompressor.decompress(chunk, _OUTPUT_BYTES)
            chunk = b""
            if decompressor.eof:
                chunk, decompressor = decompressor.unused_data, None
    if decompressor:
        raise EOFError
