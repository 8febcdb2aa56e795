"""Finding the columns to mask: the personal ones, and every one that their values reach."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from lakeweir.core.errors import UsageError
from lakeweir.outputs.sample.links import Link, Spot
from lakeweir.project.catalog import Catalog, Personal, TableEntry
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.expressions import inputs


@dataclass(frozen=True)
class Spread:
    """A set of columns that hold the same personal values, and so must share one mask."""

    spots: tuple[Spot, ...]
    origin: Spot
    """The personal column that is the reason for masking them."""
    personal: Personal
    links: tuple[Link, ...]


class Groups:
    """A union-find of names. Each group's head is its least member, whatever the order of ties."""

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


def spreads(
    entities: Mapping[str, Entity], catalog: Catalog, links: Sequence[Link]
) -> list[Spread]:
    _require_classified(entities, catalog)
    personal = {
        Spot(name, column): kind
        for name in entities
        for column, kind in catalog.personal_columns(name).items()
    }
    links = [*links, *_pseudonyms(entities, personal)]
    links += [Link((spot.whole,)) for link in links for spot in link.spots if spot.extract]
    spots = [Spot(name, column) for name, entity in entities.items() for column in entity.columns]
    spots += sorted({spot for link in links for spot in link.spots if spot.extract}, key=str)
    groups = Groups()
    for link in links:
        groups.tie(map(str, link.spots))

    found: dict[str, Spread] = {}
    reached = deque((spot, spot) for spot in personal)
    while reached:
        spot, origin = reached.popleft()
        if (head := groups.head(str(spot))) not in found:
            alike = tuple(each for each in spots if groups.head(str(each)) == head)
            own = tuple(link for link in links if set(link.spots) & set(alike))
            found[head] = Spread(alike, origin, personal[origin], own)
            reached += [(near, origin) for each in alike for near in _near(each, spots, entities)]
    return list(found.values())


def _near(spot: Spot, spots: Iterable[Spot], entities: Mapping[str, Entity]) -> list[Spot]:
    """Return the spots that could reveal a masked one: others in its column, and its inputs."""
    entity = entities[spot.entity]
    compute = entity.columns[spot.column].compute
    computed_from = inputs(entity, compute) if compute else ()
    in_the_column = [other for other in spots if other.whole == spot.whole]
    return in_the_column + [Spot(spot.entity, name) for name in computed_from]


def _pseudonyms(entities: Mapping[str, Entity], personal: Mapping[Spot, Personal]) -> list[Link]:
    """Link same-named pseudonym columns, which Gold may join on, unless their rules clash."""
    namesakes = defaultdict(list)
    for spot, kind in personal.items():
        if kind == "pseudonym":
            namesakes[spot.column].append(spot)
    links = []
    for name, spots in namesakes.items():
        columns = [entities[spot.entity].columns[name] for spot in spots]
        rules = {(column.pattern, column.min, column.max) for column in columns} - {(None,) * 3}
        links += [Link(tuple(spots))] if len(rules) < 2 else [Link((spot,)) for spot in spots]
    return links


def _require_classified(entities: Mapping[str, Entity], catalog: Catalog) -> None:
    lines = []
    for name, entity in entities.items():
        entries = catalog.entities.get(name, TableEntry()).columns
        classified = {column for column, entry in entries.items() if entry.personal}
        if unsaid := [column for column in entity.read_columns if column not in classified]:
            lines.append(f"  {name}: {', '.join(unsaid)}")
    if lines:
        raise UsageError(
            "\n".join(["catalog/ does not say whether these columns are personal:", *lines])
            + "\nGive each `personal`: none, pseudonym, direct or sensitive, as in "
            "`entities: {customer: {columns: {email: {personal: direct}}}}`."
        )
