"""Leaving out short documents, from any source."""

import pytest

import mpvsm_db
from mpvsm_db import BuildError, SourceError
from tests.building import dump_of, in_process


@pytest.fixture
def db(database_url, on_empty_database):
    with mpvsm_db.connect(database_url) as db, in_process():
        yield db


def column(db, query):
    return sorted(value for (value,) in db.sql(query))


def test_the_command_says_what_it_left_out(run, db):
    wire = "".join(
        f'<DOC id="{id}" type="{type}" ><HEADLINE>Not counted</HEADLINE><TEXT>{text}</TEXT></DOC>'
        for id, type, text in [("a", "story", "Rain"), ("b", "story", "A b"), ("c", "other", "A b")]
    )
    loaded = run("load", "-", "--corpus", "news", "--min-words", 2, input=wire)
    assert "1 document, 2 words" in loaded.stdout
    assert "Left out 1 document shorter than --min-words" in loaded.stderr
    assert "aren't stories: 1 of type 'other'" in loaded.stderr
    assert column(db, "SELECT document FROM mpvsm.documents") == ["b"]


def test_a_build_counts_words_as_they_are_stored_and_keeps_ids(db, small_texts):
    texts = ["one - two ...", "one,two,three", f"one two {'x' * 65}", "", *small_texts[:60]]
    report = db.build(texts, name="texts", min_words=3).load_report
    assert (report.documents, report.too_short) == (61, 3)
    assert column(db, "SELECT document::int FROM mpvsm.documents") == [2, *range(5, 65)]


def test_a_wiki_keeps_its_redirects_and_category_pages(db, tmp_path):
    pages = [
        ("Heron", "A heron wades in a [[marsh]]. [[Category:Birds]]", None),
        ("Egret", "A [[heron]]. [[Category:Birds]]", None),
        ("Herons", None, "Heron"),
        ("Category:Birds", "[[Category:Animals]]", None),
    ]
    (tmp_path / "wiki.xml").write_text(dump_of(pages))
    assert db.load(tmp_path / "wiki.xml", corpus="wiki", min_words=3).too_short == 1
    assert column(db, "SELECT title FROM mpvsm.wiki_pages") == ["Birds", "Heron", "Herons"]
    assert column(db, "SELECT source FROM mpvsm.wiki_links") == ["Heron"]


def test_a_minimum_that_leaves_nothing_or_is_no_count_is_refused(db):
    for least in (100, 10**30):
        with pytest.raises(SourceError, match=f"Every document has fewer than {least:,} words"):
            db.load(["too short"], corpus="texts", min_words=least)
    for least in (-1, "100"):
        with pytest.raises(BuildError, match="min_words can't be"):
            db.load(["too short"], corpus="texts", min_words=least)
    assert db.corpora() == []
