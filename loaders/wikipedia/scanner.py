"""Cutting a dump's XML into pages without parsing it.

XML escapes every "<" in text, so the bytes `<page>` can only be the tag.
"""

import re
from collections.abc import Iterable, Iterator

from ..sources import OverLimit

_PAGE_START, _PAGE_END = b"<page>", b"</page>"
_REVISION_START, _REVISION_END = b"<revision>", b"</revision>"
_TIMESTAMP = re.compile(rb"<timestamp>([^<]*+)")
_DUMP_END = b"</mediawiki>"
TAIL_BYTES = 4096

# A page with its full history can run to gigabytes.
HISTORY_BYTES = 4 << 20
# Without its old revisions. MediaWiki stores at most 2 MB of text unless it is told otherwise.
MAX_PAGE_BYTES = 64 << 20


def ends_dump(tail: bytes) -> bool:
    """Tell whether the last bytes of some XML close the dump."""
    return _DUMP_END in tail.rpartition(_PAGE_START)[2]


def split_pages(chunks: Iterable[bytes], following: Iterable[bytes] = ()) -> Iterator[bytes]:
    """Yield each page that starts in `chunks`, reading on into `following` to finish the last.

    Raises EOFError if the XML stops inside a page.
    """
    pending = b""
    for chunk in tagged_runs(chunks):
        *pages, pending = (pending + chunk).split(_PAGE_END)
        for page in pages:
            # There is no start where the chunks begin inside a page that is someone else's.
            if (start := page.find(_PAGE_START)) >= 0:
                yield page[start:] + _PAGE_END
        pending = _unfinished_page(pending)

    if not pending:
        return
    for chunk in tagged_runs(following):
        page, end, _ = (pending + chunk).partition(_PAGE_END)
        if not _PAGE_START.startswith(page[: len(_PAGE_START)]):
            return
        if end:
            yield page + end
            return
        pending = _without_old_revisions(page)
    raise EOFError


def tagged_runs(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Join each chunk that is only text to the next, so that a long text is searched once."""
    run = bytearray()
    for chunk in chunks:
        if not run and b"<" in chunk:
            yield chunk
            continue
        run += chunk
        _check_size(len(run))
        if b"<" in chunk:
            yield bytes(run)
            run.clear()
    if run:
        yield bytes(run)


def _check_size(size: int) -> None:
    if size > MAX_PAGE_BYTES:
        raise OverLimit(
            f"a page of over {MAX_PAGE_BYTES >> 20} MB, the limit for one page",
            "Export it again without that page. If no page is so long, the file is damaged.",
        )


def _unfinished_page(xml: bytes) -> bytes:
    """Keep what may be the beginning of a page, be it only "<pa"."""
    if (start := xml.find(_PAGE_START)) >= 0:
        return _without_old_revisions(xml[start:])
    last_tag = xml[xml.rfind(b"<") :]
    return last_tag if _PAGE_START.startswith(last_tag) else b""


def _without_old_revisions(page: bytes) -> bytes:
    if len(page) >= HISTORY_BYTES and _REVISION_END in page:
        header, start, history = page.partition(_REVISION_START)
        *revisions, unfinished = (start + history).split(_REVISION_END)
        newest = max(reversed(revisions), key=_TIMESTAMP.findall, default=b"")
        page = header + newest + _REVISION_END + unfinished
    _check_size(len(page))
    return page
