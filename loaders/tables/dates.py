"""Dates as people and their programs write them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache
from operator import itemgetter

from mpvsm_db.options import DATE_ORDERS

# dateutil takes quadratic time over a long text.
MAX_DATE_LENGTH = 200

_MISSING = frozenset(
    {"", "-", "--", "?", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n", "0000-00-00"}
)
# A weekday may come before the three numbers, and a time after them.
_NUMERIC = re.compile(
    r"\s*'?(?:(?i:mon|tue|wed|thu|fri|sat|sun)\w*[.,]*\s+)?"
    r"(\d\d?)\s*([-/. ])\s*(\d\d?)\s*\2\s*(\d{4}|\d\d)(?![\d:])\.?(.*)"
)
# What dateutil reads without guessing at the order.
_CLEAR_MONTH = re.compile(r"(?i)jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|^\d\d?[-/.]\d{4}$")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_YEAR_FIRST = re.compile(
    r"(\d{4}) ?[-/.年년] ?(\d\d?)(?: ?[-/.月월] ?(\d\d?)[.日일]?|[月월])?(?!\d)(.*)"
)
# "GMT+0100 (Central European Time)", which dateutil would take to be west of Greenwich.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC)(?=[-+]\d)|\([^()]*\)$")
_ZONE_HOURS = {
    **{"UTC": 0, "UT": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"JST": 9, "KST": 9, "AEST": 10, "AEDT": 11},
}
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_UNIX_EPOCH = datetime(1970, 1, 1)
_CENTURY_PIVOT = 69  # as in POSIX's strptime


@lru_cache(maxsize=1 << 14)
def parse_date(text: str, order: str | None) -> datetime | None:
    """A moment in UTC, which a date without a zone is taken to be in. Raises ValueError."""
    text = " ".join(text.split()).removeprefix("'")
    if text.lower() in _MISSING:
        return None
    if len(text) > MAX_DATE_LENGTH:
        raise ValueError(text)
    try:
        moment = _from_number(text) if _NUMBER.fullmatch(text) else _from_text(text, order)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError as error:
        raise ValueError(text) from error


def is_numeric(text: str) -> bool:
    """Whether a date is three numbers, whose order has to be known."""
    return _NUMERIC.match(text) is not None


class DateOrder:
    """What a column's values have shown so far about the order of day, month and year."""

    def __init__(self, given: str | None) -> None:
        self._possible = frozenset([given] if given else DATE_ORDERS)
        self.doubtful: str | None = None
        """A value that has several readings, until another value settles them."""

    @property
    def order(self) -> str | None:
        """An order that reads all the values so far, and is the right one unless in doubt."""
        return min(self._possible)

    def observe(self, values: Sequence[str]) -> None:
        """Rule out the orders that some value contradicts."""
        if len(self._possible) == 1:
            return
        # Most columns are in ISO's form, which a value's first characters show.
        if all(map(str.isdecimal, set(map(itemgetter(slice(4)), values)) - {""})):
            return
        for found in filter(None, map(_NUMERIC.match, dict.fromkeys(values))):
            valid = {order: day for order in self._possible if (day := _reading(found, order))}
            if found[2] != "-" and len(valid) > 1:
                # 24-03-05 is seen with the year first, but 24/03/05 hardly ever.
                valid.pop("ymd", None)
            if valid:
                self._possible = frozenset(valid)
            if len(self._possible) == 1:
                self.doubtful = None
                return
            if len(set(valid.values())) > 1:
                self.doubtful = self.doubtful or found.string


def _reading(found: re.Match[str], order: str) -> date | None:
    parts = dict(zip(order, found.group(1, 3, 4), strict=True))
    year = int(parts["y"])
    if len(parts["y"]) < 4:
        year += 1900 if year >= _CENTURY_PIVOT else 2000
    with suppress(ValueError):
        return date(year, int(parts["m"]), int(parts["d"]))
    return None


def _from_number(text: str) -> datetime:
    """20240331 and the like, a spreadsheet's count of days, or Unix seconds or milliseconds."""
    digits = len(text.partition(".")[0])
    if len(text) == digits in (4, 8, 14):
        return datetime.strptime(text, "%Y%m%d%H%M%S"[: digits - 2])
    if digits == 5:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text) * 86400))
    if digits in (9, 10, 13):
        return _UNIX_EPOCH + timedelta(seconds=float(text) / (1000 if digits > 10 else 1))
    raise ValueError(text)


def _from_text(text: str, order: str | None) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if found := _YEAR_FIRST.match(text):
        text = f"{date(int(found[1]), int(found[2]), int(found[3] or 1))}{found[4]}"
    elif found := _NUMERIC.match(text):
        if not (day := order and _reading(found, order)):
            raise ValueError(text)
        text = f"{day}{found[5]}"
    elif not _CLEAR_MONTH.search(text):
        raise ValueError(text)
    with suppress(ValueError):
        return datetime.fromisoformat(text)

    from dateutil.parser import parse

    # Two defaults show whether the year or the month is missing.
    text = _NAMED_OFFSET.sub("", text)
    moment, other = (
        parse(text, default=day, tzinfos=_zone) for day in (datetime(4, 1, 1), datetime(8, 3, 1))
    )
    if moment != other:
        raise ValueError(text)
    return moment


def _zone(name: str | None, seconds: int | None) -> tzinfo | int | None:
    if seconds is not None or name is None:
        return seconds
    if name not in _ZONE_HOURS:
        raise ValueError(name)
    return 3600 * _ZONE_HOURS[name]
