"""The planted corpus, and judgements of it whose right answers are known."""

import random
from itertools import combinations

import pytest

import mpvsm_db
from tests.building import in_process
from tests.planted import TOPICS

RATERS = 4


@pytest.fixture(scope="package")
def planted_url(create_database, small_texts):
    """A database with the corpus "planted" and no model."""
    url = create_database()
    # Topics take turns in these texts, so an evenly spaced share would miss some of them.
    shuffled = random.Random(0).sample(small_texts, len(small_texts))
    with mpvsm_db.connect(url) as db, in_process():
        db.load(shuffled, corpus="planted")
    return url


@pytest.fixture
def db(planted_url):
    with mpvsm_db.connect(planted_url) as db:
        yield db
        for row in db.models():
            db.drop_model(row.model)


@pytest.fixture(scope="package")
def judgements(tmp_path_factory):
    """A folder of sets: pairs in WordSim-353's three files, uses in USim's form, and another."""
    folder, chance = tmp_path_factory.mktemp("judgements"), random.Random(0)
    topics = [words.split()[1:5] for words in list(TOPICS.values())[:3]]
    related = [pair for topic in topics for pair in combinations(topic, 2)]
    unrelated = [pair for x, y in combinations(topics, 2) for pair in zip(x, y, strict=True)]
    rows = []
    for pairs, least in ((related, 6), (unrelated, 0), ([("heron", "zebra")], 3)):
        for a, b in pairs:
            scores = [least + chance.randrange(5) for _ in range(RATERS)]
            rows.append([a, b, sum(scores) / RATERS, *scores])

    header = ["Word 1", "Word 2", "Human (mean)", *range(1, RATERS + 1)]
    means = [row[:3] for row in [header, *rows]]
    for name, table in (
        ("ws353/set1.csv", [header, *rows[::2]]),
        ("ws353/set2.csv", [header, *rows[1::2]]),
        ("ws353/combined.csv", means),
        ("other/pairs.csv", [*means[:20], ["oven", "loaf", 8]]),
    ):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("".join(",".join(map(str, row)) + "\n" for row in table))

    uses = [
        (topic, " ".join(["crane", *chance.sample(TOPICS[topic].split()[1:], 5)]))
        for topic in ("birds", "building") * 4
    ]
    (folder / "usim").mkdir()
    (folder / "usim/usim_en.txt").write_text(
        "".join(
            f"{text}\t0\t{4.5 if a[0] == b[0] else 1.5}\tcrane.n {number}\n"
            for a, b in combinations(uses, 2)
            for number, (_, text) in enumerate((a, b), 1)
        )
    )
    return folder
