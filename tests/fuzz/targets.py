"""What must hold of each parser for any bytes. A parser may refuse them with an MpvsmError."""

import bz2
import io
import math
from contextlib import suppress
from datetime import UTC
from pathlib import Path

import numpy as np
from mpvsm_db.loaders.markup import without_html
from mpvsm_db.loaders.tables.dates import parse_date
from mpvsm_db.loaders.wikipedia import multistream
from mpvsm_db.loaders.wikipedia.scanner import split_pages
from mpvsm_db.loaders.wikipedia.site import MAX_TITLE_LENGTH, Site
from mpvsm_db.loaders.wikipedia.wikitext import clean

from mpvsm_db.algorithms.locating import locate_words
from mpvsm_db.algorithms.segmentation import PASSAGE_LENGTH, blank_control_characters, passages
from mpvsm_db.algorithms.tokens import tokenize
from mpvsm_db.db.connection import parse_url
from mpvsm_db.errors import MpvsmError
from mpvsm_db.evaluation.reading import read_judgements
from mpvsm_db.loaders import TablePart, plan_parts
from mpvsm_db.options import DATE_ORDERS
from mpvsm_db.training.priors.vector_files import VectorFile

_SITE = Site()


def check_links(text, links):
    edges = [0, *(edge for start, end, _ in links for edge in (start, end)), len(text)]
    assert edges == sorted(edges), "spans overlap or leave the text"
    assert all(start < end for start, end, _ in links), "a span is empty"
    assert all(title.strip() for *_, title in links), "a link has no target"
    assert all(len(title) <= MAX_TITLE_LENGTH for *_, title in links), "a target is too long"


def wikitext(data, folder):
    written = _text(data)
    text, links, categories = clean(written, _SITE)
    check_links(text, links)
    assert "\x01" not in text, "an anchor's mark is left"
    assert all(map(str.strip, categories)), "a category has no name"
    assert len(text) <= 4 * len(written), "the text has multiplied"


def xml_dump(data, folder):
    _load(folder / "wiki.xml", data)


def page_scanner(data, folder):
    """Whole pages are found once each, however the XML is cut into ranges and chunks."""
    bodies = data.replace(b"<", b"&lt;").split(b"\n")
    pages = [b"<page>%s</page>" % body for body in bodies]
    xml = b"<mediawiki>%s</mediawiki>" % b"\n".join(pages)
    cut, size = sum(data) % len(xml), 1 + len(xml) // 20
    first, second = _chunks(xml[:cut], size), _chunks(xml[cut:], size)
    assert [*split_pages(first, second), *split_pages(second)] == pages, "a page is lost"


def bzip2_streams(data, folder):
    """Streams are found and read as they were written, and damage is never taken for an end."""
    streams = [bz2.compress(piece, 1) for piece in data.split(b"\n", 3) if piece]
    packed = b"".join(streams)
    starts = list(multistream.stream_starts(io.BytesIO(packed), 0, len(packed)))
    assert starts == [len(b"".join(streams[:n])) for n in range(len(streams))], "a stream is lost"
    whole = b"".join(multistream.decompress(packed))
    assert whole == bz2.decompress(packed), "the content has changed"
    _load(folder / "wiki.xml.bz2", packed)
    _load(folder / "wiki.xml.bz2", packed[: sum(data) % (len(packed) + 1)] + data[:4])


def sql_dump(data, folder):
    _load(folder / "table.sql", data)


def gigaword(data, folder):
    _load(folder / "news.sgml", data)


def markup(data, folder):
    written = _text(data)
    text = without_html(written)
    assert "<" in written or "&" in written or text == written, "plain text has changed"
    assert len(text) <= 2 * len(written), "the text has multiplied"


def delimited(data, folder):
    _load(folder / "rows.csv", data)
    _load(folder / "rows.tsv", data, text="text", id="id", date="date", skip_bad_rows=True)


def json_lines(data, folder):
    _load(folder / "rows.jsonl", data, text="text", keep="tags")


def dates(data, folder):
    for order in (None, *DATE_ORDERS):
        try:
            moment = parse_date.__wrapped__(_text(data), order)
        except ValueError:
            continue
        if moment:
            assert moment.tzinfo is UTC, "a date isn't in UTC"
            assert parse_date(moment.isoformat(), None) == moment, "a date doesn't read back"


def judgements(data, folder):
    """A form feed starts the file of labels that some sets have beside them."""
    items, _, labels = data.partition(b"\f")
    _write(folder / "set" / "dev.gold.txt", labels)
    for judged in read_judgements(_write(folder / "set" / "dev.data.txt", items)):
        assert judged.items, "a set is empty"
        assert all(math.isfinite(getattr(item, "rating", 0)) for item in judged.items), "a rating"
        list(judged.words())


def vector_files(data, folder):
    for name in ("vectors.txt", "vectors.bin"):
        with suppress(MpvsmError):
            file = VectorFile.at(_write(folder / name, data))
            known, vectors = file.vectors(["the", "crane"], None, None, lambda *_: None)
            assert known.sum() == len(vectors), "words and vectors differ in number"
            assert np.isfinite(vectors).all(), "a vector isn't finite"


def tokens(data, folder):
    """Cutting a text into passages changes no word. Padding brings a cut into the data."""
    text, _ = blank_control_characters(" " * (PASSAGE_LENGTH - sum(data) % 200) + _text(data))
    words, end = [], 0
    for passage in passages(text):
        assert end == passage.start < passage.end <= end + PASSAGE_LENGTH, "passages don't tile"
        piece, end = text[passage.start : passage.end], passage.end
        assert all(0 <= start < len(piece) for start in passage.sentence_starts), "a sentence"
        located = locate_words(piece)
        assert (located.starts + located.lengths <= len(piece)).all(), "a word leaves its passage"
        words += [located.words[word] for word in located.word_ids]
    assert end == len(text), "the end is lost"
    assert words == tokenize(text), "a cut has changed a word"


def database_url(data, folder):
    """Only parsed: nothing is connected to."""
    try:
        parse_url(_text(data))
    except MpvsmError as error:
        assert "s3cret" not in str(error), "the password is shown"  # noqa: PT017


TARGETS = [
    *(wikitext, xml_dump, page_scanner, bzip2_streams, sql_dump, gigaword, markup, delimited),
    *(json_lines, dates, judgements, vector_files, tokens, database_url),
]


def run(target, data, folder):
    with suppress(MpvsmError):
        target(data, folder)


def _text(data):
    return data.decode(errors="ignore")


def _chunks(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


def _write(path: Path, data):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    return path


def _load(path, data, **options):
    with suppress(MpvsmError):
        for part in plan_parts([_write(path, data)], **options):
            if isinstance(part, TablePart):
                assert len(set(map(len, part.columns().values()))) == 1, "columns differ in length"
            for document in part.read():
                check_links(document.text, document.wiki.links if document.wiki else [])
