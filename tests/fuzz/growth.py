"""Finding inputs whose time grows faster than their length."""

import random
import time

_SIZES = (8_000, 32_000, 128_000)
# Each size is four times the last, which takes linear work 4 times as long and quadratic 16.
_STEEP = 9
_NOTICEABLE_SECONDS = 0.003
_LONG_SECONDS = 1


def steep_input(parse, data):
    """Repeat a stretch of `data` more and more. Return the result if it is ever slower to parse."""
    chance = random.Random(data)
    start = chance.randrange(len(data))
    stop = start + chance.choice((1, 1, 2, 3, 5, 8, 20, 60))
    stretch, earlier = data[start:stop], 0.0
    for size in _SIZES:
        pumped = data[:start] + stretch * (size // len(stretch)) + data[stop:]
        seconds = _seconds(parse, pumped)
        if seconds > _STEEP * earlier:
            # A garbage collection or a first import doesn't happen twice.
            seconds = min(seconds, _seconds(parse, pumped))
        if seconds < max(_NOTICEABLE_SECONDS, _STEEP * earlier):
            return None
        if earlier and seconds > _LONG_SECONDS:
            break
        earlier = seconds
    return pumped


def _seconds(parse, data):
    start = time.process_time()
    parse(data)
    return time.process_time() - start
