"""The sections of a report."""

from collections.abc import Iterable, Sequence

from mpvsm_db.evaluation.markdown import markdown_table


def section(title: str, header: Sequence[str], rows: Iterable[Sequence[str]], *notes: str) -> str:
    """A heading, a table with aligned columns, and a paragraph for each note."""
    return "\n\n".join([f"## {title}", markdown_table(header, rows), *notes]) + "\n"
