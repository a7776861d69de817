"""Tables that read as well in a terminal as on a page."""

from collections.abc import Iterable, Sequence


def section(title: str, header: Sequence[str], rows: Iterable[Sequence[str]], *notes: str) -> str:
    """A heading, a table with aligned columns, and a paragraph for each note."""
    body = list(rows)
    widths = [max(3, *map(len, column)) for column in zip(header, *body, strict=True)]
    lines = (
        "| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) + " |"
        for row in (header, ["-" * width for width in widths], *body)
    )
    return "\n\n".join([f"## {title}", "\n".join(lines), *notes]) + "\n"
