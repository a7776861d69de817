"""Varied copies of MediaWiki dumps, which together stand in for a larger wiki.

Every copy has its own page ids and titles, and links to its own pages. About one word of prose in
five is replaced by another from nearby, so that copies seldom share a run of ten words. Some rare
words are respelt, so that the vocabulary grows by Heaps' law. Markup is left alone.
"""

import bz2
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from mpvsm_db.algorithms.arrays import Flags, Floats, Ints
from mpvsm_db.algorithms.compiled import compiled

from .environment import usable_cores

HEAPS_EXPONENT = 0.6
_PAGES_A_STREAM = 100
_LEAST_GAP, _MOST_GAP = 4, 6
_DONOR_REACH = 200
_HASH_BITS = 24

# XML can't hold this character, so it is free to stand for a copy's number.
_NUMBER = b"\x01"
_SUFFIX = b" (copy " + _NUMBER + b")"
_TITLE = re.compile(rb"<title>([^<]*)")
_TARGET = re.compile(rb'(\[\[|<redirect title=")([^\[\]|#\n"]++)(\]\])?')

_IS_LETTER = np.array([bytes([code]).isalnum() or code > 127 for code in range(256)])
_MAY_PRECEDE = np.isin(np.arange(256), list(b" \n('"))
_MAY_FOLLOW = np.isin(np.arange(256), list(b" \n,.;)'&]"))


@dataclass(frozen=True, slots=True)
class _Pattern:
    """The XML of one stream, and the words in it that a copy may change."""

    xml: bytes
    starts: Ints
    ends: Ints
    hashes: Ints
    ordinals: Ints
    """Counting also the words that must stay."""


def make_copies(dumps: Sequence[Path], copies: int, folder: Path) -> list[list[Path]]:
    """Each copy's files. Those that `folder` already has are kept."""
    paths = [[folder / f"copy{n:03}-{dump.name}" for dump in dumps] for n in range(1, copies + 1)]
    missing = [
        (copy, dump, path)
        for copy, own in enumerate(paths, 1)
        for dump, path in enumerate(own)
        if not path.exists()
    ]
    if missing:
        folder.mkdir(parents=True, exist_ok=True)
        # bz2 lets other threads run, and is nearly all of the work.
        with ThreadPoolExecutor(usable_cores()) as pool:
            patterns = _patterns(list(pool.map(_streams, dumps)))
            list(pool.map(partial(_write, patterns, _rarities(patterns)), missing))
    return paths


def _streams(dump: Path) -> list[bytes]:
    """The header, the pages by the hundred, and the closing tag, as Wikimedia divides them."""
    with bz2.open(dump) as file:
        body, *closing = file.read().rpartition(b"</mediawiki>")
    header, *pages = body.split(b"<page>")
    groups = (pages[i : i + _PAGES_A_STREAM] for i in range(0, len(pages), _PAGES_A_STREAM))
    return [header, *(b"<page>".join([b"", *group]) for group in groups), b"".join(closing)]


def _patterns(dumps: list[list[bytes]]) -> list[list[_Pattern]]:
    titles = {title for streams in dumps for xml in streams for title in _TITLE.findall(xml)}

    def follow(link: re.Match[bytes]) -> bytes:
        opening, target, closing = link.groups()
        if target[:1].upper() + target[1:] not in titles:
            return link[0]
        # A plain link keeps its wording. A category's has none.
        label = b"|" + target if closing and b":" not in target else b""
        return b"".join([opening, target, _SUFFIX, label, closing or b""])

    def pattern_of(xml: bytes) -> _Pattern:
        xml = _TARGET.sub(follow, xml).replace(b"</title>", _SUFFIX + b"</title>")
        xml = xml.replace(b"</id>", _NUMBER + b"</id>")
        return _Pattern(xml, *_prose_words(np.frombuffer(xml, np.uint8)).T.copy())

    return [list(map(pattern_of, streams)) for streams in dumps]


def _rarities(patterns: list[list[_Pattern]]) -> Floats:
    """For each hash, its word's relative chance of being respelt. The mean over words is 1."""
    hashes = np.concatenate([pattern.hashes for streams in patterns for pattern in streams])
    counts = np.bincount(hashes, minlength=1 << _HASH_BITS)
    rarities: Floats = (counts > 0) / np.maximum(counts, 1) ** 2
    return rarities * (np.count_nonzero(counts) / (rarities.sum() or 1))


def _write(patterns: list[list[_Pattern]], rarities: Floats, task: tuple[int, int, Path]) -> None:
    copy, dump, path = task
    new_share = copy**HEAPS_EXPONENT - (copy - 1) ** HEAPS_EXPONENT if copy > 1 else 0
    respelt = np.random.default_rng(copy).random(len(rarities), np.float32) < new_share * rarities
    ending = np.frombuffer(b"q" + bytes(ord("a") + int(digit) for digit in str(copy)), np.uint8)
    random = np.random.default_rng([copy, dump])
    unfinished = path.with_suffix(".unfinished")
    with unfinished.open("wb") as file:
        for pattern in patterns[dump]:
            xml, words = np.frombuffer(pattern.xml, np.uint8), len(pattern.starts)
            gaps = random.integers(_LEAST_GAP, _MOST_GAP + 1, words)
            donors = np.arange(words) + random.integers(1, _DONOR_REACH, words)
            sources = _sources(xml[pattern.starts] < ord("a"), pattern.ordinals, gaps, donors)
            varied = _rewrite(
                xml, pattern.starts, pattern.ends, sources, respelt[pattern.hashes], ending
            )
            file.write(bz2.compress(varied.tobytes().replace(_NUMBER, b"%03d" % copy)))
    unfinished.rename(path)


@compiled
def _prose_words(xml: Ints) -> Ints:
    """A row for each word outside tags, templates and link targets, as in `_Pattern`."""
    found = np.empty((len(xml) // 2, 4), np.int32)
    count = ordinal = templates = i = 0
    in_text = in_target = False
    while i < len(xml) - 3:
        code, start = xml[i], i
        i += 1
        if _IS_LETTER[code]:
            digest = code | 32
            while i < len(xml) - 1 and _IS_LETTER[xml[i]]:
                digest = (digest * 1_000_003 + (xml[i] | 32)) % 2_147_483_647
                i += 1
            ordinal += 1
            is_prose = in_text and not in_target and not templates and code > ord("9")
            if is_prose and _MAY_PRECEDE[xml[start - 1]] and _MAY_FOLLOW[xml[i]]:
                found[count] = start, i, digest % (1 << _HASH_BITS), ordinal
                count += 1
        elif code == ord("<"):
            in_text, templates = xml[i] == ord("t") and xml[i + 1] == ord("e"), 0
        elif code == xml[i] and (code == ord("{") or code == ord("}")):
            templates = max(templates + (1 if code == ord("{") else -1), 0)
            i += 1
        elif code == ord("[") or code == ord("]") or code == ord("|") or code == ord("\n"):
            in_target = code == ord("[")
    return found[:count]


@compiled
def _sources(capitalized: Flags, ordinals: Ints, gaps: Ints, donors: Ints) -> Ints:
    """Which word is written in each one's place. Its case is kept, and with it the sentences."""
    sources, due = np.arange(len(ordinals)), 0
    for word in range(len(sources)):
        if ordinals[word] >= due:
            donor = donors[word] % len(sources)
            while capitalized[donor] != capitalized[word]:
                donor = (donor + 1) % len(sources)
            sources[word], due = donor, ordinals[word] + gaps[word]
    return sources


@compiled
def _rewrite(
    xml: Ints, starts: Ints, ends: Ints, sources: Ints, respelt: Flags, ending: Ints
) -> Ints:
    longest = len(xml) + (ends - starts)[sources].sum() + len(ending) * len(sources)
    varied, size, done = np.empty(longest, np.uint8), 0, 0
    for word, source in enumerate(sources):
        if source != word or respelt[word]:
            size = _append(varied, size, xml[done : starts[word]])
            size = _append(varied, size, xml[starts[source] : ends[source]])
            if respelt[source]:
                size = _append(varied, size, ending)
            done = ends[word]
    return varied[: _append(varied, size, xml[done:])]


@compiled
def _append(text: Ints, size: int, piece: Ints) -> int:
    for i in range(len(piece)):
        text[size + i] = piece[i]
    return size + len(piece)
