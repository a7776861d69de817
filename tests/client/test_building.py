"""Building from Python, and looking after what was built."""

import pandas as pd
import psycopg
import pytest

import mpvsm_db
from mpvsm_db import BuildError, SourceError, UnknownCorpusError, UnknownModelError
from mpvsm_db.client.inputs import load_options, planned


def texts_of(*sources, **options):
    with planned(sources, load_options(options), url="") as parts:
        return {d.id: d.text for part in parts for d in part.read()}


@pytest.fixture
def files(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(f"text {name}")
    return sorted(tmp_path.iterdir())


@pytest.mark.usefixtures("no_worker_processes")
def test_a_model_s_life_through_a_lent_connection(empty_url, small_texts):
    with psycopg.connect(empty_url) as lent, mpvsm_db.connect(lent) as db:
        with pytest.raises(UnknownModelError, match="mpvsm build"):
            db.model()
        shares = []
        model = db.build(
            pd.DataFrame({"body": small_texts}),
            text="body",
            name="it's",
            clusters=1,
            workers=1,
            progress=lambda step, done: shares.append(done),
        )
        assert model.load_report.documents == db.corpora()[0].documents == len(small_texts)
        assert shares == sorted(shares) != []
        assert len(model.prototypes("crane")) == 1

        db.train(corpus="it's", name="it's", clusters=2, workers=1)
        assert len(model.prototypes("crane")) == 2
        db.roll_back_model("it's")
        assert len(model.prototypes("crane")) == 1
        db.set_default_model("it's")
        assert [(row.model, row.version, row.is_default) for row in db.models()] == [
            ("it's", 1, True)
        ]

        with pytest.raises(BuildError, match="Drop those models first"):
            db.drop_corpus("it's")
        db.drop_model("it's")
        with pytest.raises(UnknownModelError):
            model.senses("crane")
        db.drop_corpus("it's")
        with pytest.raises(UnknownCorpusError):
            db.train(corpus="it's", name="again")


def test_paths_are_read_however_they_are_given(files, tmp_path):
    expected = {"a.txt": "text a", "b.txt": "text b"}
    assert texts_of(*map(str, files)) == texts_of(files) == texts_of(tmp_path) == expected
    assert list(texts_of(reversed(files))) == list(expected)


def test_strings_in_an_iterable_are_texts():
    assert texts_of(iter(["one", "two"])) == {"1": "one", "2": "two"}


def test_an_empty_cell_keeps_later_rows_ids():
    frame = pd.DataFrame({"body": ["one", None, "three"]})
    assert texts_of(frame, text="body")["3"] == "three"


def test_a_list_of_file_names_is_not_taken_for_texts(files):
    with pytest.raises(SourceError, match="names of files"):
        texts_of([str(path) for path in files])


@pytest.mark.parametrize(
    ("sources", "options", "message"),
    [
        ([], {}, "No source"),
        ([[]], {}, "no texts"),
        ([b"bytes"], {}, "Can't load bytes"),
        ([["one"], ["two"]], {}, "Can't load list with list"),
        ([["one", 2]], {}, "Text 2 is int"),
        ([["one"]], {"text": "body"}, "isn't a DataFrame"),
        ([["one"]], {"lines": True}, "is for files"),
        ([pd.DataFrame({"a": ["one"], "b": ["two"]})], {}, "Which column"),
        ([pd.DataFrame({"body": ["one"]})], {"text": "bod"}, "Its columns are: 'body'"),
    ],
)
def test_a_wrong_source_is_explained(sources, options, message):
    with pytest.raises(SourceError, match=message):
        texts_of(*sources, **options)


def test_a_misspelt_option_lists_the_real_ones(db):
    with pytest.raises(BuildError, match=r"(?s)'cluster'.*method, clusters"):
        db.build(["one"], name="never", cluster=3)
