import numpy as np
import pytest

from mpvsm_db.algorithms.sampling import sample_across_documents


def sample(sizes, *, least, most, seed=0):
    documents = np.repeat(np.arange(len(sizes)) * 3, sizes)
    chosen, weights = sample_across_documents(
        documents, 5, least, most, np.random.default_rng(seed)
    )
    assert (np.diff(chosen) > 0).all()
    return documents[chosen] // 3, weights, chosen


def test_a_rare_word_keeps_every_occurrence():
    _, weights, chosen = sample([15, 2], least=20, most=100)
    assert (chosen.tolist(), weights.tolist()) == (list(range(17)), [1] * 17)


def test_a_long_document_gives_few_that_stand_for_all_of_it():
    sizes = [1000, 7, *[2] * 20]
    documents, weights, _ = sample(sizes, least=20, most=100)
    assert np.bincount(documents).tolist() == [5, 5, *[2] * 20]
    assert np.bincount(documents, weights) == pytest.approx(sizes)


def test_few_documents_give_more_each():
    documents, weights, _ = sample([500, 100, 2], least=50, most=100)
    assert np.bincount(documents).tolist() == [24, 24, 2]
    assert np.bincount(documents, weights) == pytest.approx([500, 100, 2])


def test_a_capped_sample_is_unbiased():
    sizes = [40] * 10 + [2] * 100
    totals, taken = np.zeros(2), np.zeros(600)
    for seed in range(300):
        documents, weights, chosen = sample(sizes, least=20, most=100, seed=seed)
        assert len(chosen) == 100
        totals += np.bincount(documents >= 10, weights)
        taken[chosen] += 1
    assert totals / totals.sum() == pytest.approx([2 / 3, 1 / 3], abs=0.01)
    assert taken.min() > 0
