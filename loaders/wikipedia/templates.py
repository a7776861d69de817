"""Matching the braces of templates, which nest."""

import re

from .blocks import paragraph_end
from .inline_templates import render

# Each level copies what it holds, so a limit keeps the time linear.
_MAX_DEPTH = 20
_PARAMETER = re.compile(r"\{\{\{[^{}]*+\}\}\}")


def expand_templates(text: str) -> str:
    """Replace each template with the words that it adds to its sentence, which are mostly none."""
    # The text so far of each open template, under that of the page itself.
    levels: list[list[str]] = [[]]
    head, *openings = _PARAMETER.sub("", text).split("{{")
    levels[0].append(head.replace("}}", ""))
    for opening in openings:
        inside, *after_closings = opening.split("}}")
        levels.append([inside])
        for after in after_closings:
            if len(levels) > 1:
                body = "".join(levels.pop())
                if len(levels) <= _MAX_DEPTH:
                    levels[-1].append(render(body))
            levels[-1].append(after)

    page = levels[0]
    for level in levels[1:]:
        unclosed = "".join(level)
        page.append(unclosed[paragraph_end(unclosed, 0) :])
    return "".join(page)
