"""Escape a sender's text for display, so that it cannot start a line or move the cursor."""

import re

MASKED = "•••"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape(text: str) -> str:
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def without_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    is_formula = re.match(r"\s*[=+\-@]|[\t\r]", text) and not re.fullmatch(r"[-+]?[0-9.,]+", text)
    return f"'{text}" if is_formula else text


def escape_lines(text: str) -> str:
    return "\n".join(map(escape, text.split("\n")))
