"""A word's senses, laid out for a terminal."""

import re
import shutil
import textwrap
from contextlib import suppress

import click

from ..client import Model, Rows
from ..client.records import ConcordanceLine, Sense
from ..client.tables import inert
from ..errors import DatabaseError
from .output import counted

_NARROWEST, _WIDEST = 60, 100
_BAR_WIDTH = 10
_MARGIN = len("  100% ") + _BAR_WIDTH + 1
_LONGEST_TITLE = 24
_COLOURS = ("cyan", "green", "yellow", "magenta", "blue", "red")


def print_senses(model: Model, word: str) -> None:
    """Print each sense's share, label, synonyms, keywords and most typical use."""
    senses = model.senses(word)
    examples = _examples(model, word, senses)
    room = min(max(shutil.get_terminal_size().columns, _NARROWEST), _WIDEST) - _MARGIN
    uses = counted(sum(sense.occurrences for sense in senses), "use")
    summary = f"{counted(len(senses), 'sense')} in {uses}, by model {model.name!r}"
    lines = [f"{click.style(inert(word), bold=True)}: {summary}"]
    for place, sense in enumerate(senses):
        colour = _COLOURS[place % len(_COLOURS)]
        bar = click.style(f"{'█' * max(1, round(sense.share * _BAR_WIDTH)):{_BAR_WIDTH}}", colour)
        number = f"  sense {sense.sense_id}"
        label = click.style(_listed([sense.label], room - len(number)), colour, bold=True)
        lines += ["", f"  {sense.share:4.0%} {bar} {label}{click.style(number, dim=True)}"]
        in_label = sense.label.split(", ")
        details = {
            "synonyms": _listed(sense.synonyms, room),
            "keywords": _listed([k for k in sense.keywords if k not in in_label], room),
            "example": _quotation(examples.get(sense.sense_id), room, colour),
        }
        lines += [
            click.style(f"{title:>{_MARGIN - 1}} ", dim=True) + text
            for title, text in details.items()
            if text
        ]
    click.echo("\n".join(lines))


def _examples(model: Model, word: str, senses: Rows[Sense]) -> dict[int, ConcordanceLine]:
    # The corpus may be closed to someone who can use the model.
    with suppress(DatabaseError):
        found = model.concordance(word, [sense.sense_id for sense in senses], n=1)
        return {lines[0].sense_id: lines[0] for lines in found if lines}
    return {}


def _listed(words: list[str], room: int) -> str:
    return textwrap.shorten(inert(", ".join(words)), room, placeholder="").rstrip(",")


def _quotation(line: ConcordanceLine | None, room: int, colour: str) -> str:
    """As much of the sentence around the word as fits, and where it is from."""
    if line is None:
        return ""
    source = f" ({_ending_cut(inert(line.title or line.document), _LONGEST_TITLE)})"
    left, match, right = (
        inert(re.sub(r"\s+", " ", text))
        for text in (line.left_context, line.match, line.right_context)
    )
    spare = max(2, room - len(source) - len(match))
    left = _ending_cut(left[::-1], max(spare // 2, spare - len(right)))[::-1]
    right = _ending_cut(right, max(1, spare - len(left)))
    return left + click.style(match, colour, bold=True) + right + click.style(source, dim=True)


def _ending_cut(text: str, limit: int) -> str:
    """Cut between words where the script has spaces."""
    if len(text) <= limit:
        return text
    return (text[:limit].rpartition(" ")[0] or text[: limit - 1]) + "…"
