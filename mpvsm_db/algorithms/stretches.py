"""The distinct stretches of a text, between the characters that no word can hold."""

import numpy as np

from .arrays import Ints
from .compiled import compiled

_SPACE = ord(" ")
_BREAKS, _JOINS_DIGITS, _HOLDS, _DIGIT = range(4)
# What each byte of UTF-8 can do in `tokens.TOKEN`.
_ROLES = np.array([_HOLDS if byte > 127 or chr(byte).isalpha() else _BREAKS for byte in range(256)])
_ROLES[list(b"-'+#")] = _HOLDS
_ROLES[list(b".,")] = _JOINS_DIGITS
_ROLES[list(b"0123456789")] = _DIGIT


@compiled
def distinct_stretches(text: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Each stretch's number and start; then the distinct ones joined by spaces, and their starts.

    Both texts are UTF-8 and end with a space. Starts count characters.
    """
    most = len(text) // 2 + 1
    stretches, starts = np.empty(most, np.int32), np.empty(most, np.int32)
    joined = np.empty(len(text), np.uint8)
    joined_bytes, joined_starts = np.zeros(most + 1, np.int32), np.zeros(most + 1, np.int32)
    # A cache, not a set: a stretch that is pushed out is merely matched a second time.
    recent = np.zeros(1 << 20, np.int32)
    found = distinct = start = digest = first_character = characters = 0
    for end in range(len(text)):
        characters += text[end] & 0xC0 != 0x80
        role = _ROLES[text[end]]
        if role >= _HOLDS or (role == _JOINS_DIGITS and _ROLES[text[end + 1]] == _DIGIT):
            digest = (digest * 1_000_003 + text[end]) & 0xFFFFFFFF
            continue
        if end > start:
            slot = (digest * 0x2545F491 >> 12) & len(recent) - 1
            at = joined_bytes[recent[slot]]
            same = distinct > 0 and joined_bytes[recent[slot] + 1] - at == end - start + 1
            for i in range(end - start):
                same = same and joined[at + i] == text[start + i]
            if not same:
                at = joined_bytes[distinct]
                for i in range(end - start):
                    joined[at + i] = text[start + i]
                joined[at + end - start] = _SPACE
                joined_bytes[distinct + 1] = at + end - start + 1
                joined_starts[distinct + 1] = joined_starts[distinct] + characters - first_character
                recent[slot] = distinct
                distinct += 1
            stretches[found], starts[found] = recent[slot], first_character
            found += 1
        start, first_character, digest = end + 1, characters, 0
    size = joined_bytes[distinct]
    return stretches[:found], starts[:found], joined[:size], joined_starts[: distinct + 1]
