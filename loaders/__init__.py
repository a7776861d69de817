"""Readers that turn sources into documents."""

from .planning import plan_parts
from .records import Document, Link, Part, WikiPage
from .text import text_parts

__all__ = ["Document", "Link", "Part", "WikiPage", "plan_parts", "text_parts"]
