"""From a context to probabilities: the same in SQL as in training, and around the right target."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import softmax

from mpvsm_db.algorithms.cluster_settings import ClusterSettings
from mpvsm_db.algorithms.contexts import context_vectors
from mpvsm_db.algorithms.heritage import Heritage
from mpvsm_db.algorithms.stream import FLAG_BITS, firsts_of
from mpvsm_db.algorithms.tokens import tokenize
from mpvsm_db.db.versions import hold_corpus
from mpvsm_db.options import TrainingOptions
from mpvsm_db.progress import ignore_progress
from mpvsm_db.training.dense_method import prepare_dense
from mpvsm_db.training.reading import read_corpus
from mpvsm_db.training.site import open_site
from tests.building import in_process
from tests.sql.methods import dense_only, without_sasa

# Wider than any window, and of no known word.
GAP = " qqq" * 100 + " "
FLIGHT = "the crew of {} flew to the moon"
GOD = "a temple of {} and Artemis at Delphi"


@pytest.fixture(scope="module")
def trained(demo_url):
    """What training had in hand when it built the demo."""
    with in_process(), open_site(demo_url, 1) as site:
        [(settings,)] = site.connection.execute("SELECT settings::jsonb FROM mpvsm.models")
        corpus_id = hold_corpus(site.connection, site.lease, "demo")
        corpus = read_corpus(site, corpus_id, settings["min_count"], 1, ignore_progress)
        inducer = prepare_dense(site, corpus, 0, TrainingOptions(), ignore_progress)
        yield SimpleNamespace(
            stream=corpus.stream.load(),
            corpus_id=corpus_id,
            locator=corpus.locator.load(),
            lexicon=corpus.lexicon.load(),
            space=inducer.spaces.load().contexts,
            induce=inducer.induce,
        )


def real_uses(demo, trained, word):
    """Some uses as marked texts, and the vectors that training gave them."""
    tokens, ids = trained.stream.tokens, trained.lexicon.ids
    positions = trained.stream.positions_of(ids[word])
    texts, chosen = [], []
    for position in positions[np.linspace(0, len(positions) - 1, 12).astype(int), None]:
        [(document, start, end)] = demo.rows(
            "SELECT document, start_char, end_char FROM mpvsm_store.use_at(%s::integer, %s)",
            trained.corpus_id,
            int(trained.locator.locate(position)[0]),
        )
        text = demo.scalar("document_text", document).replace("<", " ")
        left, right = tokenize(text[:start])[-25:], tokenize(text[end:])[:25]
        window = [ids.get(each, len(ids)) for each in (*left, *word.split(), *right)]
        first = firsts_of(position)[0] - len(left)
        # Training saw another context where repeated text was set aside.
        if window == (tokens[first : first + len(window)] >> FLAG_BITS).tolist():
            texts.append(f"{text[:start][-1500:]}<b>{text[start:end]}</b>{text[end:][:1500]}")
            chosen.append(position[0])
    assert len(chosen) >= 9
    return texts, context_vectors(tokens, np.array(chosen), trained.lexicon.families, trained.space)


@pytest.mark.parametrize("word", ["apollo", "bases", "was", "anarchism", "united states"])
@dense_only
def test_sql_builds_the_vector_and_posterior_that_training_would(demo, trained, word):
    word_id = trained.lexicon.ids[word]
    no_past = Heritage({word_id: trained.lexicon.counts[word_id]}, {}, None, ClusterSettings())
    inventory = trained.induce(np.array([word_id]), ClusterSettings(), no_past)
    lengths = trained.space.part_lengths
    for text, expected in zip(*real_uses(demo, trained, word), strict=True):
        vector = demo.value(
            "SELECT mpvsm_store.context_vector(mpvsm_store.model_id(NULL), %s, %s)", word, text
        )
        assert json.loads(vector) * lengths == pytest.approx(expected, abs=2e-3)
        fits = inventory.centroids / lengths @ expected
        posterior = softmax(inventory.concentrations * fits + np.log(inventory.shares))
        posterior = 0.88 * posterior + 0.12 * inventory.shares
        assert probabilities(demo, text, word) == pytest.approx(posterior, abs=0.01)


def probabilities(db, context, word="apollo"):
    return [row.probability for row in db.call("prototype_probabilities", word, context)]


@pytest.mark.parametrize("context", [FLIGHT.format("Apollo"), "zeus " * 5000, "", "qqq", None])
def test_probabilities_sum_to_one_and_add_up_by_sense(demo, context):
    assert min(probabilities(demo, context)) >= 0
    assert sum(probabilities(demo, context)) == pytest.approx(1, abs=1e-5)
    senses = demo.call("disambiguate", "apollo", context)
    assert senses == sorted(senses, key=lambda sense: -sense.probability)
    assert sum(sense.probability for sense in senses) == pytest.approx(1, abs=1e-5)
    assert {s[:2] for s in senses} == {s[:2] for s in demo.call("senses", "apollo")}
    if context is not None:
        rows = demo.call("prototype_probabilities", "apollo", context)
        for sense in senses:
            own = sum(row.probability for row in rows if row.sense_id == sense.sense_id)
            assert sense.probability == pytest.approx(own, abs=1e-5)


def test_prototypes_are_equally_likely_without_a_context(demo):
    count = len(demo.prototypes("apollo"))
    assert count > 1
    assert probabilities(demo, None) == pytest.approx([1 / count] * count)


@pytest.mark.parametrize("context", ["qqq zzz", "", " ?! ", "Apollo", "<b></b>", "x" * 5000, None])
def test_a_context_with_no_known_word_gives_the_shares(demo, context):
    shares = {sense.sense_id: sense.share for sense in demo.call("senses", "apollo")}
    found = {row.sense_id: row.probability for row in demo.call("disambiguate", "apollo", context)}
    assert found == pytest.approx(shares, abs=1e-5)


@pytest.mark.parametrize(
    ("first", "second", "target"),
    [
        ("base", "base", 0),
        ("base", "<b>base</b>", 1),
        ("<b>base</b>", "<b>base</b>", 0),
        ("base", "<b>BASE</b>", 1),
        ("base", "<b>bases</b>", 1),
        ("base", "<b>qqq base</b>", 1),
        ("base", "<b>water</b>", 0),
        ("base", "<b>base", 0),
        ("base</b>", "base", 0),
        ("<b>water</b>", "<b>base</b>", 1),
        ("<b>water</b>", "base", 1),
        ("<b>basic</b>", "<b>base</b>", 1),
        ("<b>basketball</b>", "base", 1),
        ("database", "base", 1),
        ("water", "bases", 1),
    ],
)
@without_sasa
def test_the_target_is_the_marked_form_else_the_first_occurrence(demo, first, second, target):
    frames = ["an acid reacts with a {} in solution", "troops left the military {} by air"]
    context = frames[0].format(first) + GAP + frames[1].format(second)
    alone = [
        probabilities(demo, frame.format("qqq base" if "qqq" in second else "base"), "base")
        for frame in frames
    ]
    assert alone[0] != pytest.approx(alone[1], abs=0.01)
    assert probabilities(demo, context, "base") == pytest.approx(alone[target], abs=1e-4)


def test_marks_are_not_words(demo):
    plain = FLIGHT.format("Apollo")
    marked = plain.replace("crew", "<b>crew</b>").replace("Apollo", "<b>Apollo</b>")
    assert probabilities(demo, marked) == pytest.approx(probabilities(demo, plain))


def test_a_headline_is_a_context(demo):
    headline = demo.value("SELECT ts_headline(%s::text, 'apollo'::tsquery)", GOD.format("Apollo"))
    assert "<b>Apollo</b>" in headline
    assert probabilities(demo, headline) == pytest.approx(probabilities(demo, GOD.format("Apollo")))


def test_without_the_word_the_whole_text_is_its_context(demo):
    def likeliest(context):
        return demo.call("disambiguate", "apollo", context)[0].sense_id

    assert likeliest(FLIGHT.format("Apollo")) != likeliest(GOD.format("Apollo"))
    for frame in (FLIGHT, GOD):
        assert likeliest(GAP + frame.format("") + GAP) == likeliest(frame.format("Apollo"))
