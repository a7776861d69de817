"""What a word is. `sql/10_tokens.sql` runs this same pattern and these same folds at query time.

The classes are spelt out as code points because `\\w` differs between Python and PostgreSQL, and
between versions and locales of each.
"""

import re
import unicodedata
from itertools import islice

MAX_WORD_LENGTH = 64
# How much of a name or a phrase is normalised, which takes quadratic time over combining marks.
MAX_KEY_LENGTH = 1000

# Spaces, punctuation, symbols and emoji.
_SEPARATORS = (
    r"\u0000-\u002f\u003a-\u0040\u005b-\u0060\u007b-\u00a9\u00ab-\u00b4\u00b6-\u00b9\u00bb-\u00bf"
    r"\u00d7\u00f7\u02c2-\u02c5\u02d2-\u02df\u037e\u0384\u0385\u0387\u055a-\u055f\u0589-\u058f"
    r"\u05be\u05c0\u05c3\u05c6\u0600-\u060f\u061b-\u061f\u066a-\u066d\u06d4\u0700-\u070f"
    r"\u0964\u0965\u0970\u09f2-\u09fb\u0e3f\u0e4f\u0e5a\u0e5b\u0f01-\u0f17\u104a-\u104f\u10fb"
    r"\u1360-\u137c\u1680\u17d4-\u17d6\u1800-\u180a\u1ffd-\u2bff\u2e00-\u303f\u3099-\u309c\u30a0"
    r"\u30fb\u3190-\u33ff\u4dc0-\u4dff\ue000-\uf8ff\ufd3e\ufd3f\ufe00-\ufe6f\ufeff-\uff0f"
    r"\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65\uffe0-\uffff\U0001f000-\U0001ffff"
    r"\U00040000-\U0010ffff"
)
# Han and kana are written without spaces, so each character stands alone.
_UNSPACED = (
    r"\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
)
_LETTER = f"[^{_SEPARATORS}{_UNSPACED}]"
_LETTER_BUT_S = f"[^{_SEPARATORS}{_UNSPACED}sS]"
# Hyphens and invisible joiners always hold a word together; an apostrophe does unless it is the
# one of a final 's, so that "apple's" is a use of "apple".
_CONTINUATION = (
    rf"[-\u00ad\u200c\u200d\u2010\u2011]{_LETTER}|['\u2019](?:{_LETTER_BUT_S}|[sS]{_LETTER})"
)
TOKEN_PATTERN = (
    r"[A-Za-z](?:\+\+|#)"
    r"|[0-9]+(?:[.,][0-9]+)+"
    f"|{_LETTER}+(?:(?:{_CONTINUATION}){_LETTER}*)*"
    f"|[{_UNSPACED}]"
)
TOKEN = re.compile(f"({TOKEN_PATTERN})")

_SPECIAL_FOLDS = {"İ": "i", "’": "'", "ʼ": "'", "\u2010": "-", "\u00ad": "", "\u200d": ""}
_SPECIAL_FOLD_TABLE = str.maketrans(_SPECIAL_FOLDS)


def fold(token: str) -> str:
    """The form under which a token is stored and looked up."""
    if token.isascii():
        return token.lower()
    composed = unicodedata.normalize("NFKC", token[:MAX_KEY_LENGTH])
    return unicodedata.normalize("NFKC", composed.translate(_SPECIAL_FOLD_TABLE).casefold())


def key_of(word: str) -> str:
    """The stored form of a word or a term as someone types it."""
    return " ".join(fold(word).split())


def character_folds() -> dict[str, str]:
    """Each character that `fold` replaces between its two normalisations, for SQL to look up."""
    cased = (
        character for character in map(chr, range(0x20000)) if character.casefold() != character
    )
    return {character: character.casefold() for character in cased} | _SPECIAL_FOLDS


def tokenize(text: str) -> list[str]:
    """The folded words of a text, in order."""
    return [fold(token) for token in TOKEN.findall(text) if len(token) <= MAX_WORD_LENGTH]


def has_words(text: str, least: int) -> bool:
    """Whether `tokenize` would give `least` words or more, without reading past them."""
    words = (match for match in TOKEN.finditer(text) if len(match[0]) <= MAX_WORD_LENGTH)
    return least <= len(text) and len(list(islice(words, least))) == least
