"""Reading TMDL back. It takes only the part of the language that is generated, and is strict."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lakeweir.core.errors import Problem

NAME = r"'(?:[^']|'')+'|[^\s.=:']+"
_OBJECT = re.compile(rf"(?P<kind>(?:ref )?\w+)(?: (?P<name>{NAME}))?(?: (?P<is>=) ?(?P<value>.*))?")
_PROPERTY = re.compile(r"(\w+)(?:: (.+))?")
# What may stand in a file, and in each kind of object.
_CHILDREN = {
    "file": {"database", "model", "annotation", "ref table", "table", "relationship", "expression"},
    "table": {"measure", "column", "partition"},
    "column": {"annotation"},
    "partition": {"source"},
}
_PROPERTIES = {
    "database": {"compatibilityLevel"},
    "model": {
        *("culture", "sourceQueryCulture"),
        *("defaultPowerBIDataSourceVersion", "discourageImplicitMeasures"),
    },
    "table": {"dataCategory"},
    "measure": {"formatString", "displayFolder"},
    "column": {"dataType", "isHidden", "isKey", "formatString", "summarizeBy", "sourceColumn"},
    "partition": {"mode"},
    "relationship": {"isActive", "fromColumn", "toColumn"},
}


@dataclass
class Node:
    kind: str
    file: str
    line: int
    name: str = ""
    expression: str = ""
    description: str = ""
    properties: dict[str, str] = field(default_factory=dict)
    children: list["Node"] = field(default_factory=list)

    def all(self, kind: str) -> list["Node"]:
        return [child for child in self.children if child.kind == kind]

    def problem(self, message: str) -> Problem:
        return Problem(self.file, self.line, f"{self.kind} {self.name}".strip() + f": {message}")


def unquoted(text: str, quote: str = "'") -> str:
    is_quoted = len(text) > 1 and text[0] == text[-1] == quote
    return text[1:-1].replace(quote * 2, quote) if is_quoted else text


def parse(file: str, text: str, problems: list[Problem]) -> Node:
    root = Node("file", file, 1)
    parents, description = [root], list[str]()
    for number, depth, line, body in _statements(text):
        if line.startswith("///"):
            description.append(line[3:].strip())
            continue
        if not line:
            fault = "a description must stand right above its object" if description else None
        elif depth >= len(parents):
            fault = "is indented further than anything that it could belong to"
        else:
            del parents[depth + 1 :]
            node = Node("", file, number, expression=body, description="\n".join(description))
            fault = _place(line, node, parents)
        if fault:
            problems.append(Problem(file, number, fault))
            if line:  # What lies under it is not reported again.
                parents.append(Node(line.split()[0], file, number))
        description = []
    return root


def _statements(text: str) -> Iterator[tuple[int, int, str, str]]:
    """Each line's number and depth, itself, and the expression in the lines under it."""
    lines, at = text.replace("\r\n", "\n").split("\n"), 0
    while at < len(lines):
        line, number = lines[at].lstrip("\t"), at + 1
        inside = "\t" * (len(lines[at]) - len(line) + 2)
        at += 1
        if line.endswith(" =") and not line.startswith("///"):
            while at < len(lines) and lines[at].startswith(inside):
                at += 1
        body = "\n".join(each.removeprefix(inside) for each in lines[number:at])
        yield number, len(inside) - 2, line, body


def _place(line: str, node: Node, parents: list[Node]) -> str | None:
    """Adds a property to its object, or an object to its parent. Gives what is wrong, if it is."""
    parent = parents[-1]
    if line.startswith("//"):
        return "TMDL has no // comments; a description starts with ///"
    if line[0].isspace():
        return "is indented with spaces, and its neighbours with tabs"
    if (found := _PROPERTY.fullmatch(line)) and found[1] in _PROPERTIES.get(parent.kind, ()):
        if found[1] in parent.properties:
            return f"{found[1]} is given twice"
        parent.properties[found[1]] = unquoted(found[2] or "true", '"')
        return None
    if not (found := _OBJECT.fullmatch(line)):
        if line.split()[0] in _CHILDREN.get(parent.kind, ()) or line.startswith("ref "):
            return "a name with a space, a dot, a colon, a quote or = needs single quotes"
        return f"{line.partition(':')[0]} is no property of a {parent.kind}"
    if found["kind"] not in _CHILDREN.get(parent.kind, ()):
        return f"{found['kind']} does not belong in a {parent.kind}"
    node.kind, node.name = found["kind"], unquoted(found["name"] or "")
    node.expression = found["value"] or node.expression
    if found["is"] and not node.expression:
        return "has no expression; its lines go two tabs further in"
    parent.children.append(node)
    parents.append(node)
    return None
