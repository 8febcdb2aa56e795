"""Evaluates the M that is generated for one row, with M's own rules for null."""

import operator
import re
from decimal import Decimal

from tests.unit.outputs.powerbi.validation.queries import read_m_text

_TOKEN = re.compile(r'\[#"(?:[^"]|"")*"\]|"(?:[^"]|"")*"|[\w.]+|<>|<=|>=|\S')
_CONSTANTS = {"null": None, "true": True, "false": False}


def _strict(function):
    return lambda a, b: lambda row: None if None in (x := (a(row), b(row))) else function(*x)


def _total(function):
    return lambda a, b: lambda row: function(a(row), b(row))


def _logical(decisive):
    def combine(a, b):
        return decisive if decisive in (a, b) else None if None in (a, b) else not decisive

    return _total(combine)


# From the loosest to the tightest.
_LEVELS = (
    {"or": _logical(True)},
    {"and": _logical(False)},
    {"=": _total(operator.eq), "<>": _total(operator.ne)},
    {"<": _strict(operator.lt), "<=": _strict(operator.le)}
    | {">": _strict(operator.gt), ">=": _strict(operator.ge)},
    {"+": _strict(operator.add), "-": _strict(operator.sub)},
    {"*": _strict(operator.mul)},
)
_FUNCTIONS = {
    "Number.Abs": lambda value: None if value is None else abs(value),
    "List.Max": lambda values: max((v for v in values if v is not None), default=None),
    "List.Min": lambda values: min((v for v in values if v is not None), default=None),
}


def function_of(formula):
    tokens = [*reversed(_TOKEN.findall(formula))]
    function = _expression(tokens)
    assert not tokens
    return function


def _take(tokens, wanted):
    return bool(tokens) and tokens[-1] == wanted and bool(tokens.pop())


def _then(tokens, end):
    function = _expression(tokens)
    assert _take(tokens, end)
    return function


def _expression(tokens):
    if not _take(tokens, "if"):
        return _binary(tokens, 0)
    test, yes, no = _then(tokens, "then"), _then(tokens, "else"), _expression(tokens)
    return lambda row: {True: yes, False: no}[test(row)](row)  # A null condition is an error.


def _binary(tokens, level):
    if level == len(_LEVELS):
        return _primary(tokens)
    left = _binary(tokens, level + 1)
    while tokens and tokens[-1] in _LEVELS[level]:
        left = _LEVELS[level][tokens.pop()](left, _binary(tokens, level + 1))
    return left


def _primary(tokens):
    match token := tokens.pop():
        case "(":
            return _then(tokens, ")")
        case "-":
            return _strict(operator.sub)(lambda _: 0, _primary(tokens))
        case "{":
            items = [_expression(tokens)]
            while not _take(tokens, "}"):
                assert _take(tokens, ",")
                items.append(_expression(tokens))
            return lambda row: [item(row) for item in items]
    if token in _FUNCTIONS:
        argument = _primary(tokens)
        return lambda row: _FUNCTIONS[token](argument(row))
    if token[0] == "[":
        return operator.itemgetter(read_m_text(token[2:-1]))
    is_text = token[0] == '"'
    value = read_m_text(token) if is_text else _CONSTANTS.get(token, token)
    value = Decimal(value) if value is token else value
    return lambda _: value
