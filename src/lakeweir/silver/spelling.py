"""Names, values and expressions from the rules, spelled so that they stay themselves in a model.

A model is Jinja that renders to SQL for either of two engines, so text has three chances to turn
into code. Anything but the plainest text goes through a Jinja literal and a dispatched macro.
"""

import re
from collections.abc import Mapping

from sqlglot import Dialect, TokenType, exp

from lakeweir.project.expressions import parse_expression
from lakeweir.project.rules import Type

# Words that either engine refuses as a bare column name, or reads as something else.
_RESERVED = frozenset(
    """all analyse analyze and anti any array as asc asof asymmetric at authorization between bigint
    binary both by case cast check collate collation column columns concurrently constraint create
    cross current_catalog current_date current_role current_schema current_time current_timestamp
    current_user default deferrable desc describe distinct do else end except exists false fetch
    filter for foreign freeze from full glob grant group having ilike in initially inner intersect
    interval into is isnull join lambda lateral leading left like limit localtime localtimestamp
    minus natural not notnull null offset on only or order outer overlaps pivot pivot_longer
    pivot_wider placing positional primary qualify references returning right select semi
    session_user show similar some summarize symmetric table tablesample then to trailing true union
    unique unpack unpivot user using variadic verbose when where window with""".split()  # noqa: SIM905
)

# DuckDB divides decimals as floats. Both of these give the exact quotient, rounded to six places.
_BILLIONTHS = "cast(cast({} as decimal(38, 9)) * 1000000000 as hugeint)"
_DIVISION = {
    "duckdb": f"cast(cast({_BILLIONTHS} * 10000000 // nullif({_BILLIONTHS}, 0) as decimal(38, 0))"
    " * 0.0000001 as decimal(38, 6))",
    "databricks": "cast(try_divide(cast({} as decimal(38, 9)), cast({} as decimal(38, 9)))"
    " as decimal(38, 6))",
}


def jinja(value: object) -> str:
    """A Jinja literal."""
    match value:
        case None | bool():
            return str(value).lower()
        case Mapping():
            return "{" + ", ".join(f"{jinja(k)}: {jinja(v)}" for k, v in value.items()) + "}"
        case list() | tuple():
            return f"[{', '.join(map(jinja, value))}]"
        case _:
            return repr(value)


def macro(name: str, *arguments: object, **options: object) -> str:
    """A macro call, without the options that are None."""
    named = (f"{option}={jinja(value)}" for option, value in options.items() if value is not None)
    return f"{{{{ {name}({', '.join([*map(jinja, arguments), *named])}) }}}}"


def identifier(name: str) -> str:
    return name if _is_plain(name) else macro("adapter.quote", name)


def text(value: str) -> str:
    return f"'{value}'" if re.fullmatch(r"[\w .,:/+-]*", value) else macro("weir_text", value)


def expression(source: str, types: Mapping[str, Type]) -> str:
    """A condition or a `compute`, in brackets wherever it could otherwise bind wrongly."""
    tree = parse_expression(source, types).tree
    for name in tree.find_all(exp.Identifier):
        name.set("quoted", not _is_plain(name.name))
    if isinstance(tree, exp.Binary | exp.Predicate | exp.Not):
        tree = exp.Paren(this=tree)
    duckdb, spark = (_for_engine(tree, dialect) for dialect in _DIVISION)
    if duckdb == spark and "{" not in duckdb:
        return duckdb
    return macro("weir_per_engine", duckdb=duckdb, spark=spark)


def _is_plain(name: str) -> bool:
    return re.fullmatch("[a-z_][a-z0-9_]*", name) is not None and name not in _RESERVED


def _for_engine(tree: exp.Expr, dialect: str) -> str:
    def portable(node: exp.Expr) -> exp.Expr:
        if not isinstance(node, exp.Div | exp.Mod):
            return node
        left, right = _for_engine(node.left, dialect), _for_engine(node.right, dialect)
        template = _DIVISION[dialect] if isinstance(node, exp.Div) else "({} % nullif({}, 0))"
        return exp.Var(this=template.format(left, right))

    sql = tree.transform(portable).sql(dialect)
    for token in Dialect.get_or_raise(dialect).tokenize(sql):
        if token.token_type not in (TokenType.STRING, TokenType.IDENTIFIER):
            word = sql[token.start : token.end + 1]
            sql = sql[: token.start] + word.lower() + sql[token.end + 1 :]
    return sql
