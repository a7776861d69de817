"""Input past a limit is refused with the limit's name, and what is merely long is loaded."""

import base64
import bz2
import gzip
import random
import zipfile
from itertools import chain, repeat

import pytest
from mpvsm_db.loaders.options import MAX_KEPT_COLUMNS
from mpvsm_db.loaders.sources import OverLimit
from mpvsm_db.loaders.tables import dividing, text_files, workbook
from mpvsm_db.loaders.wikipedia import scanner

from mpvsm_db.algorithms.tokens import tokenize
from mpvsm_db.errors import SourceError
from mpvsm_db.loaders import LoadOptions, gigaword, plan_rows, text, text_parts
from tests.building import dump_of

MEGABYTE = 1 << 20


@pytest.mark.parametrize("name", ["book.txt", "rows.csv", "rows.jsonl", "wiki.xml"])
def test_a_book_with_a_blob_and_a_long_address_in_it_is_one_document(write, read, name):
    blob = base64.b64encode(random.Random(0).randbytes(MEGABYTE)).decode()
    book = f"First {blob} https://example.org/{'a' * 100_000} {'Some words. ' * 300_000}Last"
    content = {
        "book.txt": book,
        "rows.csv": f"id,text\n1,{book}\n",
        "rows.jsonl": f'{{"text": "{book}"}}\n',
        "wiki.xml": dump_of([("Book", book, None)]),
    }[name]
    [document] = read(write(name, content))
    assert document.text.count("Some words.") == 300_000
    assert (tokenize(document.text[:6]), document.text[-4:]) == (["first"], "Last")


@pytest.mark.parametrize("filling", [b"a" * 1000, b"<a/>" * 250])
@pytest.mark.parametrize("is_following", [False, True])
def test_a_page_without_end_is_refused(monkeypatch, filling, is_following):
    monkeypatch.setattr(scanner, "MAX_PAGE_BYTES", 10_000)
    start, endless = [b"<page><text>"], repeat(filling)
    chunks = (start, endless) if is_following else (chain(start, endless),)
    with pytest.raises(OverLimit):
        list(scanner.split_pages(*chunks))


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress])
def test_a_dump_that_unpacks_to_one_huge_page_is_refused_by_name(write, read, monkeypatch, pack):
    monkeypatch.setattr(scanner, "MAX_PAGE_BYTES", MEGABYTE)
    dump = dump_of([("A", "a" * 4 * MEGABYTE, None)])
    with pytest.raises(SourceError, match=r"wiki\.xml has a page of over 1 MB, the limit"):
        read(write("wiki.xml", pack(dump.encode())))


@pytest.mark.parametrize(("name", "first"), [("a.csv", "text"), ("a.jsonl", '{"text": "a"}')])
def test_a_table_with_a_huge_line_is_refused(write, read, monkeypatch, name, first):
    monkeypatch.setattr(text_files, "MAX_DOCUMENT_BYTES", MEGABYTE)
    with pytest.raises(SourceError, match=r"Line 2 of .* is over 1 MB, the limit"):
        read(write(f"{name}.gz", gzip.compress(f"{first}\n{'a' * 2 * MEGABYTE}".encode())))


def test_a_story_without_end_is_refused(write, read, monkeypatch):
    monkeypatch.setattr(text, "PART_BYTES", 100_000)
    monkeypatch.setattr(gigaword, "MAX_DOCUMENT_BYTES", MEGABYTE)
    story = b'<DOC id="a" type="story"><TEXT>\n' + b"a line\n" * 200_000
    with pytest.raises(SourceError, match="no </DOC> follows in 1 MB"):
        read(write("news.gz", gzip.compress(story)))


@pytest.mark.parametrize("column", ["text", "id", "kept"])
def test_a_row_with_a_huge_cell_is_a_bad_row(monkeypatch, column):
    monkeypatch.setattr(dividing, "MAX_DOCUMENT_BYTES", 100)
    monkeypatch.setattr(dividing, "MAX_VALUE_LENGTH", 100)
    rows = [{"text": "a" * 100, "id": id, "kept": "b" * 100} for id in "123"]
    rows[1][column] = "c" * 101
    with pytest.raises(SourceError, match=r"row 2 of .* the limit"):
        plan_rows(rows, LoadOptions(id="id", keep="kept"))
    parts = plan_rows(rows, LoadOptions(id="id", keep="kept", skip_bad_rows=True))
    assert [document.id for part in parts for document in part.read()] == ["1", "3"]


def test_a_huge_string_is_refused(monkeypatch):
    monkeypatch.setattr(text, "MAX_DOCUMENT_BYTES", MEGABYTE)
    with pytest.raises(SourceError, match="Text 2 is over 1 MB, the limit"):
        list(text_parts(["a" * MEGABYTE, "a" * (MEGABYTE + 1)]))


def test_a_text_in_the_column_of_dates_is_no_date(write, read):
    with pytest.raises(SourceError, match=r"line 2 of .* isn't a date"):
        read(write("a.csv", f"text,day\na,31 March 2024{' at' * 100}\n"), date="day")


def test_more_kept_columns_than_a_view_can_have_are_refused():
    with pytest.raises(SourceError, match="the limit is 1,000"):
        LoadOptions(keep=range(MAX_KEPT_COLUMNS + 1))


def test_a_spreadsheet_is_measured_before_it_is_unpacked(tmp_path, read, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_WORKBOOK_BYTES", MEGABYTE)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 2 * MEGABYTE)
    with pytest.raises(SourceError, match=r"unpacks to over .*\n.*as CSV"):
        read(tmp_path / "a.xlsx")
