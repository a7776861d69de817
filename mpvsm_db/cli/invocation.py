"""Writing a command that works when it is pasted into the user's shell."""

import re
import shlex
import shutil
import sys
from pathlib import Path

from .target import url_option, without_secrets


def command_line(*arguments: str) -> str:
    """This program, called as the user called it and on the same database."""
    url = url_option()
    words = [*_program(), *(["--db", without_secrets(url)] if url else []), *arguments]
    return " ".join(map(_quoted, words))


def _program() -> list[str]:
    called = Path(sys.argv[0])
    if called.name != "mpvsm":
        return [sys.executable, "-m", "mpvsm_db"]
    on_path = shutil.which("mpvsm")
    return ["mpvsm" if on_path and Path(on_path).resolve() == called.resolve() else sys.argv[0]]


def _quoted(word: str) -> str:
    # SQL is full of single quotes, which shlex would make unreadable.
    if "'" in word and not re.search(r'["$`\\!]', word):
        return f'"{word}"'
    return shlex.quote(word)
