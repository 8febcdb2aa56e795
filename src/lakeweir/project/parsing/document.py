"""A YAML file, read with every scalar as text and with the line of every key."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from lakeweir.core.errors import Problem
from lakeweir.project.files import YAML
from lakeweir.project.parsing.nodes import TooMuchYamlError, compose
from lakeweir.project.parsing.schema import Place, dotted, explain

M = TypeVar("M", bound=BaseModel)
_NO_BREAK_SPACE = re.compile(r"[ -]*(\w+:)?\u00a0")


@dataclass
class Document:
    """Scalars stay text, so `NO` is Norway, `007` keeps its zeros and `0.1` is exact."""

    name: str
    data: Any = None
    problems: list[Problem] = field(default_factory=list)
    _lines: dict[Place, int] = field(default_factory=dict)

    @classmethod
    def read(cls, file: Path, root: Path) -> "Document":
        document = cls(file.relative_to(root).as_posix())
        try:
            node = compose(file.read_bytes())
            document.data = {} if node is None or _is_null(node) else document._value(node, ())
        except yaml.MarkedYAMLError as error:
            line, why = _fault(error, file.read_text("utf-8", "replace").split("\n"))
            document.problems.append(Problem(document.name, line, f"not YAML: {why}"))
        except yaml.YAMLError:
            document.problems.append(Problem(document.name, 1, "not UTF-8 text; save it as that"))
        except TooMuchYamlError as error:
            document.problems.append(Problem(document.name, error.line, str(error)))
        return document

    @classmethod
    def read_folder(cls, folder: Path, root: Path) -> list["Document"]:
        """Without hidden files: editors keep their copies there."""
        return [
            cls.read(file, root)
            for file in sorted(folder.rglob("*"))
            if file.suffix.lower() in YAML
            and not file.is_dir()
            and not any(part.startswith(".") for part in file.relative_to(folder).parts)
        ]

    def validate(self, model: type[M], data: object, at: Place = ()) -> M | None:
        try:
            return model.model_validate(data)
        except ValidationError as error:
            for place, message in explain(error, model):
                self.report((*at, *place), message)
            return None

    def report(self, place: Place, message: str) -> None:
        text = f"{dotted(place)}: {message}" if place else message
        self.problems.append(Problem(self.name, self.line(place), text))

    def line(self, place: Place) -> int:
        """Of that key, or of the nearest one around it."""
        around = (place[:depth] for depth in range(len(place), 0, -1))
        return next((self._lines[step] for step in around if step in self._lines), 1)

    def _value(self, node: yaml.Node, place: Place) -> object:
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place)
        if isinstance(node, yaml.SequenceNode):
            for index, item in enumerate(node.value):
                self._lines[(*place, index)] = item.start_mark.line + 1
            return [self._value(item, (*place, index)) for index, item in enumerate(node.value)]
        return node.value

    def _mapping(self, node: yaml.MappingNode, place: Place) -> dict[str, object]:
        inherited: dict[str, object] = {}
        own: dict[str, object] = {}
        for key_node, value_node in node.value:
            key = str(key_node.value)
            if key == "<<" and (merged := _merged(value_node)):
                for other in reversed(merged):  # In YAML, the first to give a key wins.
                    inherited |= self._mapping(other, place)
                continue
            self._lines[(*place, key)] = key_node.start_mark.line + 1
            if key in own:
                self.report((*place, key), "is given twice; keep one")
            own[key] = None if _is_null(value_node) else self._value(value_node, (*place, key))
        return inherited | own


def _merged(node: yaml.Node) -> list[yaml.MappingNode]:
    nodes = node.value if isinstance(node, yaml.SequenceNode) else [node]
    return nodes if all(isinstance(each, yaml.MappingNode) for each in nodes) else []


def _fault(error: yaml.MarkedYAMLError, lines: list[str]) -> tuple[int, str]:
    """A no-break space, as in YAML from a web page, may stop the parser only on a later line."""
    stopped = error.problem_mark.line + 1 if error.problem_mark else 1
    for number, line in enumerate(lines[:stopped], start=1):
        if _NO_BREAK_SPACE.match(line):
            return number, "found a no-break space (U+00A0); type an ordinary space in its place"
    return stopped, _why(error)


def _why(error: yaml.MarkedYAMLError) -> str:
    if repr("\t") in str(error.problem):
        return "found a tab; indent and separate with spaces"
    if error.context and error.context_mark:
        return f"{error.context} on line {error.context_mark.line + 1}, {error.problem}"
    return str(error.problem)


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in ("", "~", "null")
