"""The `mpvsm` command. Commands import what they need late, so that each starts quickly."""

from .program import main

__all__ = ["main"]
