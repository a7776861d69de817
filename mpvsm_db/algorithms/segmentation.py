"""Cutting text into sentences and passages."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from .tokens import MAX_WORD_LENGTH, TOKEN

# PostgreSQL compresses only rows of over 2 kB. Four of this length then fill a page.
PASSAGE_LENGTH = 2400

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
# One leading class lets the regex engine skip ahead quickly. A full stop after an initial or a
# two-letter title (J. Smith, e.g. this, Dr. No) ends nothing.
_SENTENCE_END = re.compile(
    r"""[.!?\n。।؟](?:
        (?<=\n)[ \t\r]*\n\s*
      | (?<=。)\s*
      | (?<!\n)(?<![^\w'’][A-Za-z]\.)(?<!\b[A-Z][rst]\.)(?<!\bMrs\.)(?<!\bvs\.)["'”’)\]]*\s+
    )""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Passage:
    """A run of whole sentences, or a piece of a very long one."""

    start: int
    end: int
    sentences_before: int
    """How many of the document's sentences start before it does."""
    sentence_starts: list[int]
    """Counted from its own start."""


def blank_control_characters(text: str) -> tuple[str, int]:
    """Put a space for each, which keeps every offset, and count them."""
    return _CONTROL.subn(" ", text)


def passages(text: str) -> Iterator[Passage]:
    """Cover the whole text, cutting between sentences where possible and never inside a word."""
    starts = [
        0,
        *(end for found in _SENTENCE_END.finditer(text) if (end := found.end()) < len(text)),
    ]
    start = first = 0
    while start < len(text):
        limit = start + PASSAGE_LENGTH
        last = bisect_right(starts, limit, first)
        if limit >= len(text):
            end = len(text)
        elif starts[last - 1] > start:
            last -= 1
            end = starts[last]
        else:
            end = _cut_between_words(text, start, limit)
        yield Passage(start, end, first, [offset - start for offset in starts[first:last]])
        start, first = end, last


def _cut_between_words(text: str, start: int, limit: int) -> int:
    for token in TOKEN.finditer(text, start, limit + 2 * MAX_WORD_LENGTH):
        if token.start() < limit < token.end():
            if token.start() > start:
                return token.start()
            # It fills the passage, so cut where its tail is still too long to be a word.
            return min(limit, token.end() - MAX_WORD_LENGTH - 2)
    return limit
