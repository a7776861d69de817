"""From the files and folders that a user names to the sets that they hold."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeAlias

from ..errors import QueryError, SourceError
from .files import ReadingOptions, name_of
from .formats import read_file
from .judgements import JudgementSet, LabelledUses

Judgements: TypeAlias = str | os.PathLike[str] | JudgementSet[Any]

_ABOUT_A_SET = re.compile(r"(readme|licen[cs]e|notice|classes_map)\b", re.IGNORECASE)


def read_judgements(*sources: Judgements, **options: Any) -> list[JudgementSet[Any]]:
    """The sets in these files and folders, each once. `options` are ReadingOptions' fields."""
    reading = _reading_options(options)
    given = [source for source in sources if isinstance(source, JudgementSet)]
    files = [file for s in sources if not isinstance(s, JudgementSet) for file in _files(s)]
    if not given and not files:
        raise SourceError("There is nothing to evaluate on.", "Name a file or folder.")
    by_path: dict[Path, JudgementSet[Any]] = {}
    for file in [file for file in files if not _ABOUT_A_SET.match(file.name)] or files:
        by_path |= read_file(file, reading)
    by_path = _words_gathered(by_path)

    names = Counter(judged.name for judged in [*given, *by_path.values()])
    read = [replace(s, name=str(path)) if names[s.name] > 1 else s for path, s in by_path.items()]
    for judged in given:
        if not judged.items or sum(other.name == judged.name for other in given) > 1:
            raise QueryError(
                f"The set {judged.name!r} is empty or is given twice.",
                "Give each set some items and a name of its own.",
            )
    return [*given, *read]


def words_needed(*sources: Judgements, **options: Any) -> list[str]:
    """The words that a model needs in order to answer every item of these sets."""
    return sorted({w for judged in read_judgements(*sources, **options) for w in judged.words()})


def _reading_options(options: dict[str, Any]) -> ReadingOptions:
    known = [field.name for field in fields(ReadingOptions)]
    if unknown := sorted(options.keys() - known):
        raise QueryError(
            f"There is no option named {unknown[0]!r}.", f"Files are read with: {', '.join(known)}."
        )
    return ReadingOptions(**options)


def _files(source: object) -> Iterator[Path]:
    if not isinstance(source, str | os.PathLike) or source == "":
        raise QueryError(
            f"Can't evaluate on {source!r:.80}.", "Give each path or set as an argument of its own."
        )
    # Not resolve(): a link's own name and neighbours are the ones that the user sees.
    path = Path(os.path.abspath(os.path.expanduser(source)))
    if not path.is_dir():
        yield path
    elif found := [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file() and not any(part[0] == "." for part in file.relative_to(path).parts)
    ]:
        yield from found
    else:
        raise SourceError(f"There are no files in {path}.", "Check its path.")


def _words_gathered(by_path: dict[Path, JudgementSet[Any]]) -> dict[Path, JudgementSet[Any]]:
    """Make one set of like-named files of labelled uses, which have a folder for each word."""
    gathered: dict[Path, JudgementSet[Any]] = {}
    for path, judged in by_path.items():
        if isinstance(judged, LabelledUses):
            path = path.parent.parent / path.name
            if earlier := gathered.get(path):
                judged = LabelledUses(name_of(path), [*earlier.items, *judged.items])
        gathered[path] = judged
    return gathered
