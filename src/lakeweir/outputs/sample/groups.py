"""Union-find: groups of names that are tied together, directly or through others."""

from collections.abc import Iterable


class Groups:
    """Disjoint sets of names. Each goes by its least member, in whatever order it was tied."""

    def __init__(self) -> None:
        self._above: dict[str, str] = {}

    def tie(self, members: Iterable[str]) -> None:
        heads = sorted(set(map(self.head, members)))
        self._above.update((head, heads[0]) for head in heads[1:])

    def head(self, member: str) -> str:
        while (above := self._above.get(member)) is not None:
            self._above[member] = self._above.get(above, above)
            member = above
        return member
