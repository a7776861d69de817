"""Readers that turn sources into documents."""

from .planning import plan_parts
from .records import Document, Link, Part, WikiPage

__all__ = ["Document", "Link", "Part", "WikiPage", "plan_parts"]
