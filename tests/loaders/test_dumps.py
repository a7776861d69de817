import bz2
import gzip
import io
import lzma
import sys
import tracemalloc
from xml.sax.saxutils import escape

import pytest
from mpvsm_db.loaders.wikipedia import dump, scanner

from mpvsm_db.errors import SourceError
from mpvsm_db.loaders import Document, WikiPage, plan_parts

HEADER = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="de">
  <siteinfo>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="1" case="first-letter">Diskussion</namespace>
      <namespace key="14" case="first-letter">Kategorie</namespace>
    </namespaces>
  </siteinfo>
"""
FOOTER = "</mediawiki>\n"


def revision(text, year=2020):
    return (
        f"<revision><id>999</id><timestamp>{year}-01-01T00:00:00Z</timestamp>"
        f'<text xml:space="preserve">{escape(text)}</text></revision>'
    )


def page(id, title, text=None, ns=0, extra=""):
    namespace = "" if ns is None else f"<ns>{ns}</ns>"
    body = extra + ("" if text is None else revision(text))
    return f"  <page>\n<title>{title}</title>{namespace}<id>{id}</id>{body}</page>\n"


def xml(*pages):
    return (HEADER + "".join(pages) + FOOTER).encode()


def streams(*pieces):
    return b"".join(bz2.compress(p.encode() if isinstance(p, str) else p, 1) for p in pieces)


def in_blocks(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


TEXTS = [f"Größe {n} <page> " + " ".join(map(str, range(n * 7))) for n in range(1, 41)]
PAGES = [page(n, f"Seite {n}", text) for n, text in enumerate(TEXTS, start=1)]
WHOLE = xml(*PAGES)
FORMS = {
    "plain": WHOLE,
    "crlf": WHOLE.replace(b"\n", b"\r\n"),
    "declared": b'\xef\xbb\xbf<?xml version="1.0"?>\n<!-- saved -->\n' + WHOLE,
    "utf-16": WHOLE.decode().encode("utf-16"),
    "utf-16 bz2": bz2.compress(WHOLE.decode().encode("utf-16")),
    "gz": gzip.compress(WHOLE),
    "xz": lzma.compress(WHOLE),
    "bz2": bz2.compress(WHOLE),
    "multistream": streams(HEADER, *PAGES, FOOTER),
    "streams that ignore pages": streams(*in_blocks(WHOLE[:-5], 301), WHOLE[-5:]),
    "one long stream among short": streams(HEADER, *PAGES[:9], "".join(PAGES[9:]), FOOTER),
}


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(dump, "PART_BYTES", 2400)
    monkeypatch.setattr(dump, "CARRIED_BYTES", 2400)
    monkeypatch.setattr(dump, "CHUNK_BYTES", 700)


def test_articles_redirects_and_categories(write, read):
    path = write(
        "wiki.xml",
        xml(
            page(1, "Orion: The Hunter", "Ein [[stern]]. [[Kategorie:Sternbild]]"),
            page(2, "Jäger", "#WEITERLEITUNG [[x]]", extra='<redirect title="Orion: The Hunter"/>'),
            page(3, "Kategorie:Sternbild", "Text [[Kategorie:Himmel]]", ns=14),
            page(4, "Diskussion:Orion", "Gerede", ns=1),
            page(5, "Kategorie:Bild", "#REDIRECT [[:Kategorie:Sternbild]]", ns=14),
            page(6, "Q1", extra="<revision><model>json</model><text>{}</text></revision>"),
        ),
    )
    assert read(path) == [
        Document(
            "1",
            "Orion: The Hunter",
            "Ein stern.",
            WikiPage(0, None, [(4, 9, "Stern")], ["Sternbild"]),
        ),
        Document("2", "Jäger", "", WikiPage(0, "Orion: The Hunter")),
        Document("3", "Sternbild", "", WikiPage(14, categories=["Himmel"])),
        Document("5", "Bild", "", WikiPage(14, "Sternbild")),
    ]


def test_old_schemas_have_no_namespace_or_redirect_title(write, read):
    pages = [
        page(1, "Orion: The Hunter", "# [[Liste]]", ns=None),
        page(2, "Diskussion:Orion", "Gerede", ns=None),
        page(3, "Kategorie:Obst", "", ns=None),
        page(4, "A", "#WEITERLEITUNG [[b_c#Teil]]", ns=None, extra="<redirect />"),
        page(5, "B c", "#redirect: [[A]]", ns=None),
    ]
    documents = read(write("wiki.xml", xml(*pages)))
    assert [(d.title, d.wiki.namespace, d.wiki.redirect_to) for d in documents] == [
        ("Orion: The Hunter", 0, None),
        ("Obst", 14, None),
        ("A", 0, "B c"),
        ("B c", 0, "A"),
    ]


def test_title_case_follows_the_dump(write, read):
    content = xml(page(1, "a", "[[b]] [[Kategorie:c]]"))
    content = content.replace(b'"0" case="first-letter"', b'"0" case="case-sensitive"')
    (document,) = read(write("wiktionary.xml", content))
    assert (document.wiki.links, document.wiki.categories) == ([(0, 1, "b")], ["C"])


def test_an_export_without_siteinfo(write, read):
    path = write("export.xml", f"<mediawiki>{page(1, 'A', 'x [[Category:B]]')}</mediawiki>")
    assert read(path)[0].wiki.categories == ["B"]


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_each_page_once_whatever_its_name(write, read, form):
    path = write("download.csv", FORMS[form])
    assert [document.text for document in read(path)] == TEXTS
    shares = [part.share for part in plan_parts([path])]
    assert len(shares) > 3
    assert sum(shares) == pytest.approx(1)


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("form", ["plain", "multistream", "streams that ignore pages"])
def test_workers_do_the_decompressing_where_they_can(write, form):
    assert {type(part) for part in plan_parts([write("wiki", FORMS[form])])} == {dump.ByteRange}


def test_a_part_may_end_at_any_byte():
    content = xml(*PAGES[:3])
    expected = list(scanner.split_pages([content]))
    assert len(expected) == 3
    for cut in range(len(content)):
        first = scanner.split_pages([content[:cut]], in_blocks(content[cut:], 50))
        assert [*first, *scanner.split_pages([content[cut:]])] == expected


@pytest.mark.parametrize("form", ["plain", "multistream", "gz"])
def test_a_dump_on_standard_input(read, monkeypatch, form):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FORMS[form])))
    assert [document.text for document in read("-")] == TEXTS


def test_only_the_newest_revision_counts(write, read):
    history = revision("old", 2001) + revision("newest", 2009) + revision("imported", 2005)
    assert read(write("wiki.xml", xml(page(1, "A", extra=history))))[0].text == "newest"


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_a_long_history_is_not_held_in_memory(write, monkeypatch, compress):
    monkeypatch.setattr(scanner, "HISTORY_BYTES", 10_000)
    old = revision("old " * 500, 2001) * 400
    content = xml(page(1, "A", extra=old + revision("newest") + old), page(2, "B", "next"))
    path = write("history", compress(content))
    tracemalloc.start()
    texts = [document.text for part in plan_parts([path]) for document in part.read()]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert texts == ["newest", "next"]
    assert peak < len(content) / 3


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kept", [0.3, 0.9, 0.998])
def test_a_cut_dump_is_named_as_cut(write, read, form, kept):
    path = write("wiki.xml", FORMS[form][: int(len(FORMS[form]) * kept) | 1])
    with pytest.raises(SourceError, match=r"wiki\.xml is cut short"):
        read(path)


@pytest.mark.parametrize(
    "content",
    [WHOLE[: -len(FOOTER)], streams(HEADER, *PAGES), streams(HEADER), FORMS["multistream"][:-20]],
    ids=["after a page", "after a stream", "after the header", "inside a stream"],
)
def test_a_cut_is_found_before_anything_is_read(write, content):
    with pytest.raises(SourceError, match="cut short"):
        plan_parts([write("wiki.xml", content)])


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress])
def test_xml_that_was_cut_before_it_was_compressed(write, read, compress):
    with pytest.raises(SourceError, match="cut short"):
        read(write("wiki.xml", compress(WHOLE[: -len(FOOTER)])))


@pytest.mark.parametrize("offset", [0, 30])
def test_a_damaged_stream_is_never_skipped(write, read, offset):
    damaged = bytearray(streams(PAGES[1]))
    damaged[offset] ^= 0xFF
    content = streams(HEADER, *PAGES[2:] * 3) + damaged + streams(PAGES[0], FOOTER)
    with pytest.raises(SourceError, match=r"wiki\.bz2 is damaged"):
        read(write("wiki.bz2", content))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (WHOLE.replace("Größe 2 ".encode(), b"a & b"), "damaged XML in the page 'Seite 2'"),
        (WHOLE.replace(b"<ns>0", b"<ns>x"), "damaged XML in the page 'Seite 1'"),
        (WHOLE.replace(b"</case>", b""), "damaged <siteinfo>"),
        (xml(), "no pages"),
        (xml(page(1, "A", extra='<revision><text bytes="5" id="7" /></revision>')), "metadata"),
    ],
    ids=["ampersand", "namespace", "siteinfo", "empty", "stub"],
)
def test_an_unusable_dump_says_why(write, read, content, message):
    with pytest.raises(SourceError, match=message):
        read(write("wiki.xml", content))


def test_an_index_is_no_source(write, read, caplog):
    pages = write("dumps/wiki-multistream.xml.bz2", FORMS["multistream"])
    index = write("dumps/wiki-multistream-index.txt.bz2", streams("600:1:Seite 1\n"))
    assert len(read("dumps")) == len(read(index, pages)) == len(PAGES)
    assert not caplog.records
    with pytest.raises(SourceError, match="index of a multistream dump"):
        read(index)
