"""Contexts from a dependency parser: a real spaCy pipeline, taught a few sentences."""

import sys

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

import mpvsm_db
from mpvsm_db.algorithms.english import FUNCTION_WORDS
from mpvsm_db.algorithms.stream import FLAG_BITS
from mpvsm_db.algorithms.tokens import TOKEN
from mpvsm_db.db.versions import hold_corpus
from mpvsm_db.errors import BuildError
from mpvsm_db.progress import ignore_progress
from mpvsm_db.training import loading, parsing
from mpvsm_db.training.reading import read_corpus
from mpvsm_db.training.site import open_site
from tests.building import in_process, load, train
from tests.wikis import plain_settings, wiki_parts

# Each token, the index of its head and its label. Then each word's head, once collapsed.
PARSES = {
    "Growers press the juice of ripe apples.": (
        "Growers/1/nsubj press/1/ROOT the/3/det juice/1/dobj of/3/prep ripe/6/amod apples/4/pobj"
        " ./1/punct",
        {"growers": "press", "juice": "press", "ripe": "apples", "apples": "juice"},
    ),
    "Cider, “naïvely”, is a well-known drink.": (
        "Cider/6/nsubj ,/6/punct “/3/punct naïvely/6/advmod ”/3/punct ,/6/punct is/6/ROOT"
        " a/11/det well/10/advmod -/10/punct known/11/amod drink/6/attr ./6/punct",
        {"cider": "drink", "naïvely": "drink", "well-known": "drink"},
    ),
    "Kent's farms lie near London.": (
        "Kent/2/poss 's/0/case farms/3/nsubj lie/3/ROOT near/3/prep London/4/pobj ./3/punct",
        {"kent": "farms", "farms": "lie", "london": "lie"},
    ),
}
HEADS = {word: head for _, heads in PARSES.values() for word, head in heads.items()}


def parsed(pipeline, sentence):
    entries = (entry.split("/") for entry in PARSES[sentence][0].split())
    words, heads, labels = map(list, zip(*entries, strict=True))
    spaces = [bool(token.whitespace_) for token in pipeline.make_doc(sentence)]
    return Doc(pipeline.vocab, words, spaces, heads=list(map(int, heads)), deps=labels)


@pytest.fixture(scope="module")
def parser(tmp_path_factory):
    spacy.util.fix_random_seed(0)
    pipeline = spacy.blank("en")
    encoder = {"width": 32, "depth": 1, "embed_size": 300}
    model = {"@architectures": "spacy.TransitionBasedParser.v2", "tok2vec": encoder}
    pipeline.add_pipe("parser", config={"min_action_freq": 1, "model": model})
    gold = Doc.from_docs([parsed(pipeline, sentence) for sentence in [*PARSES] * 2])
    examples = [Example(pipeline.make_doc(gold.text), gold)]
    optimizer = pipeline.initialize(lambda: examples)
    optimizer.learn_rate = 0.01
    for _ in range(40):
        pipeline.update(examples, sgd=optimizer)
    folder = tmp_path_factory.mktemp("parser")
    pipeline.to_disk(folder)
    return folder


@pytest.fixture
def wiki(url, tmp_path, monkeypatch):
    """Its articles span passages, batches and tasks."""
    monkeypatch.setattr(loading, "BATCH_LENGTH", 3000)
    monkeypatch.setattr(parsing, "_PASSAGES_PER_TASK", 2)
    text = " ".join([*PARSES] * 20).replace("London", "[[London]]") + "\n[[Category:Cider]]"
    load(url, wiki_parts(tmp_path, [(f"Page {i}", text, None) for i in range(4)]), "wiki")


@pytest.mark.parametrize("sentence", PARSES)
def test_relations_pass_through_function_words(sentence):
    matches = list(TOKEN.finditer(sentence))
    words = [match[0].lower() for match in matches]
    functional = np.array([word in FUNCTION_WORDS for word in words])
    starts = [match.start() for match in matches]
    heads = parsing.heads_of(parsed(spacy.blank("en"), sentence), starts, functional)
    assert {words[i]: words[i + heads[i]] for i in heads.nonzero()[0]} == PARSES[sentence][1]


@pytest.mark.parametrize("share", [1, 0.5])
@pytest.mark.usefixtures("wiki")
def test_every_word_of_the_stream_gets_its_head(url, parser, share):
    with in_process(), open_site(url, 1) as site:
        corpus = read_corpus(
            site, hold_corpus(site.connection, site.lease, "wiki"), 1, share, ignore_progress
        )
        heads = parsing.parse_corpus(site, corpus, str(parser), ignore_progress).tolist()
        words = [corpus.lexicon.load().words[i] for i in corpus.stream.load().tokens >> FLAG_BITS]
    found = [words[i + distance] if distance else None for i, distance in enumerate(heads)]
    assert found == [HEADS.get(word) for word in words]


@pytest.mark.usefixtures("wiki")
def test_a_words_context_is_its_head_and_its_dependents(url, db, parser):
    with plain_settings():
        train(url, "wiki", "parsed", method="sasa", parser=parser)
    context = db.column(
        "SELECT c.word FROM mpvsm_store.prototypes p JOIN mpvsm_store.context_words c"
        " USING (model_id) WHERE p.word = 'juice' AND model_id = mpvsm_store.model_id('parsed')"
        " AND inner_product(p.sparse_centroid, c.sparse) > 0"
    )
    assert set(context) == {"press", "apples"}
    assert db.value("SELECT settings::jsonb ->> 'parser' FROM mpvsm.models") == str(parser)


@pytest.mark.parametrize(
    ("lacking", "message"),
    [
        ("spacy", r"(?s)needs spaCy.*extra `parser`"),
        ("pipeline", r"(?s)can't load the pipeline.*spacy download"),
        ("parser", r"(?s)has no dependency parser.*spacy download"),
    ],
)
def test_what_is_missing_is_named_before_any_work(url, tmp_path, monkeypatch, lacking, message):
    if lacking == "spacy":
        monkeypatch.setitem(sys.modules, "spacy", None)
    if lacking == "parser":
        spacy.blank("en").to_disk(tmp_path / "pipeline")
    options = {"name": "wiki", "method": "sasa", "parser": tmp_path / "pipeline"}
    with mpvsm_db.connect(url) as db:
        # Neither the file nor the corpus exists, which would be the next complaint.
        with pytest.raises(BuildError, match=message):
            db.build(tmp_path / "absent.xml", **options)
        with pytest.raises(BuildError, match=message):
            db.train(corpus="absent", **options)
