"""near_synonyms and related_words."""

import numpy as np
import psycopg
import pytest

FUNCTIONS = ["near_synonyms", "related_words"]
MEASURES = [None, "avg_sim", "max_sim", "avg_sim_c", "max_sim_c"]
FLIGHT = "The crew of Apollo 11 flew to the Moon."
GOD = "Zeus was the father of Apollo and Artemis."
# More than a model stores, so that the answer comes from a scan.
MANY = 200


def assert_ranked(rows, n):
    assert [row.rank for row in rows] == list(range(1, n + 1))
    assert len({row[1] for row in rows}) == n
    assert rows == sorted(rows, key=lambda row: -row.score)
    assert all(-1 <= row.score <= 1 for row in rows)


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("context", [None, FLIGHT])
def test_asking_for_n_rows_gives_n(demo, function, context):
    assert_ranked(demo.call(function, "apollo", context=context), 10)
    for n in (0, 1, 25, 26, 500):
        assert_ranked(demo.call(function, "apollo", n, context), n)


@pytest.mark.parametrize("measure", MEASURES)
def test_asking_for_more_gives_every_word_but_its_own_forms(demo, measure):
    vocabulary = set(demo.column("SELECT word FROM mpvsm.words"))
    rows = demo.call("near_synonyms", "powers", 10_000_000, measure=measure)
    missing = vocabulary - {row.synonym for row in rows}
    assert {"power", "powers"} <= missing <= {"power", "powers", "powered", "powering"}
    assert_ranked(rows, len(vocabulary) - len(missing))


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize(
    ("word", "forms"),
    [("states", {"state"}), ("child", {"children"}), ("wrote", {"write", "writes", "written"})],
)
def test_a_word_is_not_its_own_synonym(demo, function, word, forms):
    for n, context in [(10, None), (10, "in the old days"), (MANY, None)]:
        assert not {row[1] for row in demo.call(function, word, n, context)} & {word, *forms}


def sampled_requests(demo, kind):
    words = demo.column(
        "SELECT word FROM mpvsm.words WHERE senses > 1 OR %s ORDER BY md5(word) LIMIT 30",
        kind == "plain",
    )
    for word in words:
        sense = demo.call("senses", word)[-1].sense_id
        [use] = demo.call("concordance", word, sense, 1)
        context = f"{use.left_context}<b>{use.match}</b>{use.right_context}"
        yield (
            word,
            {
                "context": context if "context" in kind else None,
                "sense": sense if "sense" in kind else None,
            },
        )


@pytest.mark.parametrize("kind", ["plain", "context", "sense", "context and sense"])
def test_stored_synonyms_agree_with_a_scan(demo, kind):
    found = []
    for word, request in sampled_requests(demo, kind):
        stored = demo.call("near_synonyms", word, 10, **request)
        scanned = {row.synonym: row for row in demo.call("near_synonyms", word, MANY, **request)}
        assert_ranked(stored, 10)
        found += [row.synonym in list(scanned)[:10] for row in stored]
        for row in stored:
            if row.synonym in scanned:
                assert row.score == pytest.approx(scanned[row.synonym].score, abs=3e-3)
                assert row.sense_id == scanned[row.synonym].sense_id
    assert np.mean(found) >= 0.95


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("n", [10, MANY])
def test_sense_id_is_a_sense_of_the_word_asked_about(demo, function, n):
    def senses(**request):
        return {row.sense_id for row in demo.call(function, "apollo", n, **request)}

    own = {sense.sense_id for sense in demo.call("senses", "apollo")}
    assert senses() <= own
    for sense in own:
        assert senses(sense=sense) == senses(sense=sense, context=FLIGHT) == {sense}
    for context in (FLIGHT, GOD):
        assert senses(context=context) == {demo.call("disambiguate", "apollo", context)[0].sense_id}
    assert senses(sense=demo.call("senses", "moon")[0].sense_id) == senses(sense=-1) == set()


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_context_brings_its_own_neighbours(demo, function):
    flight, god = ({row[1] for row in demo.call(function, "apollo", 10, c)} for c in (FLIGHT, GOD))
    assert flight & {"mission", "spacecraft", "nasa", "lunar", "moon"}
    assert god & {"zeus", "artemis", "hermes", "leto", "god", "goddess"}
    assert len(flight & god) <= 3


def test_senses_and_the_view_list_the_synonyms_of_each_sense(demo):
    for sense in demo.call("senses", "apollo"):
        asked = demo.call("near_synonyms", "apollo", sense=sense.sense_id)
        listed = demo.rows(
            "SELECT * FROM mpvsm.sense_synonyms WHERE sense_id = %s ORDER BY rank", sense.sense_id
        )
        assert [row.synonym for row in listed] == sense.synonyms
        assert [row.score for row in listed] == pytest.approx([r.score for r in asked], abs=2e-3)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_only_a_guess_answers_a_misspelling_and_says_so(demo, function):
    assert demo.call(function, "spacecarft") == []
    known = demo.call(function, "spacecraft", guess=True)
    guessed = demo.call(function, "spacecarft", guess=True)
    assert {row.guessed for row in known} == {False}
    assert {row.guessed for row in guessed} == {True}
    assert len({row[1] for row in known} & {row[1] for row in guessed}) >= 9
    assert demo.call(function, "qqqqqqq", guess=True) == demo.call(function, None, guess=True) == []


def test_a_guess_at_a_misspelling_reads_the_context_around_it(demo):
    context = "The crew of <b>{}</b> 11 flew to the Moon." + " qqq" * 100 + f" {GOD}" * 5
    context = context.replace("of Apollo and", "of")
    known = demo.call("near_synonyms", "apollo", 10, context.format("Apollo"))
    guessed = demo.call("near_synonyms", "appollo", 10, context.format("Appollo"), guess=True)
    assert guessed[0].sense_id == known[0].sense_id


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("request_", [{"n": -1}, {"n": None}, {"measure": "best"}])
def test_a_bad_request_is_an_error_with_a_hint(demo, function, request_):
    with pytest.raises(psycopg.errors.InvalidParameterValue) as raised:
        demo.call(function, "apollo", **request_)
    assert raised.value.diag.message_hint
