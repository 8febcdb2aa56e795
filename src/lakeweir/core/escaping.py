"""Escape a sender's text for display, so that it cannot start a line or move the cursor."""

import re

MASKED = "•••"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape(text: str) -> str:
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def escape_lines(text: str) -> str:
    return "\n".join(map(escape, text.split("\n")))
