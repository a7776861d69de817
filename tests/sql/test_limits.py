"""Limits hold alike for every caller, and docs/limits.md states them as the code has them."""

import re
from pathlib import Path
from pkgutil import resolve_name

import psycopg
import pytest
from click.testing import CliRunner

import mpvsm_db
from mpvsm_db.algorithms.tokens import MAX_KEY_LENGTH, MAX_WORD_LENGTH, tokenize
from mpvsm_db.cli import program
from mpvsm_db.errors import QueryError
from tests.sql.calls import answer

ROOT = Path(__file__).parents[2]
ROW = re.compile(r"^\| [^|]+ \| ([\d,]+) ?(\w*) \| [^|]+ \| `([^`]+)` \|$", re.MULTILINE)
UNITS = {"KB": 1 << 10, "MB": 1 << 20, "GB": 1 << 30}
ROW_COUNTS = [
    *("near_synonyms", "related_words", "prototype_synonyms", "concepts", "concordance"),
    *("typical_uses", "sample_uses", "occurrence_map"),
]


@pytest.fixture
def method():
    return "dense"


def test_the_table_of_limits_is_the_codes(demo):
    page = (ROOT / "docs/limits.md").read_text()
    rows = ROW.findall(page)
    assert len(rows) == page.count("\n| ") - 1
    for number, unit, name in rows:
        stated = int(number.replace(",", "")) * UNITS.get(unit, 1)
        if name.endswith("()"):
            assert demo.value(f"SELECT mpvsm_store.{name}") == stated, name
        else:
            assert resolve_name(f"mpvsm_db.{name}") == stated, name

    sources = [*(ROOT / "loaders").rglob("*.py"), *(ROOT / "sql").glob("*.sql")]
    code = "\n".join(path.read_text() for path in sources)
    defined = re.findall(r"(?m)^MAX_\w+(?= =)|(?<=FUNCTION mpvsm_store\.)max_\w+\(\)", code)
    assert set(defined) <= {name.rpartition(".")[2] for *_, name in rows}


@pytest.mark.parametrize("function", ROW_COUNTS)
def test_n_may_reach_its_limit_and_not_pass_it(foreign, function):
    limit = foreign.value("SELECT mpvsm_store.max_row_count()")
    assert foreign.call(function, "violin", n=limit) or function == "concepts"
    with pytest.raises(psycopg.errors.InvalidParameterValue, match=f"over {limit:,}, the limit"):
        foreign.call(function, "violin", n=limit + 1)


def test_a_text_may_reach_its_limit_and_not_pass_it(foreign, calls):
    limit = foreign.value("SELECT mpvsm_store.max_text_bytes()")
    assert foreign.scalar("tokenize", "crane".ljust(limit)) == ["crane"]
    # Marks divide it into pieces that are each under the limit.
    text = "<b>crane</b>".center(limit + 1)
    for call in calls:
        if "context" in call and "guess" not in call and "lookup" not in call:
            with pytest.raises(psycopg.errors.InvalidParameterValue, match="over 16 MB, the limit"):
                answer(foreign, call, context=text)


def test_sql_has_pythons_limits_on_words(foreign):
    text = f"{'a' * MAX_WORD_LENGTH} {'b' * (MAX_WORD_LENGTH + 1)}"
    assert foreign.scalar("tokenize", text) == tokenize(text) == ["a" * MAX_WORD_LENGTH]
    for letter in "aé":
        [found] = foreign.call("lookup", letter * 2 * MAX_KEY_LENGTH)
        assert found.normalized == letter * MAX_KEY_LENGTH


def test_a_book_is_a_context(foreign):
    near = "heron " * 30 + "<b>crane</b>" + " marsh" * 30
    book = f"{'The girder was steel. ' * 50_000}{near} {'Zm9v' * 250_000}"
    assert foreign.call("disambiguate", "crane", book) == foreign.call(
        "disambiguate", "crane", near
    )


def test_a_book_in_place_of_a_word_spoils_only_its_own_row(foreign):
    words = ["heron", "heron " * 200_000, "stork"]
    rows = foreign.call("semantic_similarities", words, ["crane"] * 3)
    assert [row.similarity is None for row in rows] == [False, True, False]


@pytest.mark.parametrize("n", [10_000_001, 10**30])
def test_python_and_the_command_line_give_the_servers_refusal(demo_url, n):
    refusal = "n can't be over 10,000,000, the limit for one call."
    with mpvsm_db.connect(demo_url) as db, pytest.raises(QueryError, match=f"{refusal}\nAsk for"):
        db.model().near_synonyms("apollo", n)
    result = CliRunner().invoke(
        program.mpvsm, ["--db", demo_url, "synonyms", "apollo", "-n", str(n)]
    )
    assert result.exit_code != 0
    assert refusal in result.output
