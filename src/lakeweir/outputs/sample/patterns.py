"""Text made up to match a regular expression. It owes nothing to the value that it replaces."""

from functools import cache
from random import Random
from re import _parser  # type: ignore[attr-defined]  # Python has no public parser of patterns.
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any

_OPEN_REPEAT = 12
_CATEGORIES = {
    "CATEGORY_DIGIT": digits,
    "CATEGORY_NOT_DIGIT": ascii_lowercase,
    "CATEGORY_WORD": ascii_lowercase + ascii_uppercase + digits,
    "CATEGORY_NOT_WORD": "-",
    "CATEGORY_SPACE": " ",
    "CATEGORY_NOT_SPACE": ascii_lowercase + digits,
}
_parse = cache(_parser.parse)


def made_up(pattern: str, draw: Random, first_group: str | None = None) -> str:
    """A likely match, which the caller checks. Its first group is `first_group`, if given."""

    def spell(nodes: Any) -> str:
        return "".join(spell_one(str(kind), detail) for kind, detail in nodes)

    def spell_one(kind: str, detail: Any) -> str:
        match kind:
            case "LITERAL":
                return chr(detail)
            case "IN":
                return draw.choice(_members(tuple(detail)))
            case "ANY" | "NOT_LITERAL":
                return draw.choice(ascii_lowercase)
            case "BRANCH":
                return spell(draw.choice(detail[1]))
            case "SUBPATTERN":
                return first_group if first_group and detail[0] == 1 else spell(detail[-1])
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, nodes = detail
                return "".join(spell(nodes) for _ in range(max(least, min(most, _OPEN_REPEAT))))
        return ""

    return spell(_parse(pattern))


@cache
def _members(items: tuple[tuple[object, Any], ...]) -> str:
    """Of a character class."""
    listed = "".join(_listed(str(kind), detail) for kind, detail in items)
    if str(items[0][0]) != "NEGATE":
        return listed
    return "".join(c for c in ascii_lowercase + digits if c not in listed) or "-"


def _listed(kind: str, detail: Any) -> str:
    match kind:
        case "LITERAL":
            return chr(detail)
        case "RANGE":
            return "".join(map(chr, range(detail[0], detail[1] + 1)))
    return _CATEGORIES.get(str(detail), "")
