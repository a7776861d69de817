"""The words of the templates that stand inside sentences.

Templates are programs, many in Lua, so they can't be run from a dump. Most hold no prose and are
dropped. Those that would leave a hole in a sentence are imitated here.
"""

import re
from collections.abc import Callable

Arguments = dict[str, str]
"""A template's arguments by name; unnamed ones are "1", "2" and so on, as in MediaWiki."""
Renderer = Callable[[Arguments], str]

_ARGUMENT = re.compile(r"\|((?:[^|\[]++|\[\[[^\[\]]*+\]\]|\[)*+)")
_ARGUMENT_NAME = re.compile(r"([\w\s-]++)=")
_NUMBER = re.compile(r"[-−+]?[\d.,][\d.,/+]*")
_RANGE_WORDS = {"-": "–", "–": "–", "x": " by ", "×": " by ", "+/-": " ± "} | {
    spelling: f" {word} " for word in ("to", "and", "or", "by") for spelling in (word, f"{word}(-)")
}
_UNIT_SYMBOLS = {
    "C": "°C",
    "F": "°F",
    "sqmi": "sq mi",
    "sqft": "sq ft",
    "sqkm": "km2",
    "cuft": "cu ft",
    "cuft/s": "cu ft/s",
    "acre": "acres",
    "kn": "knots",
    "LT": "long tons",
    "ST": "short tons",
    "MT": "t",
}
_MONTH_NAMES = (
    "January February March April May June July August September October November December"
)
_MONTHS = {str(number): name for number, name in enumerate(_MONTH_NAMES.split(), start=1)}


def render(template: str) -> str:
    """Return the wikitext that stands for `{{template}}`."""
    head, bar, arguments = template.partition("|")
    name, colon, operand = head.partition(":")
    name = name.strip().lower().replace("_", " ")
    if colon:
        return operand.strip() if name in _TEXT_FUNCTIONS else ""
    if name in _CONSTANTS:
        return _CONSTANTS[name]
    renderer = _RENDERERS.get("lang-" if name.startswith("lang-") else name)
    return renderer(_parse_arguments(bar + arguments)) if renderer else ""


def _parse_arguments(text: str) -> Arguments:
    arguments = {}
    unnamed = 0
    for argument in _ARGUMENT.findall(text):
        if name := _ARGUMENT_NAME.match(argument):
            arguments[name[1].strip()] = argument[name.end() :].strip()
        else:
            unnamed += 1
            arguments[str(unnamed)] = argument.strip()
    return arguments


def _unnamed(arguments: Arguments) -> list[str]:
    return [value for name, value in arguments.items() if name.isdigit()]


def _first_of(*names: str, form: str = "{}") -> Renderer:
    def renderer(arguments: Arguments) -> str:
        return next((form.format(arguments[name]) for name in names if arguments.get(name)), "")

    return renderer


def _joined(separator: str) -> Renderer:
    return lambda arguments: separator.join(_unnamed(arguments))


def _measurement(arguments: Arguments) -> str:
    """Keep the quantity as written and leave out its conversion: "12 km", "5 ft 3 in"."""
    values = _unnamed(arguments)
    words: list[str] = []
    for amount, unit in zip(values[::2], values[1::2], strict=False):
        if not _NUMBER.fullmatch(amount) and words:
            break
        words.append(amount + (_RANGE_WORDS.get(unit) or f" {_UNIT_SYMBOLS.get(unit, unit)} "))
    return "".join(words).rstrip()


def _value(arguments: Arguments) -> str:
    return f"{arguments.get('1', '')} {arguments.get('u') or arguments.get('ul', '')}".strip()


def _fraction(arguments: Arguments) -> str:
    values = _unnamed(arguments)
    if len(values) == 1:
        return f"1/{values[0]}"
    return " ".join([*values[:-2], "/".join(values[-2:])])


def _date(arguments: Arguments) -> str:
    year, month, day = (arguments.get(name, "") for name in "123")
    if not year.isdigit():
        return year
    return f"{day.lstrip('0')} {_MONTHS.get(month.lstrip('0'), month)} {year}".strip()


def _as_of(arguments: Arguments) -> str:
    return arguments.get("alt") or f"{'as' if 'lc' in arguments else 'As'} of {_date(arguments)}"


def _ship(prefix: str) -> Renderer:
    def renderer(arguments: Arguments) -> str:
        values = [prefix] * bool(prefix) + _unnamed(arguments)
        name = " ".join(values[:2]).strip()
        if "[" in name:
            return name
        number = "".join(values[2:3])
        return f"[[{name} ({number})|{name}]]" if number else f"[[{name}]]"

    return renderer


def _ship_class(arguments: Arguments) -> str:
    return f"[[{arguments.get('1', '')}-class {arguments.get('2', '')}]]"


_TEXT_FUNCTIONS = {"formatnum", "lc", "uc", "lcfirst", "ucfirst"}
_CONSTANTS = {
    name: text
    for names, text in [
        ("'", "&#39;"),
        ("'s", "&#39;s"),
        ('\' "|" \'|-"', '"'),
        ("=", "&#61;"),
        ("nbsp|space|spaces|thinsp|sp", " "),
        ("ndash|en dash|endash|--", "–"),
        ("mdash|em dash|emdash", "—"),
        ("snd|snds|spnd|spaced ndash|spaced en dash|dash", " – "),
        ("nbhyph|hyphen", "-"),
        ("·|•|dot|middot", " · "),
        ("pi", "π"),
    ]
    for name in names.split("|")
}
_RENDERERS: dict[str, Renderer] = {
    name: renderer
    for names, renderer in [
        ("convert|cvt", _measurement),
        ("val", _value),
        (
            "nowrap|nobr|nobreak|small|smaller|big|larger|sic|em|strong|var|mvar|math|abbr|tooltip"
            "|smallcaps|small caps|sc|aut|sub|sup|unicode|polytonic|iast|noitalic|nts|keypress"
            "|nihongo|vanchor|visible anchor|not a typo|proper name|format price|formatprice"
            "|fy|by|baseball year|nfl year|nfly|bibleverse-nb|code|lang-",
            _first_of("1", "2"),
        ),
        ("lang|langx|rtl-lang|script|color|colour|resize|sort", _first_of("2", "text", "1")),
        ("transl|transliteration", _first_of("3", "2")),
        ("nihongo3", _first_of("3", "1")),
        ("ill|interlanguage link|flag|flagcountry", _first_of("1", form="[[{}]]")),
        (
            "quote|blockquote|cquote|quotation|bquote",
            _first_of("text", "quote", "1", form="\n\n{}\n\n"),
        ),
        ("circa|c.", lambda arguments: f"c. {arguments.get('1', '')}"),
        ("us$|usd", _first_of("1", form="US${}")),
        ("frac|fraction|sfrac", _fraction),
        ("chem", _joined("")),
        ("sortname|bibleverse|bibleref|bibleref2", lambda a: " ".join(_unnamed(a)[:2])),
        (
            "date|dts|start date|end date|birth date|death date|birth date and age"
            "|death date and age",
            _date,
        ),
        ("as of", _as_of),
        ("ship", _ship("")),
        ("sclass|sclass-|sclass2|sclass2-", _ship_class),
        *[(prefix.lower(), _ship(prefix)) for prefix in ("USS", "HMS", "SMS", "HMAS", "SS", "MV")],
    ]
    for name in names.split("|")
}
