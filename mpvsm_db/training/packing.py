"""A file format for large values, whose arrays are mapped and not copied when it is read."""

import io
import mmap
import pickle
import struct
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import BuildError

_ALIGNMENT = 64
_SIZE = struct.Struct("<q")

_FOREIGN_PARTS = {
    *(("numpy", name) for name in ("dtype", "ndarray")),
    *(("numpy._core.multiarray", name) for name in ("_reconstruct", "scalar")),
    ("numpy._core.numeric", "_frombuffer"),
    ("scipy.sparse._csr", "csr_array"),
    *(("builtins", name) for name in ("range", "slice")),
}
_OWN_PACKAGES = ("mpvsm_db.algorithms.", "mpvsm_db.training.")


def pack(value: object, file: BinaryIO) -> None:
    """Write the pickle and then each array, aligned, with its size before it."""
    buffers: list[pickle.PickleBuffer] = []
    structure = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    for piece in (memoryview(structure), *(buffer.raw() for buffer in buffers)):
        file.write(_SIZE.pack(len(piece)))
        file.write(bytes(-file.tell() % _ALIGNMENT))
        file.write(piece)


def unpack(path: Path) -> Any:
    """Map a value. Its memory is given back when the last reference to it goes."""
    with path.open("rb") as file:
        # Copy-on-write, because numba compiles a function again for read-only arrays.
        view = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    pieces, end = [], 0
    while end < len(view):
        [size] = _SIZE.unpack_from(view, end)
        start = end + _SIZE.size + -(end + _SIZE.size) % _ALIGNMENT
        end = start + size
        pieces.append(view[start:end])
    return _DataUnpickler(io.BytesIO(pieces[0]), buffers=pieces[1:]).load()


class _DataUnpickler(pickle.Unpickler):
    """Values come back from a database that others may write to, so they may name only data."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in _FOREIGN_PARTS:
            return super().find_class(module, name)
        if module.startswith(_OWN_PACKAGES) and "." not in name:
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module and _is_data(found):
                return found
        raise BuildError(
            f"A recorded result names {module}.{name}, which is not one of mpvsm's values.",
            "Run the command again, which now starts afresh.",
        )


def _is_data(kind: type) -> bool:
    return is_dataclass(kind) or issubclass(kind, tuple) or kind.__module__.endswith("stored_model")
