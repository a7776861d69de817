"""What the algorithms know about a language: its function words and its inflections."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import simplemma
import stopwordsiso
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from .arrays import Flags, Ints
from .english import FUNCTION_WORDS
from .tokens import TOKEN, fold

# Published stop lists hold nouns and verbs too, so a word must also be among the commonest.
_STOP_RANK = 300
# Without a list, function words are known by being short and among the very commonest.
_GUESSED_RANK, _GUESSED_LENGTH = 40, 3
_TELLING_WORDS = 100
_LEAST_STOP_SHARE = 0.35
_LEAST_ENGLISH_SHARE = 0.6
_LISTS = {"nb": "no", "nn": "no"}
_CAPITALIZE_NOUNS = ("de", "lb")
_DICTIONARIES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs", "sh": "hbs"}

_HAN = re.compile("[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")
_KANA = re.compile("[\u3041-\u30ff\uff66-\uff9f]")
_HAN_LETTERS = 3  # one character says about as much as this many letters
RUN_ON_SCRIPTS = {
    "Thai": re.compile("[\u0e00-\u0e7f]+"),
    "Lao": re.compile("[\u0e80-\u0eff]+"),
    "Burmese": re.compile("[\u1000-\u109f]+"),
    "Khmer": re.compile("[\u1780-\u17ff]+"),
}
"""Alphabets whose words are found once a segmenter has put spaces between them."""
_LONGEST_MEAN_WORD = 8


def lemma_of(word: str, language: str = "en") -> str:
    """A folded word's dictionary form, or the word itself in a language with no dictionary."""
    if not word.isalpha() or not has_inflections(language):
        return word
    # Undo what folding hides from a dictionary: a German noun's capital, and a final sigma.
    written = word.capitalize() if language in _CAPITALIZE_NOUNS else word
    if written.endswith("σ"):
        written = f"{written[:-1]}ς"
    return fold(simplemma.lemmatize(written, _DICTIONARIES.get(language, language)))


def has_inflections(language: str) -> bool:
    """Whether there is a dictionary of the language's inflections."""
    return _DICTIONARIES.get(language, language) in SUPPORTED_LANGUAGES


def function_words(words: Sequence[str], language: str) -> Flags:
    """Which words, given commonest first, have a grammatical job and no topic."""
    chosen = set(_stop_list(language))
    if not chosen:
        chosen = {word for word in words[:_GUESSED_RANK] if len(word) <= _GUESSED_LENGTH}
    elif language != "en":
        chosen.intersection_update(words[:_STOP_RANK])
    return np.array([word in chosen for word in words])


def recognize_language(words: Sequence[str], counts: Ints) -> str | None:
    """The language whose stop words make up most of the uses of a corpus's commonest words."""
    ranks = [i for i, word in enumerate(words[: 2 * _TELLING_WORDS]) if word.isalpha()]
    common = [words[i] for i in ranks[:_TELLING_WORDS]]
    # The root keeps one very common word, which many languages may have, from deciding.
    weights = np.sqrt(counts[ranks[:_TELLING_WORDS]])
    weights /= weights.sum() or 1
    shares = {
        language: weights[[word in _stop_list(language) for word in common]].sum()
        for language in ["en", *sorted(stopwordsiso.langs() - {"en", "ja", "zh"})]
    }
    best = max(shares, key=shares.__getitem__)
    if shares[best] >= _LEAST_STOP_SHARE:
        return best
    # Terse English, such as titles or keywords, has few function words.
    known = weights @ [simplemma.is_known(word, "en") for word in common]
    return "en" if known >= _LEAST_ENGLISH_SHARE else None


def unsegmented_language(sample: str) -> str | None:
    """The name of the language, if most of a text is in one whose words can't be told apart."""
    han, kana = len(_HAN.findall(sample)), len(_KANA.findall(sample))
    letters = sum(map(len, TOKEN.findall(sample))) + (_HAN_LETTERS - 1) * (han + kana)
    if 2 * _HAN_LETTERS * (han + kana) > letters:
        return "Japanese" if 10 * kana > han else "Chinese"
    for name, script in RUN_ON_SCRIPTS.items():
        runs = [len(run) for run in script.findall(sample)]
        if 2 * sum(runs) > letters and sum(runs) > _LONGEST_MEAN_WORD * len(runs):
            return name
    return None


@cache
def _stop_list(language: str) -> frozenset[str]:
    if language == "en":
        return FUNCTION_WORDS
    return frozenset(map(fold, stopwordsiso.stopwords(_LISTS.get(language, language))))
