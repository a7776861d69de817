"""Which of the judgements given are used."""

import pytest

from mpvsm_db import SourceError
from mpvsm_db.evaluation import WordPairs, read_judgements
from mpvsm_db.evaluation.replication.sets import read_sets


def test_a_folder_of_sets_gives_each_pair_once_with_its_raters(judgements):
    sets = read_sets([judgements])
    [means] = read_judgements(judgements / "ws353/combined.csv")
    assert sorted((p.a, p.b, p.rating) for p in sets.pairs.items) == sorted(
        (p.a, p.b, p.rating) for p in means.items
    )
    assert sets.pairs.name == "ws353"
    assert (sets.lack("figure4"), sets.lack("usim")) == (None, None)


def test_a_whole_with_raters_is_not_added_to_its_parts(judgements):
    parts = read_judgements(judgements / "ws353/set1.csv", judgements / "ws353/set2.csv")
    whole = WordPairs("whole", read_sets(parts).pairs.items)
    assert len(whole.items) == sum(len(part.items) for part in parts)
    assert len(read_sets([whole, *parts]).pairs.items) == len(whole.items)


def test_means_alone_serve_for_all_but_two_parts(judgements):
    sets = read_sets([judgements / "other/pairs.csv"])
    assert sets.lack("figure4")
    assert sets.lack("usim")
    assert sets.lack("table1") is None


def test_different_sets_of_pairs_are_never_pooled(judgements):
    with pytest.raises(SourceError, match="different sets of word pairs"):
        read_sets([judgements / "ws353", judgements / "other"])


def test_word_pairs_are_needed(judgements):
    with pytest.raises(SourceError, match="Give a set of word pairs"):
        read_sets([judgements / "usim"])
