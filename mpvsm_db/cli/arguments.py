"""Keeping a password out of the process's arguments, which anyone on the machine can read."""

import os
import re
import sys

from ..errors import MpvsmError

_STAND_IN = "(hidden-{})"
_VARIABLE = "MPVSM_HIDDEN_URL_{}"
# Wider than libpq's grammar, so that a malformed URL is hidden too.
_SECRET = re.compile(r"://.*:.*@|(?:password|secret|_key)\s*=|%..[^&]*=", re.DOTALL)
_URL = re.compile(r"\s*postgres(?:ql)?(?:\+\w+)?://")


def hide_passwords() -> None:
    """If --db holds one, run the program again in this process with that in its environment.

    The second time, this puts it back in `sys.argv`, which is only Python's copy.
    """
    shown, hidden = sys.argv[1:], {}
    for at, argument in enumerate(sys.argv[1:], start=1):
        name = _VARIABLE.format(at)
        is_url = argument.startswith("--db=") or sys.argv[at - 1] == "--db"
        if name in os.environ and argument == _STAND_IN.format(at):
            sys.argv[at] = os.environ.pop(name)
        elif is_url and _SECRET.search(argument):
            shown[at - 1], hidden[name] = _STAND_IN.format(at), argument
        elif _URL.match(argument) and _SECRET.search(argument):
            # Any other message about this argument would quote it.
            raise MpvsmError(
                f"Argument {at} is a database's URL.", "Put --db before it, or leave it out."
            )
    if hidden:
        interpreter = sys.orig_argv[: -len(shown)]
        os.execve(sys.executable, [sys.executable, *interpreter[1:], *shown], os.environ | hidden)
