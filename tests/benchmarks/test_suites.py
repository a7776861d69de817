import pytest

from benchmarks.suites import men_without
from mpvsm_db import SourceError
from mpvsm_db.evaluation import RatedPair


def test_men_dev_pairs_are_removed_though_inflected_in_the_whole_set():
    rest = [RatedPair("swan", "pond", 9), RatedPair("swam", "ponds", 4)]
    whole = [*rest, RatedPair("swimming", "ponds", 9), RatedPair("oar", "boat", 9)]
    dev = [RatedPair("oar", "boat", 9), RatedPair("swim", "pond", 9)]
    assert men_without(whole, dev) == rest


def test_men_dev_must_be_part_of_the_whole_set():
    with pytest.raises(SourceError, match="rated 3"):
        men_without([RatedPair("oar", "boat", 9)], [RatedPair("oar", "cake", 3)])
