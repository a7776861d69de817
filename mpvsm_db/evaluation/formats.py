"""Telling a file's format from its first line, and finding the files that go with it."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import SourceError
from . import published
from .files import ReadingOptions, numbered_lines
from .judgements import JudgementSet, WordPairs
from .pair_files import read_pairs

_CELL, _NUMBER, _LEMMA = r"[^\t]+", r"[\d.]+", r"\S+\.[a-z]"
_SENTENCE, _MARKED = r"[^\t][^\t ]*+ [^\t]++", r"(?>[^\t]*?<b>)[^\t]++"


def _tabbed(*cells: str) -> re.Pattern[str]:
    return re.compile("\t".join(cells))


_SELF_CONTAINED: dict[re.Pattern[str], Callable[[Path, str | None], JudgementSet[Any]]] = {
    _tabbed(*[_CELL] * 5, _MARKED, _MARKED, ".+"): published.read_scws,
    _tabbed(_SENTENCE, r"\d+", _NUMBER, rf"{_LEMMA} \d+"): published.read_usim,
    _tabbed(_CELL, "[A-Z]", r"\d+-\d+", _CELL, _CELL): published.read_wic,
    _tabbed(r"\d+", _SENTENCE): published.read_coarsewsd,
    _tabbed(*[_CELL] * 3, r"\d+", _NUMBER, _SENTENCE, ".+"): published.read_sts,
}
_LEXSUB_SENTENCES = _tabbed(_LEMMA, r"\d+", r"\d+", _SENTENCE)
_LEXSUB_GOLD = re.compile(rf"{_LEMMA} \d+ ::.*")
_MATRIX = re.compile(rf"1(\.0*)?(\s+{_NUMBER}){{2,}}")
_DOCUMENT = re.compile(r"[^\t ]+( +[^\t ]+){11,}")
_OPENING_CHARACTERS = 100_000


def read_file(path: Path, options: ReadingOptions) -> dict[Path, JudgementSet[Any]]:
    """The sets that a file is part of, each under the path that it is named for."""
    encoding = options.encoding
    if (data := path.with_name(path.name.replace(".gold.", ".data."))) != path and data.is_file():
        path = data
    line = _first_line(path, encoding)
    for pattern, read in _SELF_CONTAINED.items():
        if pattern.fullmatch(line):
            return {path: read(path, encoding)}
    if _LEXSUB_SENTENCES.fullmatch(line):
        golds = _companions(path, _LEXSUB_GOLD, encoding, "gold substitutes")
        return {gold: published.read_lexsub(path, gold, encoding) for gold in golds}
    if _LEXSUB_GOLD.fullmatch(line):
        sentences = _companion(path, _LEXSUB_SENTENCES, encoding, "sentences")
        return {path: published.read_lexsub(sentences, path, encoding)}
    if _MATRIX.fullmatch(line):
        documents = _companion(path, _DOCUMENT, encoding, "documents, one to a line")
        return {documents: published.read_lee(documents, path, encoding)}
    if _DOCUMENT.fullmatch(line):
        for matrix in _beside(path, _MATRIX, encoding):
            size = len(_first_line(matrix, encoding).split())
            if size == len(numbered_lines(path, encoding or "latin-1")):
                return {path: published.read_lee(path, matrix, encoding)}
    return {path: _with_raters_of_parts(read_pairs(path, options), path, options)}


def _first_line(path: Path, encoding: str | None) -> str:
    """Empty if it can't be read: the reader will say why.

    Every format's marks are ASCII, which Latin-1 shows whatever the text around them is.
    """
    with (
        suppress(OSError, UnicodeError, LookupError),
        path.open(encoding=encoding or "latin-1") as f,
    ):
        opening = f.read(_OPENING_CHARACTERS).lstrip("\ufeff\xef\xbb\xbf")
        return opening.lstrip("\n").partition("\n")[0].rstrip()
    return ""


def _beside(path: Path, pattern: re.Pattern[str], encoding: str | None) -> list[Path]:
    files = filter(Path.is_file, sorted(path.parent.iterdir()))
    return [file for file in files if pattern.fullmatch(_first_line(file, encoding))]


def _companions(
    path: Path, pattern: re.Pattern[str], encoding: str | None, content: str
) -> list[Path]:
    if found := _beside(path, pattern, encoding):
        return found
    raise SourceError(f"{path} is half of a set.", f"Put the file of its {content} beside it.")


def _companion(path: Path, pattern: re.Pattern[str], encoding: str | None, content: str) -> Path:
    first, *others = found = _companions(path, pattern, encoding, content)
    if others:
        raise SourceError(
            f"{path} could go with any of {', '.join(file.name for file in found)}.",
            "Name that file in its place.",
        )
    return first


def _with_raters_of_parts(
    whole: JudgementSet[Any], path: Path, options: ReadingOptions
) -> JudgementSet[Any]:
    """WordSim-353 has its means in one file, and its raters' scores in two others."""
    parts = [path.with_stem(stem) for stem in ("set1", "set2")]
    if path.stem == "combined" and isinstance(whole, WordPairs) and all(map(Path.is_file, parts)):
        pairs = [pair for part in parts for pair in read_pairs(part, options).items]
        if [replace(pair, raters=()) for pair in pairs] == whole.items:
            return WordPairs(whole.name, pairs, whole.remarks)
    return whole
