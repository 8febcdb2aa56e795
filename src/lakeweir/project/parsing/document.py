"""Read a YAML file within size limits, keeping scalars as text and noting each key's line."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from lakeweir.core import limits
from lakeweir.core.errors import Problem
from lakeweir.core.limits import Limit
from lakeweir.project.files import YAML
from lakeweir.project.parsing.schema import Place, dotted, explain

M = TypeVar("M", bound=BaseModel)
_NO_BREAK_SPACE = re.compile(r"[ -]*(\w+:)?\u00a0")


@dataclass
class Document:
    """A YAML file. Scalars stay text, so `NO` is Norway, `007` has its zeros and `0.1` is exact."""

    name: str
    data: Any = None
    problems: list[Problem] = field(default_factory=list)
    _lines: dict[Place, int] = field(default_factory=dict)

    @classmethod
    def read(cls, file: Path, root: Path) -> "Document":
        document = cls(file.relative_to(root).as_posix())
        try:
            node = _compose(file.read_bytes())
            document.data = {} if node is None or _is_null(node) else document._value(node, ())
        except yaml.MarkedYAMLError as error:
            line, why = _fault(error, file.read_text("utf-8", "replace").split("\n"))
            document.problems.append(Problem(document.name, line, f"not YAML: {why}"))
        except yaml.YAMLError:
            document.problems.append(Problem(document.name, 1, "not UTF-8 text; save it as that"))
        except _TooMuchYamlError as error:
            document.problems.append(Problem(document.name, error.line, str(error)))
        return document

    @classmethod
    def read_folder(cls, folder: Path, root: Path) -> list["Document"]:
        """Read a folder's YAML files, except hidden ones, where editors keep their copies."""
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
        """Return a key's line number or, if the key is absent, that of its nearest parent."""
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
    """Explain a syntax error. A pasted no-break space may stop the parser only lines later."""
    stopped = error.problem_mark.line + 1 if error.problem_mark else 1
    for number, line in enumerate(lines[:stopped], start=1):
        if _NO_BREAK_SPACE.match(line):
            return number, "found a no-break space (U+00A0); type an ordinary space in its place"
    if repr("\t") in str(error.problem):
        return stopped, "found a tab; indent and separate with spaces"
    if error.context and error.context_mark:
        return stopped, f"{error.context} on line {error.context_mark.line + 1}, {error.problem}"
    return stopped, str(error.problem)


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in ("", "~", "null")


class _TooMuchYamlError(Exception):
    def __init__(self, limit: Limit, line: int) -> None:
        super().__init__(f"has {limit}")
        self.line = line


@dataclass(frozen=True)
class _Extent:
    values: int
    levels: int


_ENDLESS = _Extent(0, limits.YAML_DEPTH.most + 1)
"""The size given to a recursive alias, which always exceeds the depth limit."""


def _compose(content: bytes) -> yaml.Node | None:
    loader = _Measuring(content)
    try:
        return loader.get_single_node()
    except (ValueError, OverflowError) as error:  # As for "\UFFFFFFFF", which is no character.
        problem = "found a number that is out of range"
        raise yaml.MarkedYAMLError(problem=problem, problem_mark=loader.get_mark()) from error


class _Measuring(yaml.BaseLoader):
    """A loader that limits depth and size as they would be with every alias written out."""

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self._extents: dict[yaml.Node, _Extent] = {}
        self._depth = self._repeated = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()  # type: ignore[no-untyped-call]  # Its stubs leave this out.
        line, opens = event.start_mark.line + 1, isinstance(event, yaml.CollectionStartEvent)
        self._depth += opens
        _require(limits.YAML_DEPTH, self._depth, line)
        node: Any = super().compose_node(parent, index)
        self._depth -= opens
        if isinstance(event, yaml.AliasEvent):
            extent = self._extents.get(node, _ENDLESS)
            self._repeated += extent.values
            _require(limits.YAML_DEPTH, self._depth + extent.levels, line)
            _require(limits.YAML_ALIASES, self._repeated, line)
        else:
            self._extents[node] = self._extent(node)
        return node

    def _extent(self, node: yaml.Node) -> _Extent:
        if isinstance(node, yaml.ScalarNode):
            return _Extent(1, 0)
        pairs = node.value if isinstance(node, yaml.MappingNode) else [node.value]
        inside = [self._extents[each] for pair in pairs for each in pair]
        levels = max((each.levels for each in inside), default=0)
        return _Extent(1 + sum(each.values for each in inside), 1 + levels)


def _require(limit: Limit, count: int, line: int) -> None:
    if count > limit.most:
        raise _TooMuchYamlError(limit, line)
