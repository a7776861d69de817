import numpy as np

from mpvsm_db.algorithms.stream import spanning
from mpvsm_db.training import addresses, reading
from mpvsm_db.training.workspace import Workspace


def test_positions_are_located_a_stretch_at_a_time_and_keep_their_order(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "_MAPPED_PLACES", 3)
    # Two batches of five words, each of four letters and a space.
    places = addresses.pack_places(np.tile(np.arange(5) * 5, 2), np.full(10, 4), np.zeros(10, bool))
    locator = reading.Locator(places, np.array([2, 7]), np.array([0, 5, 10]))
    shared = Workspace(tmp_path).share("locator", locator)
    corpus = reading.ReadCorpus(1, None, None, shared, 1, None, None, [])
    locations = corpus.locate(spanning(np.array([9, 2, 5, 0]), np.array([1, 2, 1, 1])))
    assert addresses.batches_of(locations).tolist() == [7, 2, 7, 2]
    assert addresses.offsets_of(locations % (1 << 31)).tolist() == [20, 10, 0, 0]
    assert addresses.lengths_of(locations).tolist() == [4, 9, 4, 4]
