"""Awkward documents, and corpora with little or nothing to learn from."""

import random
import string

import numpy as np
import pytest

from mpvsm_db.algorithms.stream import FLAG_BITS, STARTS_DOCUMENT
from mpvsm_db.algorithms.tokens import tokenize
from mpvsm_db.db.versions import hold_corpus
from mpvsm_db.errors import BuildError, SourceError
from mpvsm_db.loaders import Document
from mpvsm_db.progress import ignore_progress
from mpvsm_db.training.loading import BATCH_LENGTH
from mpvsm_db.training.reading import read_corpus
from mpvsm_db.training.site import open_site
from mpvsm_db.training.vocabulary import TextOptions
from tests.building import Documents, build_texts, in_process, load, train
from tests.planted import TOPICS
from tests.training.stored import footprint

WORDS = sorted({word for words in TOPICS.values() for word in words.split()})
SENTENCE = " ".join(WORDS[:12]) + "."


def shuffled(words, count):
    return " ".join(random.Random(0).choices(words, k=count))


def assert_answers(db):
    """Every word has finite senses, similarities and synonyms."""
    rows = db.rows(
        """
        WITH w AS (SELECT word, min(word) OVER () AS other, count(*) OVER () AS words
                   FROM mpvsm.words ORDER BY md5(word) LIMIT 40)
        SELECT word, mpvsm.semantic_similarity(word, other), mpvsm.max_sim(word, word) AS own,
               mpvsm.avg_sim_c(word, other, other, word),
               mpvsm.similarity_in_context(word, other, other, word),
               (SELECT sum(probability) FROM mpvsm.disambiguate(word, other)) AS total,
               (SELECT min(score) FROM mpvsm.near_synonyms(word, 3, other)),
               (SELECT max(score) FROM mpvsm.related_words(word, 3))
        FROM w
        """
    )
    assert rows
    for row in rows:
        assert np.isfinite(np.array(row[1:], float)).all(), row
        assert (row.own, row.total) == pytest.approx((1, 1), abs=0.01), row


@pytest.mark.parametrize(
    "texts",
    [
        [shuffled(WORDS, 150)],
        [" ".join(WORDS[:10])],
        [SENTENCE] * 300,
        [" ".join([SENTENCE] * 300)],
        [f"{a} {b}" for a, b in zip(WORDS[::2], WORDS[1::2], strict=False)],
        [shuffled(WORDS, 300), *["lonely"] * 100],
        [shuffled(WORDS, 300), "echo " * 2000],
        ["", shuffled(WORDS, 300), " \n\n ", "?!", ""],
        [shuffled([str(number) for number in range(40)], 2000)],
        [shuffled(tokenize("the of and a in to is was it for on as"), 2000)],
    ],
    ids=[
        "150 words",
        "ten words",
        "identical documents",
        "one sentence repeated",
        "two-word documents",
        "a word with no context",
        "a word whose only context is itself",
        "empty documents",
        "numbers",
        "function words",
    ],
)
def test_a_poor_corpus_still_gives_a_model(url, db, texts):
    assert build_texts(url, texts, "poor").documents == len(texts)
    assert_answers(db)


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        (["", " ?! "], {}, "no words"),
        (["only three words"], {}, "too small"),
        (["echo " * 5000], {}, "too small"),
        ([shuffled(WORDS, 300)], {"min_count": 1000}, "too small"),
        (WORDS * 5, {}, "no contexts"),
    ],
    ids=["empty", "three words", "one word", "high minimum", "one-word documents"],
)
def test_a_hopeless_corpus_gets_a_message_and_leaves_nothing(url, db, texts, options, message):
    before = footprint(db)
    with pytest.raises((BuildError, SourceError), match=message) as raised:
        build_texts(url, texts, "hopeless", **options)
    assert raised.value.remedy
    assert footprint(db) == before


def test_repeated_ids_are_refused_by_name(url, db):
    parts = [Documents([Document("7", title, SENTENCE)]) for title in ("Heron", "Egret")]
    with pytest.raises(SourceError, match=r"2 documents have the id '7'.*Egret.*Heron"):
        load(url, parts, "twice")
    assert db.rows("SELECT * FROM mpvsm.corpora") == []


def test_awkward_documents_load_and_their_words_are_found(url, db, few_texts):
    noise = "".join(random.Random(0).choices(string.ascii_letters, k=5000))
    hostile = "'; drop table x; -- <script> =cmd() a & !b"
    spellings = {
        "HTML5": "html5",
        "C++": "c++",
        "wi-fi": "WI-FI",
        "don’t": "don't",
        "हिन्दी": "हिन्दी",
        "İstanbul": "istanbul",
        "STRASSE": "straße",
        "ΟΔΟΣ": "οδος",
        "cafe\u0301": "CAFÉ",
    }
    text = f"😀 one\x00two\x07 {noise} " + " ".join(spellings)
    documents = [Document(noise, noise, text), Document(hostile, f"{hostile}\x00", "lone \ud800")]
    documents += [Document(str(i), None, text) for i, text in enumerate(few_texts)]
    assert load(url, [Documents(documents)], hostile).control_characters == 4
    train(url, hostile, hostile, min_count=1)

    stored = db.scalar("document_text", noise, hostile)
    assert stored == text.replace("\x00", " ").replace("\x07", " ")
    for written, asked in {**spellings, "two": "two"}.items():
        assert db.call("lookup", asked)[0].known
        [use] = db.call("occurrences", asked)
        assert (use.document, stored[use.start_char : use.end_char]) == (noise, written)
    assert db.call("concordance", "lone")[0][:2] == (hostile, f"{hostile} ")


def documents_as_trained(url, corpus):
    """The runs of words within which training takes contexts."""
    with in_process(), open_site(url, 1) as site:
        corpus_id, whole = (
            hold_corpus(site.connection, site.lease, corpus),
            TextOptions(keep_repeats=True),
        )
        read = read_corpus(site, corpus_id, 1, 1, ignore_progress, whole)
        tokens, words = read.stream.load().tokens, np.array(read.lexicon.load().words)
    runs = np.split(words[tokens >> FLAG_BITS], np.flatnonzero(tokens & STARTS_DOCUMENT))
    return [run.tolist() for run in runs if len(run)]


def test_a_context_never_crosses_a_document(url, db):
    """Each topic's neighbours in the corpus are the other's words, but never in its documents."""
    left, right = TOPICS["music"].split(), TOPICS["law"].split()
    chance = random.Random(0)
    texts = [" ".join(chance.sample(words, 3)) for _ in range(200) for words in (left, right)]
    build_texts(url, ["", "...", *texts], "alternating")
    assert documents_as_trained(url, "alternating") == [text.split() for text in texts]
    for words in (left, right):
        found = {k for word in words for sense in db.call("senses", word) for k in sense.keywords}
        assert found == set(words)


def test_a_50_mb_document_spans_batches_and_stays_one_document(url, db, few_texts, monkeypatch):
    # It has so few words that all of it would be sampled for its script.
    monkeypatch.setattr("mpvsm_db.training.vocabulary._SAMPLED_WORDS", 1000)
    sentences = [*(f"Heron {i % 97} {WORDS[i % 80]}." for i in range(10_000)), "last"]
    long = "".join(sentence.ljust(5000) for sentence in sentences).rstrip()
    texts = [few_texts[0], long, few_texts[1]]
    assert len(long) > 2 * BATCH_LENGTH
    build_texts(url, texts, "long", min_count=1)
    unpadded = [texts[0], " ".join(sentences), texts[2]]
    assert documents_as_trained(url, "long") == [tokenize(text) for text in unpadded]
    assert db.call("occurrences", "last") == [("2", 10_000, len(long) - 4, len(long))]
    assert db.call("concordance", "last")[0].match == "last"
    assert db.value("SELECT length(mpvsm.document_text('2'))") == len(long)


def test_a_document_whose_first_word_is_in_the_next_batch_is_still_apart(url):
    texts = [SENTENCE.ljust(BATCH_LENGTH - 100), "-" * 4000 + " " + SENTENCE]
    load(url, [Documents([Document(str(i), None, t) for i, t in enumerate(texts)])], "edge")
    assert documents_as_trained(url, "edge") == [WORDS[:12]] * 2


def test_full_passages_take_less_room_than_their_text(url, db, few_texts):
    load(url, [Documents([Document("1", None, " ".join(few_texts))])], "packed")
    share = db.value(
        "SELECT sum(pg_column_size(text))::float / sum(octet_length(text))"
        " FROM mpvsm_store.passages JOIN mpvsm_store.corpus_versions USING (corpus_id)"
        " WHERE name = 'packed'"
    )
    assert share < 0.9


def test_a_corpus_of_many_parts_keeps_its_order(url, few_texts):
    parts = [Documents([Document(str(i), None, text)]) for i, text in enumerate(few_texts)]
    load(url, parts, "parts")
    assert documents_as_trained(url, "parts") == [tokenize(text) for text in few_texts]
