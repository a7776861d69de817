"""The options that make the models of Reisinger and Mooney's experiments."""

import numpy as np
import pytest

from mpvsm_db import BuildError
from mpvsm_db.options import CLUSTERINGS, TrainingOptions
from tests.building import build_texts, train
from tests.planted import AMBIGUOUS, TOPICS
from tests.queries import to_array
from tests.sql.calls import answer, calls_for, has_answer

WORDS = [AMBIGUOUS, "heron", "winch", "violin"]
METHODS = ["dense", "tfidf", "chi2"]


def assert_every_call_answers(db, method, model, may_be_empty=(), **changes):
    for call in calls_for(method):
        rows = answer(db, call, model=model, **changes)
        scores = [value for row in rows for value in row if isinstance(value, float)]
        assert bool(rows) == has_answer(call, method) or call.startswith(may_be_empty), call
        assert np.isfinite(scores).all(), call


def assert_measures_follow_the_prototypes(db, model):
    for other in (AMBIGUOUS, "heron"):
        cosines = db.prototypes(AMBIGUOUS, model) @ db.prototypes(other, model).T
        for function, naive in [
            ("avg_sim", np.mean),
            ("max_sim", np.max),
            ("similarity_variance", np.var),
        ]:
            found = db.scalar(function, AMBIGUOUS, other, model)
            assert found == pytest.approx(naive(cosines), abs=2e-3), function


def assert_shares_add_up(db, model):
    senses = db.call("senses", AMBIGUOUS, model)
    assert sum(sense.share for sense in senses) == pytest.approx(1, abs=1e-4)
    assert sum(sense.occurrences for sense in senses) == len(
        db.call("occurrences", AMBIGUOUS, model)
    )


@pytest.mark.parametrize("method", METHODS)
def test_several_counts_give_the_union_of_their_clusterings(url, db, small_texts, method):
    build_texts(url, small_texts, "combined", method=method, clusters=[5, 1, 2], words=WORDS)
    train(url, "combined", "one", method=method, clusters=1, words=WORDS)
    train(url, "combined", "two", method=method, clusters=2, words=WORDS)
    combined = db.prototypes(AMBIGUOUS, "combined")
    assert len(combined) == 8
    for model in ("one", "two"):
        assert (db.prototypes(AMBIGUOUS, model) @ combined.T).max(axis=1).min() > 0.95
    assert_measures_follow_the_prototypes(db, "combined")
    assert_shares_add_up(db, "combined")
    assert_every_call_answers(db, method, "combined")
    uses = db.call("concordance", AMBIGUOUS, n=10_000)
    assert len(uses) == len(set(uses)) == len(db.call("occurrences", AMBIGUOUS))


@pytest.mark.parametrize("method", METHODS)
def test_all_makes_each_occurrence_a_prototype(url, db, small_texts, method):
    build_texts(url, small_texts[:120], "exemplar", method=method, clusters="all", words=WORDS)
    for word in WORDS:
        sizes = [row.occurrences for row in db.call("prototypes", word)]
        assert sizes == [1] * len(db.call("occurrences", word))
    assert len(db.call("senses", AMBIGUOUS)) == 2
    assert_measures_follow_the_prototypes(db, "exemplar")
    assert_shares_add_up(db, "exemplar")
    assert_every_call_answers(db, method, "exemplar")


def test_tfidf_exemplars_score_the_mean_over_pairs_of_contexts_in_the_text(url, db):
    topics = [words.split() for words in TOPICS.values()]
    chance = np.random.default_rng(0)
    texts = [list(chance.choice(topics[i % 2], 9)) for i in range(40)]
    options = {"method": "tfidf", "clusters": "all", "window": 2, "min_count": 1}
    build_texts(url, map(" ".join, texts), "exemplar", **options)
    vocabulary = sorted({word for text in texts for word in text})
    # Smoothed by one document.
    idf = np.log([41 / sum(word in text for text in texts) for word in vocabulary])

    def contexts(target):
        windows = [
            [word for word in text[max(0, i - 2) : i + 3] if word != target]
            for text in texts
            for i in range(len(text))
            if text[i] == target
        ]
        rows = np.array([[window.count(word) for word in vocabulary] for window in windows]) * idf
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    for other in ("heron", "winch"):
        cosines = contexts(AMBIGUOUS) @ contexts(other).T
        assert db.scalar("avg_sim", AMBIGUOUS, other) == pytest.approx(cosines.mean(), abs=1e-5)

    # SQL reads a context as training did.
    text = next(text for text in texts if AMBIGUOUS in text)
    query = "SELECT mpvsm_store.context_vector(mpvsm_store.model_id(NULL), %s, %s)"
    vector = to_array(db.value(query, AMBIGUOUS, " ".join(text)))
    assert (db.prototypes(AMBIGUOUS) @ vector).max() == pytest.approx(1, abs=2e-3)


@pytest.mark.parametrize("method", METHODS)
def test_listed_words_are_trained_as_they_are_in_the_whole_model(
    url, db, small_texts, method, caplog
):
    build_texts(url, small_texts[:120], "whole", method=method)
    train(url, "whole", "listed", method=method, words=[" Crane", *WORDS, "absent"])
    assert "Left out 1 of the 5 listed words" in caplog.text
    assert "'absent'" in caplog.text
    assert set(db.column("SELECT word FROM mpvsm.words WHERE model = 'listed'")) == set(WORDS)
    for word in WORDS:
        assert db.prototypes(word, "listed") == pytest.approx(db.prototypes(word), abs=2e-3)
    # Contexts still count the words that were not trained.
    listed, whole = (
        [row.probability for row in db.call("disambiguate", AMBIGUOUS, "stork and egret", model)]
        for model in ("listed", "whole")
    )
    assert listed == pytest.approx(whole, abs=1e-3)

    for measure in (None, "avg_sim", "max_sim"):
        rows = db.call("near_synonyms", AMBIGUOUS, measure=measure, model="listed")
        assert sorted(row.synonym for row in rows) == sorted(WORDS[1:])
    [stork] = db.call("lookup", "stork", "listed")
    assert not stork.known
    assert "chosen words" in stork.reason


@pytest.mark.parametrize("method", ["dense", "tfidf"])
def test_one_listed_word_is_enough_and_none_is_not(url, db, few_texts, method):
    build_texts(url, few_texts, "one", method=method, words=["heron"])
    assert db.call("senses", "heron")
    assert db.call("near_synonyms", "heron") == db.call("prototype_synonyms", "heron") == []
    with pytest.raises(BuildError, match=r"None of the listed words.*'absent'"):
        train(url, "one", "none", method=method, words=["absent"])


@pytest.mark.parametrize("method", METHODS)
def test_every_clustering_parts_the_planted_senses(url, db, small_texts, method):
    build_texts(url, small_texts, "planted", method=method, words=WORDS)
    for clustering in CLUSTERINGS:
        train(url, "planted", clustering, method=method, clustering=clustering, words=WORDS)
        bird, machine = (
            db.call("disambiguate", AMBIGUOUS, TOPICS[topic], clustering)[0]
            for topic in ("birds", "building")
        )
        assert bird.sense_id != machine.sense_id, clustering
        assert min(bird.probability, machine.probability) > 0.9, clustering
        assert_shares_add_up(db, clustering)
    assert len(db.prototypes(AMBIGUOUS, "dp")) > len(db.prototypes("violin", "dp"))


@pytest.mark.parametrize("method", ["tfidf", "chi2"])
def test_each_prototype_keeps_its_own_heaviest_features(url, db, small_texts, method):
    build_texts(url, small_texts[:120], "whole", method=method, clusters=2)
    train(url, "whole", "pruned", method=method, clusters=2, prototype_features=4)
    for word in WORDS:
        whole, pruned = db.prototypes(word), db.prototypes(word, "pruned")
        assert whole.min() == 0
        assert np.count_nonzero(whole, axis=1).min() > 4
        assert np.count_nonzero(pruned, axis=1).tolist() == [4, 4]
        # A cut vector's product with the whole is the length of what it kept.
        heaviest = np.linalg.norm(np.sort(whole)[:, -4:], axis=1)
        assert (whole @ pruned.T).max(axis=1) == pytest.approx(heaviest, abs=1e-5)


@pytest.mark.parametrize("method", ["tfidf", "chi2"])
def test_one_list_keeps_the_heaviest_features_of_the_corpus(url, db, small_texts, method):
    texts = small_texts[:120]
    build_texts(url, texts, "pruned", method=method, features=12)
    documents = [text.lower().replace(".", "").split() for text in texts]
    weights = {
        word: sum(text.count(word) for text in documents)
        * np.log(121 / sum(word in text for text in documents))
        for word in " ".join(TOPICS.values()).split()
    }
    kept = db.column("SELECT word FROM mpvsm_store.context_words")
    assert sorted(weights[word] for word in kept) == sorted(weights.values())[-12:]
    assert db.prototypes(AMBIGUOUS).shape[1] == 12


@pytest.mark.parametrize("method", ["tfidf", "chi2"])
def test_a_word_left_with_no_features_still_answers(url, db, small_texts, method):
    build_texts(url, small_texts[:120], "bare", method=method, features=1)
    a, b, *_ = (w for w, vectors in db.all_prototypes() if not vectors.any() and len(w) > 4)
    # A use with no feature has no place on a map, and this word may never be near a heron.
    assert_every_call_answers(db, method, "bare", ("occurrence_map", "sample_uses"), a=a, b=b)
    assert db.scalar("semantic_similarity", a, a) == db.scalar("mixture_similarity", a, a) == 1
    assert db.scalar("avg_sim", a, b) == db.scalar("max_jaccard", a, b) == 0
    assert db.scalar("mixture_similarity", a, b) == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"clusters": []}, "clusters can't be"),
        ({"clusters": [2, 0]}, "clusters can't be"),
        ({"clusters": [2, "all"]}, "clusters can't be"),
        ({"clusters": "2,3"}, "clusters can't be"),
        ({"clusters": True}, "clusters can't be"),
        ({"clustering": "ward"}, "clustering can't be"),
        ({"words": []}, "words can't be"),
        ({"words": "crane"}, "words can't be"),
        ({"words": ["crane", None]}, "words can't be"),
        ({"method": "tfidf", "features": 16_001}, "features can't be"),
        ({"method": "chi2", "prototype_features": 0}, "prototype_features can't be"),
        ({"features": 100}, "has no option features"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(BuildError, match=message):
        TrainingOptions(**options)
