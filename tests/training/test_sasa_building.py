"""What SaSA reads from a corpus, what it refuses, and how it scales."""

from math import isfinite

import pytest

from mpvsm_db.algorithms.sasa import dividing
from mpvsm_db.algorithms.stream import FLAG_BITS
from mpvsm_db.db.versions import hold_corpus
from mpvsm_db.errors import BuildError
from mpvsm_db.options import TrainingOptions
from mpvsm_db.progress import ignore_progress
from mpvsm_db.training import builds, loading, model
from mpvsm_db.training.reading import read_corpus
from mpvsm_db.training.site import open_site
from mpvsm_db.training.vocabulary import TextOptions
from mpvsm_db.training.wiki_reading import WikiReader
from tests.building import build_texts, in_process, load, train
from tests.sql.calls import answer, calls_for
from tests.training.stored import fingerprint, footprint
from tests.wikis import PlainSettings, apple_pages, plain_settings, planted_pages, wiki_parts


@pytest.mark.parametrize("batch_length", [3000, 8_000_000])
@pytest.mark.parametrize("share", [1, 0.5])
def test_links_are_placed_on_their_anchors(url, tmp_path, monkeypatch, batch_length, share):
    def text(page):
        sentence = "Žluť 𝔸 grows by [[Old {0}|first{0} last{1}]] and [[Far|…]] here."
        return " ".join(sentence.format(page, i) for i in range(150))

    pages = [(f"Page {page}", text(page), None) for page in range(4)]
    pages += [(f"Old {page}", None, f"Page {3 - page}") for page in range(4)]
    monkeypatch.setattr(loading, "BATCH_LENGTH", batch_length)
    load(url, wiki_parts(tmp_path, pages), "wiki")
    with in_process(), open_site(url, 1) as site:
        corpus_id, whole = (
            hold_corpus(site.connection, site.lease, "wiki"),
            TextOptions(keep_repeats=True),
        )
        corpus = read_corpus(site, corpus_id, 1, share, ignore_progress, whole)
        reader = WikiReader(site, corpus)
        _, titles, starts = reader.articles()
        links = reader.links(titles, with_phrases=True)
        words = [corpus.lexicon.load().words[i] for i in corpus.stream.load().tokens >> FLAG_BITS]
        assert (len(corpus.locator.load().batches) > 4) == (batch_length == 3000)

    found = [
        (titles[starts.searchsorted(at, "right") - 1], words[at : at + length], links.titles[to])
        for at, length, to in zip(*links[:3], strict=True)
    ]
    assert found == [
        (f"Page {page}", [f"first{page}", f"last{i}"], f"Page {3 - page}")
        for page in range(0, 4, round(1 / share))
        for i in range(150)
    ]


def test_hidden_and_functional_categories_are_left_out(url, tmp_path):
    load(url, wiki_parts(tmp_path, apple_pages()), "wiki")
    with in_process(), open_site(url, 1) as site:
        corpus = read_corpus(
            site, hold_corpus(site.connection, site.lease, "wiki"), 1, 1, ignore_progress
        )
        reader = WikiReader(site, corpus)
        categories, names = reader.categories(reader.articles()[0])
    assert names == ["Apple Corps", "Apple Records", "Drinks", "Firms", "Malus", "Plants"]
    assert categories.relatives.tolist() == [1, 0]


@pytest.mark.parametrize("share", [1, 0.34])
def test_a_word_in_many_articles_clusters_only_some(
    url, db, tmp_path, small_texts, monkeypatch, share
):
    merge, sizes = dividing.merge_articles, []

    def watched(contexts, articles, chosen, *rest):
        sizes.append(len(chosen))
        return merge(contexts, articles, chosen, *rest)

    monkeypatch.setattr(dividing, "merge_articles", watched)
    load(url, wiki_parts(tmp_path, planted_pages(small_texts)), "wiki")
    with plain_settings():
        train(url, "wiki", "sasa", method="sasa", words=["crane"], corpus_share=share)
    assert sizes == [PlainSettings().clustered_articles]
    senses = db.call("senses", "crane")
    assert sorted(sense.label.split()[-1] for sense in senses) == ["[Birds]", "[Building]"]
    if share == 1:
        by_topic = [" ".join(small_texts[topic::6]).lower().count("crane") for topic in (0, 1)]
        assert [sense.occurrences for sense in senses] == sorted(by_topic, reverse=True)


def test_any_number_of_workers_gives_the_same_model(url, db, tmp_path, small_texts, monkeypatch):
    monkeypatch.setattr(model, "_BLOCK_COST", 2000)
    load(url, wiki_parts(tmp_path, planted_pages(small_texts[:240])), "wiki")
    train(url, "wiki", "alone", method="sasa")
    builds.train(url, "wiki", {"shared": TrainingOptions(method="sasa")}, workers=2)
    assert fingerprint(db, "shared") == fingerprint(db, "alone")


def test_plain_text_has_no_links_and_no_concepts(url, db, few_texts):
    build_texts(url, few_texts, "plain")
    assert db.column("SELECT DISTINCT concept FROM mpvsm.words w, mpvsm.senses(w.word)") == [None]
    assert db.call("concepts", "a heron in the marsh") == []
    before = footprint(db)
    with pytest.raises(BuildError, match="no links and no topical categories"):
        train(url, "plain", "sasa", method="sasa")
    assert footprint(db) == before
    train(url, "plain", "esa", method="sasa", variant="esa")
    assert db.call("concepts", "heron", model="esa")


def test_a_word_with_no_concepts_still_answers(url, db, tmp_path, few_texts):
    pages = [*planted_pages(few_texts), ("Unlinked", "Otters chase eels. " * 5, None)]
    load(url, wiki_parts(tmp_path, pages), "wiki")
    train(url, "wiki", "ssa", method="sasa", variant="ssa")
    assert not db.prototypes("otters").any()
    for call in calls_for("sasa"):
        rows = answer(db, call, a="otters", b="eels", model="ssa")
        assert rows or call.startswith(("sample_uses", "occurrence_map")), call
        assert all(isfinite(value) for row in rows for value in row if type(value) is float), call
    assert db.scalar("similarity_in_context", "otters", None, "eels", "otters chase") == 0
    assert db.call("concepts", "otters") == []


def test_a_wiki_without_categories_can_be_clustered_by_contexts(url, db, tmp_path, few_texts):
    pages = [(title, text.split("\n")[0], None) for title, text, _ in planted_pages(few_texts)]
    load(url, wiki_parts(tmp_path, pages), "wiki")
    with pytest.raises(BuildError, match="has no topical categories") as raised:
        train(url, "wiki", "sasa", method="sasa")
    assert "--context-share 1" in str(raised.value)
    train(url, "wiki", "sasa", method="sasa", context_share=1)
    assert db.call("senses", "crane")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variant": "esa"}, "dense method has no option variant"),
        ({"method": "tfidf", "merge_threshold": 0}, "tfidf method has no option merge_threshold"),
        ({"parser": "en_core_web_sm"}, "dense method has no option parser"),
        ({"method": "sasa", "clusters": 3}, "sasa method has no option clusters"),
        ({"method": "sasa", "features": 30}, "sasa method has no option features"),
        ({"method": "sasa", "variant": "lsa"}, "variant can't be"),
        ({"method": "sasa", "context_share": 1.5}, "context_share can't be"),
        ({"method": "sasa", "merge_threshold": float("nan")}, "merge_threshold can't be"),
        ({"method": "sasa", "top_senses": 0}, "top_senses can't be"),
        ({"method": "sasa", "parser": ""}, "parser can't be"),
    ],
)
def test_a_wrong_option_is_refused(options, message):
    with pytest.raises(BuildError, match=message):
        TrainingOptions(**options)
