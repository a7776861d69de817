"""Newswire in the SGML of the LDC's Gigaword corpora: a run of DOC elements with no root.

It isn't XML: attributes may be unquoted, and "&" may be bare or written "&AMP;".
"""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mpvsm_db.errors import SourceError

from .formats import Format, Options
from .markup import without_entities
from .records import Document, Part
from .sources import Source, reading
from .text import MAX_DOCUMENT_BYTES, PART_BYTES, check_utf8, line_blocks

_SIGNATURE = re.compile(rb"(?:\xef\xbb\xbf)?\s*+<DOC(?=\s)(?=[^<>]*\sid\s*=)[^<>]*\stype\s*=")
_START = re.compile(r"<DOC(\s[^<>]*)?>")
_END = "</DOC>"
_ATTRIBUTE = re.compile(r"""\s(id|type)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_PARAGRAPH_BREAK = re.compile(r"</?P>")
_BLANK_LINE = re.compile(r"\n\s*\n")
_TAIL_BYTES = 4096

logger = logging.getLogger("mpvsm")


class _Doc(NamedTuple):
    id: str
    type: str
    markup: str


@dataclass(frozen=True, slots=True)
class Stories:
    docs: Sequence[_Doc]
    share: float

    def read(self) -> Iterator[Document]:
        for doc in self.docs:
            body = _content("TEXT", doc.markup)
            pieces = (_PARAGRAPH_BREAK if "<P>" in body else _BLANK_LINE).split(body)
            text = "\n\n".join(filter(None, map(_unwrapped, pieces)))
            yield Document(doc.id, _unwrapped(_content("HEADLINE", doc.markup)) or None, text)


def _content(element: str, markup: str) -> str:
    return markup.partition(f"<{element}>")[2].partition(f"</{element}>")[0]


def _unwrapped(lines: str) -> str:
    """The wire broke its lines at a fixed width, in mid-sentence."""
    return " ".join(without_entities(lines).split())


def _check(source: Source, head: bytes, options: Options) -> None:
    check_utf8(source, head)
    if not source.is_pipe and not source.compression:
        with source.open(max(0, source.size - _TAIL_BYTES)) as (stream, _):
            tail = stream.read().rstrip()
            if tail.rfind(b"<") > tail.rfind(_END.encode()):
                raise EOFError


def _plan(sources: Iterable[Source], options: Options) -> Iterator[Part]:
    stories: list[_Doc] = []
    size, share = 0, 0.0
    left_out: Counter[str] = Counter()
    for source in sources:
        for docs, block_share in _blocks(source, options):
            share += block_share
            for doc in docs:
                if doc.type == "story":
                    stories.append(doc)
                    size += len(doc.markup)
                else:
                    left_out[doc.type] += 1
                if size >= PART_BYTES:
                    yield Stories(stories, share)
                    stories, size, share = [], 0, 0.0
    if left_out:
        kinds = ", ".join(f"{count:,} of type {kind!r}" for kind, count in left_out.most_common())
        logger.warning("Left out Gigaword documents that aren't stories: %s.", kinds)
    yield Stories(stories, share)


def _blocks(source: Source, options: Options) -> Iterator[tuple[list[_Doc], float]]:
    """Yield the DOCs that end in each block of a source, with the block's share."""
    line = 1
    unfinished: list[str] = []
    for block, _ in line_blocks(source, options):
        *elements, rest = block.text().split(_END)
        if elements:
            elements[0] = "".join([*unfinished, elements[0]])
            unfinished.clear()
        unfinished.append(rest)
        docs = []
        for element in elements:
            docs.append(_doc(element, source, line))
            line += element.count("\n")
        if sum(map(len, unfinished)) > MAX_DOCUMENT_BYTES:
            raise _fault(source, line, f"no {_END} follows in {MAX_DOCUMENT_BYTES >> 20} MB")
        yield docs, block.share
    pending = "".join(unfinished)
    if "<" in pending:
        with reading(source.label):
            raise EOFError
    _refuse_stray_text(pending, source, line)


def _doc(element: str, source: Source, line: int) -> _Doc:
    """Take apart what stands between two end tags, the first of them on `line`."""
    start = _START.search(element)
    before = element[: start.start()] if start else element + _END
    _refuse_stray_text(before, source, line)
    assert start
    line += before.count("\n")
    markup = element[start.end() :]
    if _START.search(markup):
        raise _fault(source, line, f"this DOC is cut short, and another starts before its {_END}")
    attributes = {name: "".join(value) for name, *value in _ATTRIBUTE.findall(start[0][:-1])}
    for name in ("id", "type"):
        if not attributes.get(name):
            raise _fault(source, line, f"this DOC has no {name}")
    return _Doc(attributes["id"], attributes["type"].lower(), markup)


def _refuse_stray_text(between: str, source: Source, line: int) -> None:
    # Joining files with cat leaves their byte order marks between DOCs.
    if stray := re.search(r"[^\s\ufeff].*", between):
        line += between.count("\n", 0, stray.start())
        raise _fault(source, line, f"{stray[0][:40]!r} is outside any DOC")


def _fault(source: Source, line: int, problem: str) -> SourceError:
    return SourceError(
        f"{source.label} is damaged at line {line}: {problem}.",
        'Copy it again, or mend it: each document runs from <DOC id="..." type="..."> to </DOC>.',
    )


GIGAWORD = Format(
    recognizes=lambda _, head: _SIGNATURE.match(head) is not None, check=_check, plan=_plan
)
