"""The measures that look at each prototype, against naive numpy."""

from itertools import product

import numpy as np
import psycopg
import pytest

from tests.sql.methods import dense_only, every_method, without_sasa

WORDS = ["apollo", "base", "moon", "oracle", "delphi"]
PAIRS = list(product(WORDS, repeat=2))
SHARPNESS = 300


def test_similarity_variance_is_that_of_all_the_cosines(demo):
    for a, b in PAIRS:
        cosines = demo.prototypes(a) @ demo.prototypes(b).T
        assert demo.scalar("similarity_variance", a, b) == pytest.approx(cosines.var(), abs=1e-6)


def mixture(db, word):
    shares = db.column(
        "SELECT share FROM mpvsm_store.prototypes_of(mpvsm_store.model_id(NULL), %s)"
        " ORDER BY prototype_id",
        word,
    )
    return list(zip(np.array(shares) / sum(shares), db.prototypes(word), strict=True))


def divergence(f, g):
    def nearness(x, components):
        return sum(share * np.exp(-SHARPNESS * (1 - x @ y)) for share, y in components)

    return sum(share * np.log(nearness(x, f) / nearness(x, g)) for share, x in f)


def test_mixture_similarity_is_the_variational_divergence_both_ways(demo):
    for a, b in PAIRS:
        f, g = mixture(demo, a), mixture(demo, b)
        expected = 1 / (1 + (divergence(f, g) + divergence(g, f)) / 2 / SHARPNESS)
        score = demo.scalar("mixture_similarity", a, b)
        assert score == pytest.approx(expected, rel=1e-3)
        assert score == demo.scalar("mixture_similarity", b, a)
        assert score == 1 if a == b else 0 < score < 1


@dense_only
def test_opposite_prototypes_do_not_underflow(foreign):
    with foreign.connection.transaction(force_rollback=True):
        for word, vector in (("crane", "[1,0]"), ("heron", "[-1,0]")):
            foreign.connection.execute(
                "UPDATE mpvsm_store.prototypes SET dense = %s WHERE word = %s", [vector, word]
            )
        assert foreign.scalar("mixture_similarity", "crane", "heron") == pytest.approx(1 / 3)


@every_method
def test_prototype_synonyms_are_the_words_nearest_to_each_prototype(foreign):
    means = {word: vectors.mean(axis=0) for word, vectors in foreign.all_prototypes()}
    del means["crane"]
    rows = foreign.call("prototype_synonyms", "crane")
    own = foreign.call("prototypes", "crane")
    assert [row[:3] for row in rows] == [(*p[:2], rank) for p in own for rank in range(1, 6)]
    for prototype, vector in zip(own, foreign.prototypes("crane"), strict=True):
        scores = {word: vector @ mean / np.linalg.norm(mean) for word, mean in means.items()}
        listed = [row for row in rows if row.prototype_id == prototype.prototype_id]
        found = pytest.approx([row.score for row in listed], abs=2e-3)
        assert sorted(scores.values(), reverse=True)[:5] == found
        assert [scores[row.synonym] for row in listed] == found


# SaSA's semantic_similarity compares other vectors than mean prototypes.
@without_sasa
def test_an_only_prototype_ranks_all_but_the_word_s_forms_by_similarity(demo):
    assert len(demo.call("prototypes", "oracles")) == 1
    others = demo.column("SELECT word FROM mpvsm.words WHERE word NOT IN ('oracle', 'oracles')")
    # AvgSim is the cosine, times the length of the word's mean.
    cosines = (
        "SELECT word, mpvsm.avg_sim('oracles', word) / greatest(mean_length, 1e-9)"
        " FROM mpvsm_store.words WHERE model_id = mpvsm_store.model_id(NULL) AND word = ANY(%s)"
    )
    scores = dict(demo.rows(cosines, others))
    everything = demo.call("prototype_synonyms", "oracles", len(others) + 2)
    assert {row.synonym: row.score for row in everything} == pytest.approx(scores, abs=2e-3)
    assert everything == sorted(everything, key=lambda row: -row.score)
    assert demo.call("prototype_synonyms", "oracles", 30) == everything[:30]


def test_each_prototype_gets_n_rows_if_the_vocabulary_has_them(foreign):
    prototypes = len(foreign.call("prototypes", "crane"))
    others = foreign.value("SELECT words - 1 FROM mpvsm.models WHERE is_default")
    for n in (0, 1, 7, 10_000_000):
        rows = foreign.call("prototype_synonyms", "crane", n)
        distinct = {(row.prototype_id, row.synonym) for row in rows}
        assert len(rows) == len(distinct) == prototypes * min(n, others)
    for n in (-1, None):
        with pytest.raises(psycopg.errors.InvalidParameterValue, match="n can't be"):
            foreign.call("prototype_synonyms", "crane", n)


@pytest.mark.parametrize("method", ["tfidf"])
def test_jaccard_is_the_sum_of_minima_over_the_sum_of_maxima(demo):
    for a, b in PAIRS:
        xs, ys = ([row / row.sum() for row in demo.prototypes(word)] for word in (a, b))
        pairs = [np.minimum(x, y).sum() / np.maximum(x, y).sum() for x in xs for y in ys]
        assert demo.scalar("avg_jaccard", a, b) == pytest.approx(np.mean(pairs), abs=1e-5)
        assert demo.scalar("max_jaccard", a, b) == pytest.approx(max(pairs), abs=1e-5)


@pytest.mark.parametrize("function", ["avg_jaccard", "max_jaccard"])
@pytest.mark.parametrize("word", ["moon", "qqq"])
@dense_only
def test_jaccard_on_a_dense_model_is_an_error_with_a_hint(demo, function, word):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="'demo' is dense") as raised:
        demo.call(function, word, "apollo")
    assert "--method tfidf" in raised.value.diag.message_hint
