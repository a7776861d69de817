import bz2
import gzip
import io
import itertools
import lzma
import os
import sys

import pytest

from mpvsm_db.errors import SourceError
from mpvsm_db.loaders import Document, plan_parts, text, text_parts

PROSE = "Café one\ntwo\n\n \nthree\x00\x0c\u2028four\n"
LINES = [(1, "Café one"), (2, "two"), (5, "three\x00\x0c\u2028four")]


@pytest.mark.parametrize(
    ("suffix", "compress"),
    [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress), (".xz", lzma.compress)],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_reads_the_same_however_it_was_saved(
    write, read, suffix, compress, line_end, encoding
):
    name = f"notes.txt{suffix}"
    path = write(name, compress(PROSE.replace("\n", line_end).encode(encoding)))
    assert read(path) == [Document(name, "notes", PROSE)]
    assert read(path, lines=True) == [Document(f"{name}:{n}", None, line) for n, line in LINES]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("part_bytes", range(1, 12))
def test_lines_keep_their_numbers_across_parts(write, read, monkeypatch, line_end, part_bytes):
    monkeypatch.setattr(text, "PART_BYTES", part_bytes)
    path = write("a", PROSE.rstrip("\n").replace("\n", line_end))
    assert [(d.id, d.text) for d in read(path, lines=True)] == [(f"a:{n}", t) for n, t in LINES]
    assert sum(part.share for part in plan_parts([path], lines=True)) == pytest.approx(1)


def test_small_files_share_parts(write, monkeypatch):
    monkeypatch.setattr(text, "PART_BYTES", 3000)
    for number in range(10):
        write(f"docs/{number}.txt", "word " * 200)
    parts = list(plan_parts(["docs"]))
    assert [len(list(part.read())) for part in parts] == [3, 3, 3, 1]
    assert [part.share for part in parts] == pytest.approx([0.3, 0.3, 0.3, 0.1])


@pytest.mark.parametrize("lines", [False, True])
@pytest.mark.parametrize("good_lines", [2, 20_000])
def test_undecodable_text_is_reported_with_its_line(write, read, monkeypatch, lines, good_lines):
    monkeypatch.setattr(text, "PART_BYTES", 5000)
    path = write("old.txt", b"fine\r\n" * good_lines + "café au lait".encode("latin-1"))
    with pytest.raises(SourceError, match=f"old.txt is not UTF-8: line {good_lines + 1} ") as error:
        read(path, lines=lines)
    assert "iconv" in error.value.remedy


def test_utf16_in_a_folder_is_an_error_and_not_left_out(write):
    write("docs/a.txt", "text")
    write("docs/b.txt", ("text " * 20).encode("utf-16"))
    with pytest.raises(SourceError, match=r"b\.txt is not UTF-8"):
        plan_parts(["docs"])


def test_a_cut_archive_is_named_as_cut(write, read):
    with pytest.raises(SourceError, match=r"a\.txt\.gz is cut short"):
        read(write("a.txt.gz", gzip.compress(b"word " * 50_000)[:-9]))


def test_an_oversized_document_points_to_lines(write, read, monkeypatch):
    monkeypatch.setattr(text, "MAX_DOCUMENT_BYTES", 1000)
    content = b"a line\n" * 200
    with pytest.raises(SourceError, match="--lines"):
        plan_parts([write("big.txt", content)])
    with pytest.raises(SourceError, match="--lines"):
        read(write("big.txt.gz", gzip.compress(content)))
    assert len(read("big.txt", lines=True)) == 200
    with pytest.raises(SourceError, match=r"Line 2 of long\.txt is over"):
        read(write("long.txt", "a\n" + "b" * 2000), lines=True)


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_standard_input(read, monkeypatch, compress):
    def pipe(content):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(compress(content.encode()))))

    pipe(PROSE * 5000)
    assert read("-") == [Document("stdin", "stdin", PROSE * 5000)]
    pipe(PROSE)
    assert [document.id for document in read("-", lines=True)] == ["stdin:1", "stdin:2", "stdin:5"]
    pipe("")
    with pytest.raises(SourceError, match="Standard input is empty"):
        read("-")


def test_a_pipe_from_the_shell(read):
    output, input = os.pipe()
    os.write(input, b"piped text")
    os.close(input)
    assert [document.text for document in read(f"/dev/fd/{output}")] == ["piped text"]
    os.close(output)


def test_strings_are_numbered_across_parts(monkeypatch):
    monkeypatch.setattr(text, "PART_BYTES", 100)
    texts = [f"text {number}" for number in range(1, 11)]
    parts = list(text_parts(iter(texts)))
    assert len(parts) > 1
    assert [document for part in parts for document in part.read()] == [
        Document(str(number), None, f"text {number}") for number in range(1, 11)
    ]


def test_strings_are_taken_lazily():
    part = next(text_parts(itertools.repeat("endless " * 100)))
    assert next(part.read()).id == "1"


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["a", None], "Text 2 is NoneType"),
        ([b"a"], "Text 1 is bytes"),
        ("abc", "one string"),
        ([], "no texts"),
    ],
)
def test_anything_but_strings_is_refused(texts, message):
    with pytest.raises(SourceError, match=message):
        list(text_parts(texts))
