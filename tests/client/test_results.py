"""Results as tables, and the user's own SQL."""

import pytest

from mpvsm_db import QueryError


def test_rows_convert_to_a_dataframe(model):
    frame = model.near_synonyms("base", 3).to_dataframe()
    assert list(frame.columns) == ["rank", "synonym", "score", "sense_id", "guessed"]
    assert list(frame["rank"]) == [1, 2, 3]
    assert list(model.near_synonyms("base", 0).to_dataframe().columns) == list(frame.columns)


def test_a_batch_s_table_has_its_inputs_and_keeps_unknown_words(model):
    frame = model.near_synonyms(["base", "zzzqq", "war"], 2).to_dataframe()
    assert list(frame["word"]) == ["base", "base", "zzzqq", "war", "war"]
    assert list(frame["synonym"].isna()) == [False, False, True, False, False]
    scores = model.similarity(["war"], ["war"]).to_dataframe()
    assert scores.to_dict("records") == [{"a": "war", "b": "war", "semantic_similarity": 1}]
    assert list(model.lookup(["war", "zzzqq"]).to_dataframe()["known"]) == [True, False]


def test_rows_print_as_an_aligned_table(db):
    rows = db.sql("SELECT * FROM (VALUES ('猫', 0.5::real), ('mouse', 12)) AS t (word, score)")
    assert repr(rows).splitlines() == [
        "word    score",
        "-----  ------",
        "猫      0.500",
        "mouse  12.000",
    ]


def test_a_long_result_is_cut_when_printed(db):
    rows = db.sql("SELECT generate_series(1, 1050)")
    assert repr(rows).endswith("50\n... and 1,000 more")
    assert rows._repr_html_().count("<td>") == 50


def test_markup_and_escapes_stay_text(db):
    rows = db.sql('SELECT %s AS "<b>"', ["<script>\x1b[2J"])
    assert "<th>&lt;b&gt;</th>" in rows._repr_html_()
    assert "<td>&lt;script&gt;" in rows._repr_html_()
    assert repr(rows).endswith(r"<script>\x1b[2J")


def test_sql_returns_the_last_statement_s_rows(db):
    [row] = db.sql("SELECT 1; SELECT '5%' AS share, 2 AS share, 3")
    assert (row.share, *row[1:]) == ("5%", 2, 3)
    assert db.sql("RESET work_mem") == []


@pytest.mark.parametrize(
    ("query", "parameters", "message"),
    [
        ("SELEC 1", None, "syntax error"),
        ("SELECT 1::no_such_type", None, "no_such_type"),
        ("SELECT %s", [1, 2], "placeholders"),
        ("SELECT %s", "text", "don't fit"),
        ("COPY (SELECT 1) TO STDOUT", None, "COPY"),
    ],
)
def test_bad_sql_is_explained_and_the_next_query_works(db, query, parameters, message):
    with pytest.raises(QueryError, match=message):
        db.sql(query, parameters)
    assert db.sql("SELECT 1") == [(1,)]
