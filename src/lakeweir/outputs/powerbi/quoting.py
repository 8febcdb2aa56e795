"""Quoting names and text for TMDL, DAX and M, and rendering the templates in those languages."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined


def tmdl_name(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) else single_quoted(name)


def tmdl_text(text: str) -> str:
    is_plain = re.fullmatch(r"\w([\w -]*\w)?", text)
    return text if is_plain else '"' + text.replace('"', '""') + '"'


def description_lines(text: str | None) -> list[str]:
    lines = ("".join(c if c.isprintable() else " " for c in s) for s in (text or "").splitlines())
    return [line.strip() for line in lines if line.strip()]


def single_quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def dax_name(name: str) -> str:
    return "[" + name.replace("]", "]]") + "]"


def m_text(text: str) -> str:
    """Quote text for M, on one line and without the backticks that end an expression in TMDL."""
    plain = text.replace('"', '""').replace("#(", "#(#)(")
    return '"' + "".join(c if c.isprintable() and c != "`" else _escape(c) for c in plain) + '"'


def m_field(column: str) -> str:
    return f"[#{m_text(column)}]"


def render(template: str, **context: object) -> str:
    return _templates().get_template(template).render(context).rstrip("\n")


def _escape(character: str) -> str:
    return f"#({ord(character):0{4 if ord(character) <= 0xFFFF else 8}X})"


@cache
def _templates() -> Environment:
    """Return a Jinja environment with `<< >>` delimiters, since M's nested lists use `{{ }}`."""
    templates = Environment(
        *("<%", "%>", "<<", ">>", "<#", "#>"),
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "name": tmdl_name,
        "value": tmdl_text,
        "lines": description_lines,
        "table": single_quoted,
        "measure": dax_name,
        "text": m_text,
        "field": m_field,
    }
    return templates
