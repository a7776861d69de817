"""The Python API: thin over the functions and views of sql/."""

from .database import Database, connect
from .model import Model
from .results import Batch, Rows

__all__ = ["Batch", "Database", "Model", "Rows", "connect"]
