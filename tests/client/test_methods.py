"""Each method is its SQL function, for one input or for many."""

import inspect

import numpy as np
import pandas as pd
import pytest

from mpvsm_db import Model, QueryError, UnknownModelError, UnknownWordError
from tests.sql.calls import DATED_FUNCTIONS, WRITING_FUNCTIONS

ACID = "an acid reacts with a base"
TWO_USES = {"a": "base", "context_a": ACID, "b": "salt", "context_b": None}
PAIR = {"a": "war", "b": "battle"}
CALLS = {
    "avg_sim": PAIR,
    "avg_sim_c": TWO_USES,
    "concepts": {"content": "Zeus and Artemis at Delphi", "n": 3},
    "concordance": {"word": "base", "n": 3},
    "disambiguate": {"word": "base", "context": ACID},
    "document_text": {"document": "12"},
    "expand_query": {"query": "acid base", "config": "simple"},
    "explain_similarity": PAIR,
    "lookup": {"word": "Base"},
    "max_sim": PAIR,
    "max_sim_c": TWO_USES,
    "mixture_similarity": PAIR,
    "near_synonyms": {"word": "base", "n": 4, "context": ACID},
    "occurrence_map": {"word": "base", "n": 5},
    "occurrences": {"word": "base"},
    "prototype_probabilities": {"word": "base", "context": ACID},
    "prototype_synonyms": {"word": "base", "n": 2},
    "prototypes": {"word": "base"},
    "related_words": {"word": "apollo", "measure": "avg_sim"},
    "sample_uses": {"word": "base", "n": 3},
    "semantic_similarity": PAIR,
    "senses": {"word": "apollo"},
    "similarity_in_context": TWO_USES,
    "similarity_variance": PAIR,
    "text_similarity": {"a": "the moon landing", "b": "a rocket launch"},
    "tokenize": {"content": "Don’t panic, C++!"},
    "typical_uses": {"word": "base", "n": 1},
}
NEED_KNOWN_WORDS = sorted(
    CALLS.keys()
    - {"concepts", "document_text", "expand_query", "lookup", "text_similarity", "tokenize"}
)


def as_rows(answer):
    if hasattr(answer, "columns"):
        return [tuple(row) for row in answer]
    return [tuple(answer) if isinstance(answer, tuple) else (answer,)]


def test_every_sql_function_has_a_method_with_its_arguments(db):
    functions = dict(
        db.sql(
            "SELECT proname, proargnames[:pronargs - 1] FROM pg_proc"
            " WHERE pronamespace = 'mpvsm'::regnamespace"
        )
    )
    methods = {
        name: list(inspect.signature(getattr(Model, name)).parameters)[1:] for name in functions
    }
    assert methods == functions
    wiki = {"category_ancestors", "category_descendants", "anchor_targets"}
    assert functions.keys() == wiki | {
        *CALLS,
        *WRITING_FUNCTIONS,
        *DATED_FUNCTIONS,
        "semantic_similarities",
        "avg_jaccard",
        "max_jaccard",
    }


@pytest.mark.parametrize(("name", "arguments"), CALLS.items())
def test_a_method_returns_what_its_function_does(db, model, name, arguments):
    named = ", ".join(f"{argument} => %({argument})s" for argument in arguments)
    expected = db.sql(f"SELECT * FROM mpvsm.{name}({named})", arguments)
    answer = getattr(model, name)(**arguments)
    assert answer
    np.testing.assert_equal(as_rows(answer), as_rows(expected))
    assert list(getattr(answer, "columns", expected.columns)) == expected.columns


@pytest.mark.parametrize(("name", "arguments"), CALLS.items())
def test_a_batch_agrees_with_single_calls(model, name, arguments):
    method = getattr(model, name)
    first, value = next(iter(arguments.items()))
    values = [value, "25" if first == "document" else "power", value]
    batch = method(**arguments | {first: values})
    singles = [method(**arguments | {first: value}) for value in values]
    np.testing.assert_equal(list(map(as_rows, batch)), list(map(as_rows, singles)))
    assert method(**arguments | {first: []}) == []


@pytest.mark.parametrize("name", NEED_KNOWN_WORDS)
def test_an_unknown_word_raises_alone_and_is_none_in_a_batch(model, name):
    method, arguments = getattr(model, name), CALLS[name]
    argument = "word" if "word" in arguments else "b"
    with pytest.raises(UnknownWordError, match=r"(?s)'apolllo': it does not occur.*mean: apollo"):
        method(**arguments | {argument: "apolllo"})
    batch = method(**arguments | {argument: ["apolllo", "power", None]})
    assert [answer is None for answer in batch] == [True, False, True]


def test_a_known_word_with_no_rows_is_not_unknown(model):
    assert model.near_synonyms("base", n=0) == []
    assert model.near_synonyms(["base", "apolllo"], n=0) == [[], None]


def test_any_argument_may_be_any_kind_of_sequence(model):
    counts = np.array([1, 3])
    assert [len(rows) for rows in model.near_synonyms("base", counts)] == [1, 3]
    contexts = pd.Series([ACID, None], dtype="string", index=[7, 3])
    assert model.disambiguate("base", contexts) == [
        model.disambiguate("base", ACID),
        model.disambiguate("base", None),
    ]
    words = (word for word in ["war", float("nan")])
    assert model.semantic_similarities(words, np.array(["war", "war"])) == [1, None]


def test_guess_answers_for_a_misspelling(model):
    assert [row.guessed for row in model.near_synonyms("apolllo", 2, guess=True)] == [True, True]


def test_text_without_a_known_word_has_no_similarity(model):
    assert model.text_similarity("zzzqq", "war") is None


def test_vectors_are_unit_arrays(model):
    vector = model.prototypes("base")[0].dense
    assert vector.dtype == np.float32
    assert np.linalg.norm(vector) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("bad", ["\0", "\ud800"])
def test_characters_that_postgresql_refuses_end_a_word(db, model, bad):
    assert model.disambiguate("base", f"acid{bad}base") == model.disambiguate("base", "acid base")
    assert model.similarity([f"w{bad}ar", "war"], "war") == [None, 1]
    with pytest.raises(UnknownWordError):
        model.senses(f"ba{bad}se")
    with pytest.raises(UnknownModelError):
        db.model(f"demo{bad}")
    with pytest.raises(QueryError):
        db.sql("SELECT %s", [bad])
    with pytest.raises(QueryError):
        db.sql(f"SELECT 1 -- {bad}")


def test_sql_in_a_word_stays_text(model):
    assert model.lookup("'; drop table x; --%s").normalized == "'; drop table x; --%s"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"word": "base", "n": -1}, "n can't be -1"),
        ({"word": "base", "n": "5"}, "n can't be '5'"),
        ({"word": "base", "n": 10**12}, "over 10,000,000, the limit"),
        ({"word": "base", "measure": "best"}, "no measure named 'best'"),
        ({"word": b"base"}, "Give a str"),
        ({"word": ["base", 7]}, "word can't be 7"),
        ({"word": ["base"], "context": ["a", "b"]}, "word has 1, context has 2"),
    ],
)
def test_a_wrong_argument_is_named(model, arguments, message):
    with pytest.raises(QueryError, match=message):
        model.near_synonyms(**arguments)


def test_an_unknown_model_lists_the_others(db):
    with pytest.raises(UnknownModelError, match="The models are: demo"):
        db.model("wiki")
