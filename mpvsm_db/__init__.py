"""Word senses that answer in SQL."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import (
    BuildError,
    BuildStoppedError,
    DatabaseError,
    ExportError,
    MpvsmError,
    QueryError,
    SourceError,
    UnknownCorpusError,
    UnknownModelError,
    UnknownWordError,
)

# A wheel holds loaders/, schema/ and sql/ inside this package; a checkout holds them beside it.
if not (Path(__file__).parent / "sql").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

__all__ = [
    "Batch",
    "BuildError",
    "BuildStoppedError",
    "Database",
    "DatabaseError",
    "ExportError",
    "Model",
    "MpvsmError",
    "QueryError",
    "Rows",
    "SourceError",
    "UnknownCorpusError",
    "UnknownModelError",
    "UnknownWordError",
    "connect",
]

if TYPE_CHECKING:
    from .client import Batch, Database, Model, Rows, connect
else:

    def __getattr__(name: str) -> object:
        # On first use, so that `mpvsm --help` and the loaders don't wait for psycopg.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(".client", __name__), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
