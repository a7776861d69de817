"""Dividing a MediaWiki XML dump into parts.

Where the file can be entered in the middle, a part is a range of its bytes and the worker does the
decompressing. Elsewhere the planner decompresses, and a part holds the pages' XML.
"""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from xml.etree import ElementTree

from mpvsm_db.errors import SourceError

from ..formats import Format, Options
from ..records import Document, Part
from ..sources import Source, reading
from . import multistream
from .pages import read_page
from .scanner import TAIL_BYTES, ends_dump, split_pages, tagged_runs
from .site import Site

# About one batch of text. Smaller parts would store more rows, as each has one for every word.
PART_BYTES = 32 << 20
# For parts that carry their XML, several of which wait in memory for each worker.
CARRIED_BYTES = 12 << 20
# Wikipedia's XML shrinks to between a quarter and a fifth under bzip2.
BZIP2_RATIO = 4
CHUNK_BYTES = 1 << 20

_ROOT = re.compile(r"\s*+(?:(?:<\?.*?\?>|<!--.*?-->)\s*+)*+<mediawiki[\s>]", re.DOTALL)
_SITEINFO = re.compile(r"<siteinfo>.*?</siteinfo>", re.DOTALL)
_STUB_TEXT = re.compile(rb'<text(?=[^<>]* id=")(?=[^<>]* bytes="[1-9])[^<>]*/>')
# A stream this small may hold only the end of the closing tag, so it stays with the one before.
_SCRAP_BYTES = 100


@dataclass(frozen=True, slots=True)
class ByteRange:
    """The pages that start in a range of a plain file, or in some streams of a bzip2 file."""

    source: Source
    site: Site
    start: int
    stop: int
    share: float

    @property
    def label(self) -> str:
        return self.source.label

    def read(self) -> Iterator[Document]:
        own = _xml_between(self.source, self.start, self.stop)
        if self.stop == self.source.size:
            own = _to_the_closing_tag(own)
        following = _xml_from(self.source, self.stop)
        with reading(self.source.label):
            yield from _documents(split_pages(own, following), self.site, self.source.label)


@dataclass(frozen=True, slots=True)
class PageBatch:
    """Pages that the planner has already decompressed."""

    label: str
    site: Site
    pages: Sequence[bytes]
    share: float

    def read(self) -> Iterator[Document]:
        return _documents(self.pages, self.site, self.label)


XmlPart = ByteRange | PageBatch


def _documents(pages: Iterable[bytes], site: Site, label: str) -> Iterator[Document]:
    for xml in pages:
        try:
            document = read_page(ElementTree.fromstring(xml), site)
        except ElementTree.ParseError as error:
            title = xml.partition(b"<title>")[2].partition(b"<")[0][:255].decode(errors="replace")
            raise SourceError(
                f"{label} has damaged XML in the page {title!r}: {error}.",
                "Download or export it again.",
            ) from error
        if document:
            yield document


def _encoding(head: bytes) -> str:
    """XML is UTF-8 unless it starts with the byte order mark of UTF-16."""
    return "utf-16" if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def _is_dump(source: Source, head: bytes) -> bool:
    return bool(_ROOT.match(head.decode(_encoding(head), errors="replace")))


def _read_site(source: Source, head: bytes) -> Site:
    siteinfo = _SITEINFO.search(head.decode(_encoding(head), errors="replace"))
    try:
        return Site.from_siteinfo(ElementTree.fromstring(siteinfo[0])) if siteinfo else Site()
    except (ElementTree.ParseError, ValueError) as error:
        raise SourceError(
            f"{source.label} has a damaged <siteinfo>: {error}.", "Download or export it again."
        ) from error


def _has_ranges(source: Source, head: bytes) -> bool:
    return (
        not source.is_pipe and source.compression in (None, "bz2") and _encoding(head) != "utf-16"
    )


def _xml_between(source: Source, start: int, stop: int) -> Iterator[bytes]:
    chunks = source.stored_chunks(start, stop, CHUNK_BYTES)
    yield from multistream.decompress(b"".join(chunks)) if source.compression else chunks


def _xml_from(source: Source, start: int) -> Iterator[bytes]:
    with source.open(start) as (stream, _):
        yield from iter(partial(stream.read, CHUNK_BYTES), b"")


def _check(source: Source, head: bytes, options: Options) -> None:
    _read_site(source, head)
    if _STUB_TEXT.search(head) or b"<logitem>" in head:
        raise SourceError(
            f"{source.label} is a dump of metadata, without the pages' text.",
            "Give the dump that has pages-articles in its name.",
        )
    if b"</mediawiki>" in head and b"<page>" not in head:
        raise SourceError(f"{source.label} is a dump with no pages.", "Export it again.")
    if _has_ranges(source, head):
        _check_ending(source)


def _check_ending(source: Source) -> None:
    """Notice a cut download now, where its last bytes show it, and not after hours of loading."""
    with reading(source.label), open(source.path, "rb") as file:
        starts = [max(0, source.size - TAIL_BYTES)]
        if source.compression:
            if not multistream.ends_whole(file):
                raise EOFError
            window = max(0, source.size - CHUNK_BYTES)
            starts = list(multistream.stream_starts(file, window, CHUNK_BYTES))
        # The closing tag may lie across the last two streams.
        endings = (_xml_between(source, start, source.size) for start in starts[:-3:-1])
        tails = map(_tail, map(tagged_runs, endings))
        if starts and not any(map(ends_dump, tails)):
            raise EOFError


def _tail(chunks: Iterable[bytes]) -> bytes:
    tail = b""
    for chunk in chunks:
        tail = (tail + chunk[-TAIL_BYTES:])[-TAIL_BYTES:]
    return tail


def _plan(sources: Iterable[Source], options: Options) -> Iterator[Part]:
    for source in sources:
        head = source.head()
        site = _read_site(source, head)
        with reading(source.label):
            start = 0
            if _has_ranges(source, head):
                for stop in _range_ends(source):
                    yield ByteRange(source, site, start, stop, options.share(stop - start))
                    start = stop
                if start == source.size:
                    continue
            yield from _batches(source, site, start, _encoding(head), options)


def _range_ends(source: Source) -> Iterator[int]:
    """Yield the end of each range, stopping early at a stream that is too long for one part."""
    parts = source.size * (BZIP2_RATIO if source.compression else 1) / PART_BYTES
    # Even ranges end together, and a file of half a part is already worth two workers.
    count = max(round(parts), 2) if parts > 0.5 else 1
    step = source.size // count
    with open(source.path, "rb") as file:
        for end in (number * step for number in range(1, count)):
            if source.compression:
                start = next(multistream.stream_starts(file, end, step), None)
                if start is None:
                    return
                if source.size - start < _SCRAP_BYTES:
                    break
                end = start
            yield end
    yield source.size


def _batches(
    source: Source, site: Site, start: int, encoding: str, options: Options
) -> Iterator[PageBatch]:
    with source.open(start) as (stream, tell):
        chunks: Iterable[bytes] = iter(partial(stream.read, CHUNK_BYTES), b"")
        if encoding == "utf-16":
            decoder = codecs.getincrementaldecoder(encoding)()
            chunks = (decoder.decode(chunk).encode() for chunk in chunks)
        pages: list[bytes] = []
        size = 0
        for page in split_pages(_to_the_closing_tag(chunks)):
            if size >= CARRIED_BYTES:
                yield PageBatch(source.label, site, pages, options.share(tell() - start))
                pages, size, start = [], 0, tell()
            pages.append(page)
            size += len(page)
        yield PageBatch(source.label, site, pages, options.share(source.size - start))


def _to_the_closing_tag(chunks: Iterable[bytes]) -> Iterator[bytes]:
    tail = b""
    for chunk in chunks:
        tail = _tail([tail, chunk])
        yield chunk
    if not ends_dump(tail):
        raise EOFError


MEDIAWIKI_DUMP = Format(recognizes=_is_dump, check=_check, plan=_plan)
