"""Inputs that once broke a parser, or took it quadratic time, and the fuzzer's own seeds.

The long ones are sized to slow the suite noticeably if that time comes back.
"""

import pytest
from mpvsm_db.loaders.markup import without_html

from mpvsm_db.db.connection import parse_url
from mpvsm_db.errors import BuildError, DatabaseError, SourceError
from mpvsm_db.evaluation import files
from mpvsm_db.evaluation.reading import read_judgements
from mpvsm_db.loaders import LoadOptions, plan_rows
from mpvsm_db.training.priors.vector_files import VectorFile
from tests.fuzz import targets
from tests.fuzz.seeds import SEEDS

MARKS = "\u0301\u0316" * 60_000


@pytest.mark.parametrize("target", targets.TARGETS)
def test_the_seeds_are_accepted_and_keep_the_invariants(tmp_path, target):
    for seed in SEEDS[target.__name__]:
        target(seed, tmp_path)


@pytest.fixture
def pairs_in(tmp_path):
    def pairs_in(text):
        (tmp_path / "pairs.txt").write_text(text, encoding="utf-8")
        [judged] = read_judgements(tmp_path / "pairs.txt")
        return [(pair.a, pair.b, pair.rating) for pair in judged.items]

    return pairs_in


@pytest.mark.parametrize(
    "word",
    ["1" * 100_000 + "x", "n " * 50_000 + "x", "<b>" * 30_000, "a" + MARKS],
    ids=["digits", "spaces", "marks of targets", "combining marks"],
)
def test_a_long_cell_among_judgements_is_read(pairs_in, word):
    assert pairs_in(f"{word}\tb\t1\nc\td\t2\ne\tf\t3\n")[0] == (word, "b", 1)


def test_scores_too_large_to_add_are_no_numbers(pairs_in):
    with pytest.raises(SourceError, match="no judgements"):
        pairs_in("w1,w2,r1,r2\na,b,1e308,1e308\n")


def test_a_row_number_may_have_any_number_of_digits(pairs_in):
    with pytest.raises(SourceError, match="--score-column"):
        pairs_in(f"1,a,b,2\n2,a,c,2\n3,a,d,2\n{'4' * 5000},a,e,2\n")


def test_judgements_past_a_limit_are_refused(pairs_in, monkeypatch):
    with pytest.raises(SourceError, match="over 1,000 columns, the limit"):
        pairs_in("a,b" + ",1" * 999)
    monkeypatch.setattr(files, "MAX_JUDGEMENT_BYTES", 5)
    with pytest.raises(SourceError, match="the limit for judgements"):
        pairs_in("a,b,1\n")


@pytest.mark.parametrize(
    "markup",
    [
        "".join(f"<font size={size}>" for size in range(100_000)),
        "<span>" * 100_000 + "</i>" * 100_000,
        "<svg>" * 100_000 + "</i>" * 100_000 + "</svg>",
        f"<a {' '.join(f'a{number}' for number in range(50_000))}>",
    ],
    ids=["formatting", "stray ends", "drawings", "attributes"],
)
def test_floods_of_html_spare_the_text_around_them(markup):
    assert without_html(f"<p>before {markup} after") == "before after"


def test_an_entity_of_thousands_of_digits_is_text():
    text = f"&#{'1' * 5000};"
    assert without_html(text) == text


def test_a_deeply_nested_value_is_a_bad_row():
    nested = []
    for _ in range(5000):
        nested = [nested]
    with pytest.raises(SourceError, match=r"row 2 of .* nested too deeply"):
        plan_rows([{"text": "a"}, {"text": nested}], LoadOptions())


def test_a_column_may_have_a_name_of_combining_marks():
    [part] = plan_rows([{"text": "a", MARKS: "b"}], LoadOptions())
    assert [document.text for document in part.read()] == ["a"]


def test_a_long_database_url_is_parsed_or_refused():
    name = ":/" * 4900
    assert parse_url(f"postgresql://db:1/{name}")["dbname"] == name
    with pytest.raises(DatabaseError, match="over 10,000 characters"):
        parse_url(f"postgresql://db:1/{name * 20}")


@pytest.mark.parametrize(
    ("name", "start"), [("a.txt", "1 8\n"), ("a.bin", "1 8\n"), ("a.bin", f"1 {10**20}\na ")]
)
def test_a_vector_without_end_is_refused(tmp_path, name, start):
    (tmp_path / name).write_text(start + "a" * (2 << 20))
    with pytest.raises(BuildError, match="1 MB, the limit"):
        VectorFile.at(tmp_path / name)
