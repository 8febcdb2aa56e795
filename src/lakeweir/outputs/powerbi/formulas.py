"""Translates the SQL of `meta.sums` to Power Query's M, so Power BI adds up as the ladder does.

M, not DAX: DAX ignores case in text, takes a blank for zero, and would need every column that a
condition reads to be loaded, personal ones too.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from lakeweir.outputs.powerbi.model import Kind
from lakeweir.outputs.powerbi.quoting import m_field, m_text

_ARITHMETIC = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*"}
# Each comparison, and its opposite.
_COMPARISONS = {
    exp.EQ: ("=", "<>"),
    exp.NEQ: ("<>", "="),
    exp.LT: ("<", ">="),
    exp.LTE: ("<=", ">"),
    exp.GT: (">", "<="),
    exp.GTE: (">=", "<"),
}
_NUMBERS = (Kind.INTEGER, Kind.FIXED, Kind.NUMBER)


class UntranslatableError(Exception):
    """The SQL has no translation that is certain to mean the same in M."""


@dataclass
class Translator:
    kinds: Mapping[str, Kind]
    reads: list[str] = field(default_factory=list)

    def share(self, amount: str, where: str | None) -> str:
        """Return M for what one row adds to a sum."""
        value = self._number(_parse(amount))
        return f"if {self._holds(_parse(where))} then {value} else null" if where else value

    def plain_column(self, sql: str) -> str:
        node = _parse(sql).unnest()
        named = (name for name in self.kinds if name.lower() == node.name.lower())
        if not isinstance(node, exp.Column) or not (name := next(named, None)):
            raise UntranslatableError(sql)
        return name

    def _field(self, node: exp.Expr, *kinds: Kind) -> str:
        name = self.plain_column(node.sql("duckdb"))
        if kinds and self.kinds[name] not in kinds:
            raise UntranslatableError(name)
        self.reads.append(name)
        return m_field(name)

    def _number(self, node: exp.Expr) -> str:
        """Translate a numeric expression. Arithmetic on null gives null in both languages."""
        match node:
            case exp.Paren():
                return self._number(node.this)
            case exp.Null():
                return "null"
            case exp.Literal() if node.is_number:
                return f"{node.to_py():f}" if "." in node.name else str(node.to_py())
            case exp.Neg():
                return f"(-{self._number(node.this)})"
            case exp.Add() | exp.Sub() | exp.Mul():
                sign = _ARITHMETIC[type(node)]
                return f"({self._number(node.left)} {sign} {self._number(node.right)})"
            case exp.Abs():
                return f"Number.Abs({self._number(node.this)})"
            case exp.Coalesce():
                *values, last = map(self._number, (node.this, *node.expressions))
                return f"({''.join(f'if {v} <> null then {v} else ' for v in values)}{last})"
            case exp.Greatest() | exp.Least():
                listed = ", ".join(map(self._number, (node.this, *node.expressions)))
                return f"List.{'Max' if isinstance(node, exp.Greatest) else 'Min'}({{{listed}}})"
            case exp.Case():
                return self._case(node)
        return self._field(node, *_NUMBERS)

    def _case(self, node: exp.Case) -> str:
        branches = ""
        for branch in node.args["ifs"]:
            test = node.this.eq(branch.this) if node.this else branch.this
            branches += f"if {self._holds(test)} then {self._number(branch.args['true'])} else "
        return f"({branches}{self._number(node.args.get('default') or exp.Null())})"

    def _holds(self, node: exp.Expr, wanted: bool = True) -> str:
        """Return M that is true where SQL gives `wanted`, and false for the opposite or null."""
        match node:
            case exp.Paren():
                return self._holds(node.this, wanted)
            case exp.Not():
                return self._holds(node.this, not wanted)
            case exp.And() | exp.Or():
                word = "and" if isinstance(node, exp.And) == wanted else "or"
                left, right = self._holds(node.left, wanted), self._holds(node.right, wanted)
                return f"({left} {word} {right})"
            case exp.In() if node.expressions:
                return self._holds(exp.or_(*map(node.this.eq, node.expressions)), wanted)
            case exp.Is(expression=exp.Null()):
                is_plain = isinstance(node.this, exp.Column)
                value = self._field(node.this) if is_plain else self._number(node.this)
                return f"{value} {'=' if wanted != bool(node.args.get('negate')) else '<>'} null"
            case exp.Binary() if type(node) in _COMPARISONS:
                return self._comparison(node, _COMPARISONS[type(node)][not wanted])
        return f"{self._field(node, Kind.BOOLEAN)} = {str(wanted).lower()}"

    def _comparison(self, node: exp.Binary, sign: str) -> str:
        if node.right.is_string and sign in ("=", "<>"):
            left, right = self._field(node.left, Kind.TEXT), m_text(node.right.name)
        elif isinstance(node.right, exp.Boolean) and sign in ("=", "<>"):
            left, right = self._field(node.left, Kind.BOOLEAN), str(node.right.this).lower()
        else:
            left, right = self._number(node.left), self._number(node.right)
        is_constant = isinstance(node.right, exp.Literal | exp.Boolean)
        if is_constant and sign == "=":
            return f"{left} = {right}"
        known = [f"{side} <> null" for side in ([left] if is_constant else [left, right])]
        return f"({' and '.join(known)} and {left} {sign} {right})"


def _parse(sql: str) -> exp.Expr:
    try:
        return sqlglot.parse_one(sql, dialect="duckdb")
    except SqlglotError as error:
        raise UntranslatableError(sql) from error
