"""YAML's nodes, measured as they would be with every alias written out."""

from dataclasses import dataclass
from typing import Any

import yaml

from lakeweir.core import limits
from lakeweir.core.limits import Limit


class TooMuchYamlError(Exception):
    def __init__(self, limit: Limit, line: int) -> None:
        super().__init__(f"has {limit}")
        self.line = line


@dataclass(frozen=True)
class _Extent:
    values: int
    levels: int


_ENDLESS = _Extent(0, limits.YAML_DEPTH.most + 1)
"""Of an alias inside what it names."""


def compose(content: bytes) -> yaml.Node | None:
    loader = _Measuring(content)
    try:
        return loader.get_single_node()
    except (ValueError, OverflowError) as error:  # As for "\UFFFFFFFF", which is no character.
        problem = "found a number that is out of range"
        raise yaml.MarkedYAMLError(problem=problem, problem_mark=loader.get_mark()) from error


class _Measuring(yaml.BaseLoader):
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
        raise TooMuchYamlError(limit, line)
