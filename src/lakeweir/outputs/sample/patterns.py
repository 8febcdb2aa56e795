"""Making up text that matches a regular expression, without using the value that it replaces.

Python has no public parser of patterns. This one reads what both engines accept, and takes for
granted that `re` has compiled the pattern.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count
from random import Random
from string import ascii_lowercase, ascii_uppercase, digits

_OPEN_REPEAT = 12
_CATEGORIES = {
    r"\d": digits,
    r"\D": ascii_lowercase,
    r"\w": ascii_lowercase + ascii_uppercase + digits,
    r"\W": "-",
    r"\s": " ",
    r"\S": ascii_lowercase + digits,
}
_ANCHORS = ("^", "$", r"\A", r"\Z", r"\b", r"\B")
_CHARACTER = r"\\(?:x..|u.{4}|U.{8}|[0-7]{3}|0[0-7]?|.)|."
_MEMBER = re.compile(f"({_CHARACTER})(?:-({_CHARACTER}))?", re.DOTALL)
_TOKEN = re.compile(
    r"(?P<group>\((?:\?P<\w+>|\?[a-zA-Z-]*:?)?)"
    r"|(?P<repeat>[*+?]|\{(?:\d+|\d*,\d*)\})\??"
    r"|\[(?P<not>\^?)(?P<members>\]?(?:\\.|[^\]\\])*)\]"
    f"|{_CHARACTER}",
    re.DOTALL,
)


@dataclass
class _Part:
    """One piece of a parsed regex: fixed text, a character class, or a group of alternatives."""

    text: str = ""
    characters: str = ""
    alternatives: tuple[list["_Part"], ...] = ()
    is_first_group: bool = False
    times: int = 1


def made_up(pattern: str, draw: Random, first_group: str | None = None) -> str:
    """Make up text that probably matches `pattern`, with `first_group` as its first group."""

    def text_of(part: _Part) -> str:
        if first_group and part.is_first_group:
            return first_group
        if not (options := part.alternatives):
            return part.text or draw.choice(part.characters)
        chosen = draw.choice(options) if options[1:] else options[0]
        return "".join(text_of(each) for each in chosen for _ in range(each.times))

    return text_of(_parse(pattern))


@cache
def _parse(pattern: str) -> _Part:
    return _group(_TOKEN.finditer(pattern), count(1), is_first=False)


def _group(tokens: Iterator[re.Match[str]], numbers: Iterator[int], *, is_first: bool) -> _Part:
    alternatives: list[list[_Part]] = [[]]
    while (token := next(tokens, None)) and token[0] != ")":
        parts = alternatives[-1]
        if token[0] == "|":
            alternatives.append([])
        elif token["repeat"]:
            for part in parts[-1:]:
                part.times = _times(token["repeat"])
        elif token["group"]:
            captures = token[0] == "(" or token[0].endswith(">")
            parts.append(_group(tokens, numbers, is_first=captures and next(numbers) == 1))
        elif token["members"]:
            parts.append(_class(token["members"], is_negated=bool(token["not"])))
        elif token[0] == ".":
            parts.append(_Part(characters=ascii_lowercase))
        elif token[0] not in _ANCHORS:
            parts.append(_class(token[0], is_negated=False))
    return _Part(alternatives=tuple(alternatives), is_first_group=is_first)


def _times(repeat: str) -> int:
    bounds = {"*": "0,", "+": "1,", "?": "0,1"}.get(repeat, repeat[1:-1]).split(",")
    return max(int(bounds[0] or 0), min(int(bounds[-1] or _OPEN_REPEAT), _OPEN_REPEAT))


def _class(members: str, *, is_negated: bool) -> _Part:
    listed = "".join(
        _CATEGORIES.get(first) or "".join(map(chr, range(_code(first), _code(last or first) + 1)))
        for first, last in dict.fromkeys(_MEMBER.findall(members))
    )
    is_one = len(listed) == 1 and members not in _CATEGORIES
    if not is_negated:
        return _Part(text=listed) if is_one else _Part(characters=listed)
    plain = ascii_lowercase if is_one else ascii_lowercase + digits
    return _Part(characters="".join(c for c in plain if c not in listed) or "-")


def _code(character: str) -> int:
    """Return a character's code point. Escapes such as `\\x41` mean the same as in a string."""
    if character[1:2].isalnum() and character.isascii():
        return ord(character.encode().decode("unicode_escape")[-1])
    return ord(character[-1])
