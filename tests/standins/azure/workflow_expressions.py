"""The expressions of Azure's Workflow Definition Language, as far as the second line uses them.

Where Microsoft's reference leaves a doubt, this is the stricter reading: every argument is
evaluated, even of `if`, `and` and `or`, and none is converted to fit.
"""

import json
import re
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from urllib.parse import quote, urlsplit

_TOKEN = re.compile(r"\s*('(?:[^']|'')*'|-?\d+|\w+|\?\[|[()\[\],])")
_INTERPOLATED = re.compile(r"@\{((?:'[^']*'|[^'}])*)\}")
_CONSTANTS = {"true": True, "false": False, "null": None}
_LONGEST = 8192


class InvalidTemplateError(Exception):
    """It fails the action in which it stands."""


class Binary(bytes):
    """A body that is not JSON by its Content-Type. Only a conversion can read it."""


def evaluate(value, functions):
    """Of any JSON value. `functions` are those that know of the run."""
    if isinstance(value, dict):
        return {key: evaluate(each, functions) for key, each in value.items()}
    if isinstance(value, list):
        return [evaluate(each, functions) for each in value]
    if not isinstance(value, str):
        return value
    if value.startswith("@") and not value.startswith("@{"):
        return _value(parse(value[1:]), functions)
    return _INTERPOLATED.sub(lambda found: _string(_value(parse(found[1]), functions)), value)


def parse(text):
    """Gives (None, constant), or (function, *arguments)."""
    tokens = _TOKEN.findall(text)
    assert len(text) <= _LONGEST
    assert "".join("".join(tokens).split()) == "".join(text.split()), text
    tree = _term(tokens)
    assert not tokens, text
    return tree


def _term(tokens):
    token = tokens.pop(0)
    if token.startswith("'"):
        return None, token[1:-1].replace("''", "'")
    if token in _CONSTANTS or token.lstrip("-").isdigit():
        return None, _CONSTANTS[token] if token in _CONSTANTS else int(token)
    assert tokens.pop(0) == "(", token
    tree = (token,)
    while tokens[0] != ")":
        assert len(tree) == 1 or tokens.pop(0) == ",", token
        tree += (_term(tokens),)
    tokens.pop(0)
    while tokens and tokens[0] in ("[", "?["):
        tree = tokens.pop(0), tree, _term(tokens)
        assert tokens.pop(0) == "]", token
    return tree


def _value(tree, functions):
    name, *arguments = tree
    if name is None:
        return arguments[0]
    function = functions.get(name) or _FUNCTIONS[name]
    values = [_value(each, functions) for each in arguments]
    try:
        return function(*values)
    except (TypeError, ValueError, LookupError) as error:
        raise InvalidTemplateError(f"{name}: {error!r}") from error


def _only(kinds, *values):
    if any(type(value) not in kinds for value in values):
        raise TypeError(values)
    return values


def _string(value):
    if isinstance(value, Binary):
        return value.decode()
    if isinstance(value, dict | list):
        return json.dumps(value, separators=(",", ":"))
    return "" if value is None else str(value)


def _time(text):
    return datetime.fromisoformat(*_only([str], text)).astimezone(UTC)


def timestamp(time):
    return f"{time:%Y-%m-%dT%H:%M:%S.%f}0Z"


def _ticks(text):
    return (_time(text) - datetime(1, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1) * 10


def _uri_host(text):
    return _only([str], urlsplit(*_only([str], text)).hostname)[0]


_FUNCTIONS = {
    "[": lambda holder, key: _only([dict], holder)[0][key],
    "?[": lambda holder, key: None if holder is None else _only([dict], holder)[0].get(key),
    "addMinutes": lambda time, minutes: timestamp(_time(time) + timedelta(minutes=minutes)),
    "and": lambda *values: all(_only([bool], *values)),
    "coalesce": lambda *values: next((each for each in values if each is not None), None),
    "concat": lambda *values: "".join(_only([str], *values)),
    "contains": lambda collection, value: value in _only([list, str], collection)[0],
    "createArray": lambda first, *others: [first, *others],
    "empty": lambda value: not _only([list, dict, str, type(None)], value)[0],
    "encodeUriComponent": lambda text: quote(*_only([str], text), safe=""),
    "endsWith": lambda text, end: text.lower().endswith(end.lower()),
    "equals": lambda one, other: one == other,
    "formatDateTime": lambda time, form: {"r": format_datetime(_time(time), usegmt=True)}[form],
    "greaterOrEquals": lambda one, other: int.__ge__(*_only([int], one, other)),
    "if": lambda condition, yes, no: yes if _only([bool], condition)[0] else no,
    "int": lambda value: int(*_only([int, str], value)),
    "json": lambda text: json.loads(*_only([str], text)),
    "less": lambda one, other: int.__lt__(*_only([int], one, other)),
    "not": lambda value: not _only([bool], value)[0],
    "or": lambda *values: any(_only([bool], *values)),
    "startsWith": lambda text, start: text.lower().startswith(start.lower()),
    "string": _string,
    "ticks": _ticks,
    "uriHost": _uri_host,
}
