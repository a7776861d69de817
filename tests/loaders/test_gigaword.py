"""Gigaword's SGML, on made-up newswire."""

import bz2
import gzip
import io
import lzma
import sys
from types import SimpleNamespace

import pytest

from mpvsm_db import SourceError
from mpvsm_db.loaders import Document, plan_parts

WIRE = """\
<DOC id="XYZ_ENG_20010203.0001" type="story" >
<HEADLINE>
Mill &amp; Pond Ltd
buys a crane
</HEADLINE>
<DATELINE>
LEEDS, Feb 3 (XYZ)
</DATELINE>
<TEXT>
<P>
The crane lifts R&D gear, law&regulation
books &AMP; caf&#233; chairs &UR; at &lt;P&gt; 5 < 6.
</P>
<P>
It's written &amp;amp; in Málaga.
</P>
</TEXT>
</DOC>
<DOC id="XYZ_ENG_20010203.0002" type="advis" >
<TEXT>
Editors: a photo follows.
</TEXT>
</DOC>
<DOC type='story' id=XYZ_ENG_20010203.0003>
<TEXT>
A heron
waded.

It left.
</TEXT>
</DOC>
"""
STORIES = [
    Document(
        "XYZ_ENG_20010203.0001",
        "Mill & Pond Ltd buys a crane",
        "The crane lifts R&D gear, law&regulation books & café chairs &UR; at <P> 5 < 6."
        "\n\nIt's written &amp; in Málaga.",
    ),
    Document("XYZ_ENG_20010203.0003", None, "A heron waded.\n\nIt left."),
]


def doc(id, text="Rain fell.", type="story"):
    return f'<DOC id="{id}" type="{type}" >\n<TEXT>\n<P>\n{text}\n</P>\n</TEXT>\n</DOC>\n'


@pytest.mark.parametrize("name", ["xyz_eng_200102", "news.sgml", "news.xml"])
@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_stories_are_read_whatever_the_name_and_compression(read, write, name, compress):
    assert read(write(name, compress(WIRE.encode()))) == STORIES


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + WIRE.replace("\n", "\r\n"),
        f"\n\n{WIRE}\n \n",
        WIRE.rstrip(),
        WIRE.replace(">\n<", "><"),
        WIRE.replace("</DOC>\n", "</DOC>\n\ufeff"),
    ],
    ids=["windows", "blank lines", "no last line end", "tags run together", "joined files"],
)
def test_layout_does_not_matter(read, write, saved):
    assert read(write("news", saved)) == read("news", lines=True) == STORIES


def test_standard_input(read, monkeypatch):
    piped = io.BytesIO(gzip.compress(WIRE.encode()))
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=piped))
    assert read("-") == STORIES


def test_other_types_are_counted_in_one_warning(read, write, caplog):
    write("data/a", doc(1) + doc(2, type="other") + doc(3, type="multi"))
    write("data/b", doc(4, type="multi") + doc(5))
    assert [document.id for document in read("data")] == ["1", "5"]
    assert caplog.messages == [
        "Left out Gigaword documents that aren't stories: 2 of type 'multi', 1 of type 'other'."
    ]


def test_a_large_file_is_streamed_in_bounded_parts(write):
    text = "Rain fell in Málaga.\n" * 1000
    parts = list(plan_parts([write("news", "".join(doc(i, text) for i in range(500)))]))
    documents = [list(part.read()) for part in parts]
    assert max(map(len, documents)) <= 200
    assert [document for part in documents for document in part] == [
        Document(str(i), None, " ".join(text.split())) for i in range(500)
    ]
    assert sum(part.share for part in parts) == pytest.approx(1)


@pytest.mark.parametrize("end", ["The crane", "0002", "It left.\n</TEXT>\n</DO"])
def test_a_cut_file_is_named_as_cut(read, write, end):
    cut = WIRE[: WIRE.index(end) + len(end)].encode()
    with pytest.raises(SourceError, match="plain is cut short"):
        plan_parts([write("plain", cut)])
    for packed in (gzip.compress(cut), gzip.compress(WIRE.encode())[:-20]):
        with pytest.raises(SourceError, match="packed is cut short"):
            read(write("packed", packed))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (doc(2).replace("</DOC>", ""), "line 8: this DOC is cut short"),
        ("\nNot in a story\n", "line 9: 'Not in a story' is outside any DOC"),
        ("</DOC>\n", "line 8: '</DOC>' is outside any DOC"),
        (doc(""), "line 8: this DOC has no id"),
        ('<DOC id="2">\n</DOC>\n', "line 8: this DOC has no type"),
    ],
)
def test_damage_is_reported_with_its_line(read, write, damage, message):
    with pytest.raises(SourceError, match=f"news is damaged at {message}"):
        read(write("news", doc(1) + damage + doc(3)))


def test_another_encoding_is_reported_with_its_line(write):
    with pytest.raises(SourceError, match="news is not UTF-8: line 15"):
        plan_parts([write("news", WIRE.encode("latin-1"))])


def test_other_sgml_is_refused(write):
    with pytest.raises(SourceError, match="SGML, but not Gigaword's"):
        plan_parts([write("trec.sgml", "<DOC>\n<DOCNO>1</DOCNO>\n</DOC>\n")])
