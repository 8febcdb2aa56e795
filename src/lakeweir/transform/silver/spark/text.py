"""Rewrites the rules' text functions for Spark, so that they give what they give on DuckDB."""

import sqlglot
from sqlglot import exp

# DuckDB trims every kind of space, and Spark only the plain one.
_SPACES = " \u00a0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
# DuckDB changes case letter by letter. Spark makes SS of ß, and a final sigma its own letter.
_BEFORE_UPPER, _BEFORE_LOWER = ("ß", "ẞ"), ("\u0130\u03a3", "i\u03c3")
# A negative count says how many characters to leave out.
_COUNT = "case when :count < 0 then length(:text) + :count else :count end"
# Place 0 is just before the text, and a negative length reaches back from the start.
_SKIPPED = "case when :start < 0 then length(:text) + :start else :start - 1 end"
_SUBSTRING = """substring(
    left(:text, :skipped + case when :length < 0 then 0 else :length end),
    greatest(:skipped + least(:length, 0), 0) + 1
)"""
# DuckDB's `like` has no escape character.
_PATTERN = r"replace(:text, '\\', '\\\\')"


def with_duckdbs_text_functions(tree: exp.Expr) -> exp.Expr:
    root = exp.Paren(this=tree.copy())
    for node in reversed(list(root.this.walk(bfs=False))):
        _rewrite(node)
    rewritten: exp.Expr = root.this
    return rewritten


def _rewrite(node: exp.Expr) -> None:
    match node:
        case exp.Upper():
            node.set("this", _translated(node.this, *_BEFORE_UPPER))
        case exp.Lower():
            node.set("this", _translated(node.this, *_BEFORE_LOWER))
        case exp.Trim() if not node.expression:
            node.set("expression", exp.Literal.string(_SPACES))
        case exp.Left() | exp.Right() if not _is_positive(node.expression):
            node.set("expression", _filled(_COUNT, text=node.this, count=node.expression))
        case exp.Substring() if length := node.args.get("length"):
            start = node.args.get("start") or exp.Literal.number(1)
            if not (_is_positive(start) and _is_positive(length)):
                skipped = _filled(_SKIPPED, text=node.this, start=start)
                node.replace(_filled(_SUBSTRING, text=node.this, skipped=skipped, length=length))
        case exp.Like() | exp.ILike():
            if not node.expression.is_string:
                node.set("expression", _filled(_PATTERN, text=node.expression))
            if isinstance(node, exp.ILike):
                for side in ("this", "expression"):
                    node.set(side, _translated(node.args[side], *_BEFORE_LOWER))


def _translated(text: exp.Expr, old: str, new: str) -> exp.Expr:
    if text.is_string:
        return exp.Literal.string(text.name.translate(str.maketrans(old, new)))
    return _filled(f"translate(:text, '{old}', '{new}')", text=text)


def _is_positive(number: exp.Expr) -> bool:
    return number.is_int and number.to_py() > 0


def _filled(template: str, **operands: exp.Expr) -> exp.Expr:
    tree = sqlglot.parse_one(template, read="databricks")
    for marker in list(tree.find_all(exp.Placeholder)):
        operand = operands[marker.name]
        marker.replace(exp.paren(operand) if isinstance(operand, exp.Binary) else operand.copy())
    return tree
