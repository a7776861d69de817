"""What a label is made of, and which neighbours are held back."""

import numpy as np
import pytest

from mpvsm_db.algorithms.arrays import bounds_of
from mpvsm_db.algorithms.cues import cues_of
from mpvsm_db.algorithms.labels import Evidence, labels_of
from mpvsm_db.algorithms.lexicon import lexicon_of
from mpvsm_db.algorithms.setbacks import are_inflections, are_prefixed, contrasts, spellings_of
from mpvsm_db.algorithms.stream import (
    CAPITALIZED,
    FLAG_BITS,
    STARTS_DOCUMENT,
    Stream,
    capitalized_shares,
)


def corpus_of(documents):
    written = [(w, i == 0) for text in documents for i, w in enumerate(text.split())]
    words, ids, counts = np.unique(
        [w.lower() for w, _ in written], return_inverse=True, return_counts=True
    )
    flags = [STARTS_DOCUMENT * first + CAPITALIZED * w.istitle() for w, first in written]
    tokens = (ids << FLAG_BITS | flags).astype(np.int32)
    starts = np.flatnonzero(tokens & STARTS_DOCUMENT)
    stream = Stream(tokens, np.argsort(ids, kind="stable"), bounds_of(counts), starts)
    return stream, lexicon_of(words.tolist(), counts, "en")


def label(word, *senses):
    """Each sense is its keywords, its synonyms, the word before it and its share of capitals."""
    _, lexicon = corpus_of([" ".join([word, *(text for sense in senses for text in sense[:3])])])

    def ids(text):
        return [lexicon.ids[w] for w in text.split()]

    evidence = [Evidence(ids(k), ids(s), [*(ids(p) or [-1]), -1], c) for k, s, p, c in senses]
    return labels_of(lexicon.ids[word], evidence, lexicon)


def test_a_term_is_not_said_to_be_like_its_own_words():
    _, lexicon = corpus_of(["foreign exchange currency reserves dealers"])
    foreign, exchange, currency, reserves, dealers = map(
        lexicon.ids.get, ["foreign", "exchange", "currency", "reserves", "dealers"]
    )
    lexicon = lexicon.with_terms([(foreign, exchange)], np.array([1]), np.array([1]))
    senses = [Evidence([reserves], [foreign, currency]), Evidence([dealers], [exchange])]
    labels = labels_of(lexicon.ids["foreign exchange"], senses, lexicon)
    assert labels == ["like currency: reserves", "dealers"]


def test_a_label_says_what_a_sense_is_and_no_two_share_a_word():
    assert label(
        "force",
        ("km troops sent base", "army", "", 0.1),
        ("air troop navy pilot", "fleet", "air", 0.9),
        ("wind storm gale", "wind army pressure", "", 0),
        ("jedi dark", "", "", 1),
    ) == [
        "like army: troops, sent",
        "air force (name): navy, pilot",
        "like pressure: wind, storm",
        "name: jedi, dark",
    ]


def test_capitals_mark_no_sense_of_a_word_that_always_has_them():
    senses = ("zeus leto", "hermes", "", 1), ("moon crew", "gemini", "", 1)
    assert label("apollo", *senses) == ["like hermes: zeus, leto", "like gemini: moon, crew"]


def test_an_only_sense_has_keywords_alone():
    assert label("tea", ("cup pot leaf milk", "coffee", "", 0)) == ["cup, pot, leaf"]
    assert label("the", ("cup pot", "a", "", 0)) == ["function word"]


def test_senses_with_nothing_to_say_still_differ():
    assert label("tea", *[("km", "", "", 0)] * 3) == ["km", "tea", "tea 3"]


def test_cues_prefer_what_documents_agree_on():
    stream, lexicon = corpus_of(["so the air force base"] * 6 + ["a smith force smith " * 5])
    positions = stream.positions_of(lexicon.ids["force"])
    keywords = np.array([[lexicon.ids["smith"], lexicon.ids["base"], -1]], np.int32)
    bounds = np.array([0, len(positions)])
    capitalized = capitalized_shares(stream.tokens, positions, bounds)
    cues = cues_of(stream, positions, bounds, keywords, lexicon, capitalized)
    assert cues.keywords.tolist() == [[lexicon.ids["base"], lexicon.ids["smith"], -1]]
    assert cues.phrases.tolist() == [[lexicon.ids["air"], -1]]


def test_words_that_the_text_pairs_are_contrasted():
    pairs = ["hot and cold", "cold or hot", "hot tea warm", "hot tea warm", "hot or mild"]
    stream, lexicon = corpus_of(pairs)
    ids = np.array([lexicon.ids[word] for word in ("hot", "cold", "warm", "mild")])
    found = contrasts(ids[:1], ids[1:], np.array([0, 3]), stream, lexicon)
    assert found == pytest.approx([1, 0, 0])


@pytest.mark.parametrize(
    ("pair", "inflected", "prefixed"),
    [
        ("write writing", True, False),
        ("cutting cut", True, False),
        ("win won", True, False),
        ("thinks thought think", True, False),
        ("co-founder co-founders", True, False),
        ("able unable", False, True),
        ("non-profit profit", False, True),
        ("suit suite", False, False),
        ("color colour", False, False),
        ("phone telephone", False, False),
    ],
)
def test_spelling_shows_inflections_and_prefixes(pair, inflected, prefixed):
    _, lexicon = corpus_of([pair])
    a, b = (np.array([lexicon.ids[word]]) for word in pair.split()[:2])
    first, second = spellings_of(a, lexicon), spellings_of(b, lexicon)
    assert are_inflections(first, second).item() == inflected
    assert are_prefixed(a, first, b, second).item() == prefixed
