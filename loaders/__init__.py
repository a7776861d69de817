"""Readers that turn sources into documents."""

from .digests import digest_of, fingerprints, only
from .discovery import fetched
from .kept import common_type, type_of
from .options import LoadOptions
from .plans import Plan, file_stamp, lasting_name, open_plan, plan_parts, plan_rows, plan_texts
from .records import WIKI_TABLES, Document, Link, Part, WikiPage
from .text import text_parts
from .wikimedia.names import names_a_wiki
from .wikipedia.dump import XmlPart
from .wikipedia.site import NAMESPACE_NAMES
from .wikipedia.sql_dump import TablePart

__all__ = [
    "NAMESPACE_NAMES",
    "WIKI_TABLES",
    "Document",
    "Link",
    "LoadOptions",
    "Part",
    "Plan",
    "TablePart",
    "WikiPage",
    "XmlPart",
    "common_type",
    "digest_of",
    "fetched",
    "file_stamp",
    "fingerprints",
    "lasting_name",
    "names_a_wiki",
    "only",
    "open_plan",
    "plan_parts",
    "plan_rows",
    "plan_texts",
    "text_parts",
    "type_of",
]
