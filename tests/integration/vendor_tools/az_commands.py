"""Finds the `az` commands in prose, in scripts and in Python's strings."""

import ast
import re
import shlex
from dataclasses import dataclass
from itertools import takewhile

from tests.integration.vendor_tools.environments import ROOT

_PLACES = ("src/lakeweir", "runbooks", "docs", "infra", "examples", ".github")
_KINDS = (".py", ".md", ".tf", ".tfvars", ".yml", ".sh")
_ENDS_A_COMMAND = re.compile(r"[();<>|&]+")


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    is_whole: bool = True
    """A sentence may name a command, and no more."""


def shipped_files():
    found = (file for place in _PLACES for file in sorted((ROOT / place).rglob("*")))
    return [ROOT / "README.md", ROOT / "Makefile", *(f for f in found if f.suffix in _KINDS)]


def commands_in_file(file):
    text = file.read_text()
    if "az " not in text:
        return []
    texts = _strings_in(ast.parse(text)) if file.suffix == ".py" else [text]
    return [command for each in texts for command in commands_in(each)]


def commands_in(text):
    text = text.replace("\\\n", " ")
    for found in re.finditer(r"(?<![\w./-])(`?)az (?=[a-z])", text):
        is_quoted = bool(found[1])
        line = text[found.end() :].partition("`" if is_quoted else "\n")[0]
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        words = tuple(takewhile(lambda word: not _ENDS_A_COMMAND.fullmatch(word), lexer))
        yield Command(words, not is_quoted or any(word.startswith("-") for word in words))


def _strings_in(module):
    """A command that is kept in a variable is read where another string takes it in."""
    kept = {
        node.targets[0].id: node.value
        for node in ast.walk(module)
        if isinstance(node, ast.Assign)
        and isinstance(node.targets[0], ast.Name)
        and isinstance(node.value, ast.JoinedStr | ast.Constant)
        and ast.unparse(node.value).lstrip("f'\"").startswith("az ")
    }
    parts = set()

    def written(node):
        if isinstance(node, ast.JoinedStr):
            parts.update(node.values)
            return "".join(map(written, node.values))
        if isinstance(node, ast.Constant):
            return str(node.value)
        if part := kept.get(ast.unparse(node.value)):
            parts.add(part)
            return written(part)
        return "VALUE"

    strings = (n for n in ast.walk(module) if isinstance(n, ast.JoinedStr | ast.Constant))
    texts = {node: written(node) for node in strings}
    return [text for node, text in texts.items() if node not in parts]
