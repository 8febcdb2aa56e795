"""Date patterns such as `%d.%m.%Y`, with which rules find a day in a file's name."""

import re

NAME = "name"
"""The keyword used instead of a pattern, to find any year-first date in a file's name."""
FIELDS = {"%Y": r"\d{4}", "%b": "[a-z]{3}", "%B": "[a-z]+"} | {f"%{c}": r"\d\d" for c in "ymdHMS"}


def day_pattern(pattern: str) -> str:
    """Check a pattern such as `%d.%m.%Y`, and raise `ValueError` if it cannot give a day."""
    fields = re.findall("%.?", pattern)
    parts = sorted(
        field[1:].lower().replace("b", "m") for field in fields if field[1:] not in "HMS"
    )
    if parts != ["d", "m", "y"] or len(set(fields) & set(FIELDS)) < len(fields):
        raise ValueError(
            f"{pattern!r} needs a year, a month and a day, once each, as %d.%m.%Y has; "
            f"the fields are {' '.join(FIELDS)}"
        )
    return pattern
