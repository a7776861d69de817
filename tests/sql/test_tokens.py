"""A word is the same at load and at query time, whatever the database's locale."""

import random
import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mpvsm_db.algorithms.locating import locate_words
from mpvsm_db.algorithms.segmentation import PASSAGE_LENGTH, passages
from mpvsm_db.algorithms.tokens import TOKEN_PATTERN, fold, has_words, tokenize

PIECES = [
    *"aAsSiIcC019 \n.,'’-+#_!?。İıßẞΣςéñǅﬁ²ªµKＡʼ中カहि्ع😀𝐀𐐀",
    *["\u0301", "\u0307", "\u0345", "\u00ad", "\u200c", "\u200d", "\u2010", "\u2011", "\u00a0"],
    *["'s", "++", ". ", "\n\n", "word", "Dr. ", "1,000", "x" * 30, "y" * 63],
]


@pytest.fixture
def method():
    """Tokens are the same for every method."""
    return "dense"


@pytest.fixture(params=["demo", "foreign"])
def db(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(autouse=True)
def every_text_is_long(monkeypatch):
    """A short text would skip the fast path, which is the one in doubt."""
    monkeypatch.setattr("mpvsm_db.algorithms.locating._SHORT", 0)


def sql_tokens(db, texts):
    query = "SELECT mpvsm.tokenize(t) FROM unnest(%s::text[]) WITH ORDINALITY u (t, n) ORDER BY n"
    return db.column(query, texts)


def located_tokens(text):
    """As if a batch ended after every passage."""
    pieces = [text[passage.start : passage.end] for passage in passages(text)]
    assert "".join(pieces) == text
    words = []
    for piece in pieces:
        located = locate_words(piece)
        for word, start, size in zip(
            located.word_ids, located.starts, located.lengths, strict=True
        ):
            assert located.words[word] == fold(piece[start : start + size])
            words.append(located.words[word])
    return words


def test_the_two_patterns_are_one(demo):
    assert demo.value("SELECT mpvsm_store.token_pattern()") == TOKEN_PATTERN


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("HTML5, E1234 (C++) and C#", "html5 e1234 c++ and c#"),
        ("Wi-Fi: don’t, don't", "wi-fi don't don't"),
        ("internationalization हिन्दी", "internationalization हिन्दी"),
        ("İstanbul ISTANBUL istanbul", "istanbul istanbul istanbul"),
        ("I\u0307stanbul", "istanbul"),
        ("STRASSE Straße", "strasse strasse"),
        ("ΟΔΟΣ οδος", "οδοσ οδοσ"),
        ("Cafe\u0301 CAFÉ", "café café"),
        ("co\u00adoperate ﬁne", "cooperate fine"),
        ("3.14 or 1,000.", "3.14 or 1,000"),
        ("before " + "x" * 5000 + " after", "before after"),
        ("'; drop table x; -- <script> =cmd() a & !b", "drop table x script cmd a b"),
        ("", ""),
    ],
    ids=lambda text: ascii(text)[:30],
)
def test_ordinary_words_stay_words(db, text, words):
    assert tokenize(text) == located_tokens(text) == db.scalar("tokenize", text) == words.split()


def test_random_texts_have_the_same_words_everywhere(db):
    chance = random.Random(0)
    texts = ["".join(chance.choices(PIECES, k=chance.randrange(30))) for _ in range(1500)]
    for text, in_sql in zip(texts, sql_tokens(db, texts), strict=True):
        assert tokenize(text) == located_tokens(text) == in_sql, ascii(text)


def test_nearly_plain_texts_have_the_same_words_everywhere(foreign):
    """SQL splits these at spaces when it can."""
    pieces = [*"aS1.,'-(\"/–“\n", "'s", "'S", "x" * 32, "10", *["word", " "] * 4]
    chance = random.Random(0)
    texts = ["".join(chance.choices(pieces, k=chance.randrange(9))) for _ in range(5000)]
    assert sql_tokens(foreign, texts) == list(map(tokenize, texts))


# Python and the server may know different versions of Unicode, so these are from an old one.
CHARACTERS = st.characters(min_codepoint=1, codec="utf-8").filter(
    lambda character: unicodedata.ucd_3_2_0.category(character) != "Cn"
)
TEXTS = st.lists(st.sampled_from(PIECES) | CHARACTERS, max_size=30).map("".join)


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(first=TEXTS, second=TEXTS)
def test_any_texts_have_the_same_words_everywhere_and_a_space_parts_them(foreign, first, second):
    text = f"{first} {second}"
    words = tokenize(first) + tokenize(second)
    assert tokenize(text) == located_tokens(text) == foreign.scalar("tokenize", text) == words
    assert has_words(text, len(words))
    assert not has_words(text, len(words) + 1)


@pytest.mark.parametrize("pieces", [PIECES, ["x" * 40, "x", "-", "'", "s", "1", ".", "+", " "]])
def test_cutting_passages_changes_no_word(pieces):
    chance = random.Random(1)
    for _ in range(400):
        # A few kinds of piece at a time, so that some texts have no sentence or no space.
        text = "".join(chance.choices(chance.sample(pieces, 4), k=PASSAGE_LENGTH))
        text = text[: 3 * PASSAGE_LENGTH]
        assert located_tokens(text) == tokenize(text), ascii(text)


def cased_or_composed():
    """Every character that folding could change, from blocks that Unicode has long settled."""
    for code in (*range(0x80, 0xD800), *range(0xF900, 0x10500), *range(0x1D400, 0x1D800)):
        character = chr(code)
        if character.casefold() != character or unicodedata.decomposition(character):
            yield character


def test_every_character_folds_alike(db):
    texts = [f"a{character}b {character}" for character in cased_or_composed()]
    found = zip(texts, sql_tokens(db, texts), strict=True)
    assert [text for text, words in found if words != tokenize(text)] == []


def test_a_stored_word_can_be_asked_for_as_it_is_listed(demo):
    words = [word for character in cased_or_composed() for word in tokenize(f"a{character}b")]
    query = "SELECT w FROM unnest(%s::text[]) w WHERE mpvsm_store.key(w) <> w"
    assert demo.column(query, words) == []
    assert demo.column("SELECT word FROM mpvsm.words, mpvsm.lookup(word) WHERE NOT known") == []
