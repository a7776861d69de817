"""Finding text that documents copy from one another, so that it is learnt from only once.

Text is compared by its words' *shapes*: ids in which every number and every word outside the
vocabulary is 0, so that a ticket's number or a rare name doesn't hide a copy. A *segment* is a
sentence, or a line that starts with a capital. Runs are matched within a segment, or a footer
would carry off the last words of every ticket that ends as an earlier one did.
"""

from collections.abc import Sequence

import numpy as np

from .arrays import Flags, Ints, turns_within
from .compiled import compiled, prefetch
from .gaps import STARTS_LINE
from .phrases import PHRASE_WORDS, phrase_digests
from .stream import CAPITALIZED, FLAG_BITS, STARTS_DOCUMENT, STARTS_SENTENCE, document_starts

# A run is a copy when this many overlapping shingles in a row have been seen: ten words. Asking
# for several also makes the Bloom filter's false positives vanish.
_SHINGLE, _SHINGLES = 8, 3
_RUN = _SHINGLE + _SHINGLES - 1
_MOST_BLANKS = 3
_MIXER = np.uint64(0x9E3779B97F4A7C15)
# A digest is a polynomial in the mixer, so it can be rolled from one shingle to the next.
_NEWEST, _AGEING = (np.uint64(pow(int(_MIXER), power, 1 << 64)) for power in (_SHINGLE, -1))
_PREFETCHED = 16

# People do write the same short sentence. This many copies teach it, and are too few for a sense.
_SHORT_COPIES = 8

_SIGN_OFF_LINES = 8
_LEAST_SIGN_OFFS = 20
_BRIEF = 4
# The share of documents that a segment must end: less if it is brief, has a line to itself, or
# belongs to a longer footer.
_APART_SHARE, _INLINE_SHARE = 0.01, 0.35
_LEAST_BODY = 5
_BOUND_SHARE = 0.9


def original_text(tokens: Ints, gaps: Ints, words: Sequence[str]) -> Flags:
    """Which tokens are left once copied runs, sign-offs and duplicate documents are set aside."""
    shapes, documents = _shapes(words), np.append(document_starts(tokens), len(tokens))
    kept = np.ones(len(tokens), np.bool_)
    # About a byte for each token.
    seen = np.zeros(max(len(tokens) // 8, 1 << 17), np.uint64)
    _drop_copied_runs(tokens, gaps, shapes, documents, seen, kept)
    del seen
    _drop_sign_offs(tokens, gaps, shapes, documents, kept)
    _drop_duplicates(tokens, shapes, documents, kept)
    return kept


def footer_phrases(tokens: Ints, gaps: Ints, words: Sequence[str], kept: Flags) -> Ints:
    """The `phrase_digests` of segments that are set aside at the end of many documents.

    What some documents open with is a message that people repeat, and no footer.
    """
    documents, everything = np.append(document_starts(tokens), len(tokens)), np.ones_like(kept)
    firsts, ends = documents[:-1], documents[1:].copy()
    segments = []
    for _ in range(_SIGN_OFF_LINES):
        starts = _last_segments(tokens, gaps, firsts, ends, everything)
        segments.append(np.stack([firsts, starts, ends])[:, ends - starts >= PHRASE_WORDS])
        firsts, ends = firsts[starts > firsts], starts[starts > firsts]
    firsts, starts, ends = np.hstack(segments)
    shapes = _shapes(words)
    digests, sizes = _digests(tokens, shapes, starts, ends, everything)
    _, examples, kinds, counts = np.unique(
        digests, return_index=True, return_inverse=True, return_counts=True
    )
    dropped = 2 * _digests(tokens, shapes, starts, ends, kept)[1] < sizes
    closing = np.bincount(kinds, dropped & (starts - firsts >= _LEAST_BODY), len(counts))
    common = counts >= max(_APART_SHARE * (len(documents) - 1), _LEAST_SIGN_OFFS)
    found: list[Ints] = [np.zeros(0, np.int64)]
    for example in examples[common & (closing >= _BOUND_SHARE * counts)]:
        ids = (tokens[starts[example] : ends[example]] >> FLAG_BITS).tolist()
        own = [words[i] if i < len(words) else "0" for i in ids]
        found.append(phrase_digests(own, np.arange(len(own))))
    return np.unique(np.concatenate(found))


def _shapes(words: Sequence[str]) -> Ints:
    shapes = np.arange(1, len(words) + 2, dtype=np.uint64)
    shapes[[*(not word.isalpha() and any(map(str.isdigit, word)) for word in words), True]] = 0
    return shapes


def _drop_sign_offs(tokens: Ints, gaps: Ints, shapes: Ints, documents: Ints, kept: Flags) -> None:
    """Peel off, last first, the short segments with which many documents end."""
    firsts, ends = documents[:-1], documents[1:].copy()
    total = len(firsts)
    for _ in range(_SIGN_OFF_LINES):
        starts = _last_segments(tokens, gaps, firsts, ends, kept)
        short = (starts > firsts) & (ends - starts < _RUN)
        firsts, starts, ends = firsts[short], starts[short], ends[short]
        if len(starts) < _LEAST_SIGN_OFFS:
            break
        digests, _ = _digests(tokens, shapes, starts, ends, kept)
        _, kinds, counts = np.unique(digests, return_inverse=True, return_counts=True)
        apart = (ends - starts <= _BRIEF) | (gaps[starts] & STARTS_LINE > 0)
        marked = 2 * np.bincount(kinds, apart) > counts
        marked |= _in_footers(tokens, shapes, documents, starts, ends, kinds, kept)
        shares = np.where(marked, _APART_SHARE, _INLINE_SHARE)
        # What follows a mere greeting is the message.
        has_body = np.bincount(kinds, starts - firsts) >= _LEAST_BODY * counts
        peeled = (has_body & (counts >= np.maximum(shares * total, _LEAST_SIGN_OFFS)))[kinds]
        _drop(starts[peeled], ends[peeled], kept)
        # Documents that end otherwise are done with, unless they may have a varying name to pass.
        firsts, ends = firsts[peeled | apart], starts[peeled | apart]


def _in_footers(
    tokens: Ints, shapes: Ints, documents: Ints, starts: Ints, ends: Ints, kinds: Ints, kept: Flags
) -> Flags:
    """Whether each kind of segment stands by dropped text that seldom comes without it."""
    limits = documents[documents.searchsorted(starts, "right") + np.array([[-1], [0]])]
    before, after = np.maximum(starts - _BRIEF, limits[0]), np.minimum(ends + _BRIEF, limits[1])
    counts, dropped = np.bincount(kinds), ~kept
    found = np.zeros(len(counts), np.bool_)
    for first, end in ((before, starts), (ends, after)):
        digests, sizes = _digests(tokens, shapes, first, end, dropped)
        neighbours = np.unique(digests, return_inverse=True)[1]
        pairs = np.unique(neighbours * len(counts) + kinds, return_inverse=True)[1]
        bound = np.bincount(pairs)[pairs] >= _BOUND_SHARE * np.bincount(neighbours)[neighbours]
        found |= 2 * np.bincount(kinds, bound & (sizes > 0)) > counts
    return found


def _drop_duplicates(tokens: Ints, shapes: Ints, documents: Ints, kept: Flags) -> None:
    digests, sizes = _digests(tokens, shapes, documents[:-1], documents[1:], kept)
    turns = turns_within(np.unique(digests, return_inverse=True)[1])
    copies = turns >= np.where(sizes < _RUN, _SHORT_COPIES, 1)
    _drop(documents[:-1][copies], documents[1:][copies], kept)


@compiled
def _starts_segment(tokens: Ints, gaps: Ints, i: int) -> bool:
    new_line = (gaps[i] & STARTS_LINE > 0) & (tokens[i] & CAPITALIZED > 0)
    return bool(new_line | (tokens[i] & (STARTS_SENTENCE | STARTS_DOCUMENT) > 0))


@compiled
def _drop_copied_runs(
    tokens: Ints, gaps: Ints, shapes: Ints, documents: Ints, seen: Ints, kept: Flags
) -> None:
    """`seen` is a Bloom filter of earlier documents' shingles, each within one of its words."""
    longest = np.diff(documents).max()
    digests, ends = np.empty(longest + _PREFETCHED, np.uint64), np.empty(longest, np.int32)
    for document in range(len(documents) - 1):
        first, end = documents[document], documents[document + 1]
        count = _shingles(tokens[first:end], gaps[first:end], shapes, digests, ends)
        run, previous = 0, -1
        for j in range(min(count, _PREFETCHED)):
            prefetch(seen, _slot(digests[j], len(seen)))
        for j in range(count):
            prefetch(seen, _slot(digests[j + _PREFETCHED], len(seen)))
            bits = _bits(digests[j])
            if seen[_slot(digests[j], len(seen))] & bits == bits:
                run = run + 1 if ends[j] == previous + 1 else 1
                previous = ends[j]
                if run >= _SHINGLES:
                    kept[first + previous + 1 - _RUN : first + previous + 1] = False
        for digest in digests[:count]:
            seen[_slot(digest, len(seen))] |= _bits(digest)
        _drop_edits(tokens, gaps, first, end, kept)


@compiled
def _shingles(tokens: Ints, gaps: Ints, shapes: Ints, digests: Ints, ends: Ints) -> int:
    """Fill in the digest and the last token of each of a document's shingles, and count them."""
    digest, recent = np.uint64(0), np.zeros(_SHINGLE, np.uint64)
    count, length, blanks = 0, 0, _SHINGLE
    for i in range(len(tokens)):
        new, old = shapes[tokens[i] >> FLAG_BITS], recent[i % _SHINGLE]
        recent[i % _SHINGLE] = new
        digest = digest * _AGEING - old + new * _NEWEST
        blanks += (new == 0) - (old == 0)
        length = 1 if _starts_segment(tokens, gaps, i) else length + 1
        digests[count], ends[count] = digest, i
        count += (length >= _SHINGLE) & (blanks <= _MOST_BLANKS)
    return count


@compiled
def _slot(digest: np.uint64, slots: int) -> int:
    return int((digest >> np.uint64(32)) * np.uint64(slots) >> np.uint64(32))


@compiled
def _bits(digest: np.uint64) -> np.uint64:
    mixed = (digest ^ digest >> np.uint64(29)) * _MIXER
    bits = np.uint64(0)
    for shift in range(28, 64, 6):
        bits |= np.uint64(1) << (mixed >> np.uint64(shift) & np.uint64(63))
    return bits


@compiled
def _drop_edits(tokens: Ints, gaps: Ints, first: int, end: int, kept: Flags) -> None:
    """A few words between two copied runs are an edit, unless they are whole segments."""
    start = -1
    for i in range(first + 1, end):
        if kept[i] and not kept[i - 1]:
            start = i
        elif start >= 0 and kept[i - 1] and not kept[i] and i - start <= _RUN:
            whole = _starts_segment(tokens, gaps, start) and _starts_segment(tokens, gaps, i)
            kept[start:i] = whole


@compiled
def _last_segments(tokens: Ints, gaps: Ints, firsts: Ints, ends: Ints, kept: Flags) -> Ints:
    """Move each end back over what has been dropped, and find where that segment starts."""
    starts = np.empty_like(ends)
    for d in range(len(ends)):
        while ends[d] > firsts[d] and not kept[ends[d] - 1]:
            ends[d] -= 1
        start = max(ends[d] - 1, firsts[d])
        while start > firsts[d] and kept[start - 1] and not _starts_segment(tokens, gaps, start):
            start -= 1
        starts[d] = start
    return starts


@compiled
def _digests(
    tokens: Ints, shapes: Ints, starts: Ints, ends: Ints, kept: Flags
) -> tuple[Ints, Ints]:
    """A hash of the kept words of each stretch, and their number."""
    digests, sizes = np.empty(len(starts), np.uint64), np.zeros(len(starts), np.int64)
    for d in range(len(starts)):
        digest = _MIXER
        for i in range(starts[d], ends[d]):
            if kept[i]:
                digest = (
                    digest ^ digest >> np.uint64(29) ^ shapes[tokens[i] >> FLAG_BITS]
                ) * _MIXER
                sizes[d] += 1
        digests[d] = digest
    return digests, sizes


@compiled
def _drop(starts: Ints, ends: Ints, kept: Flags) -> None:
    for d in range(len(starts)):
        kept[starts[d] : ends[d]] = False
