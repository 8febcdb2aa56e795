"""Choosing a mask for each column that needs one, or listing why the rules allow none."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from lakeweir.core.errors import UsageError
from lakeweir.outputs.sample.links import Spot, TracedCheck, Use, links, uses
from lakeweir.outputs.sample.masks import Dropped, Embedding, Fixed, Hashed, Mask, MaskKey, Shape
from lakeweir.outputs.sample.spread import Spread, spreads
from lakeweir.project.catalog import Catalog
from lakeweir.project.rules.entities import Column, Entity
from lakeweir.project.rules.expressions import inputs

_FIXED = {"boolean": "false", "date": "2000-01-01", "timestamp": "2000-01-01 12:00", "decimal": "0"}


@dataclass(frozen=True)
class Masked:
    spot: Spot
    origin: Spot
    mask: Mask


def plan_masks(
    entities: Mapping[str, Entity], catalog: Catalog, checks: Sequence[TracedCheck], key: MaskKey
) -> list[Masked]:
    found = spreads(entities, catalog, list(links(entities, checks)))
    planner = _Planner(entities, found, list(uses(entities, checks)), key)
    if faults := dict.fromkeys(planner.faults()):
        raise UsageError(
            "\n".join(["These columns cannot be masked:", *(f"  {fault}" for fault in faults)])
            + "\nChange the rule, or say in catalog/ that the column is not personal."
        )
    masked = (
        Masked(spot, spot if spot.column in catalog.personal_columns(spot.entity) else origin, mask)
        for spot, origin, mask in planner.masks()
    )
    return sorted(masked, key=lambda each: str(each.spot))


@dataclass(frozen=True)
class _Planner:
    entities: Mapping[str, Entity]
    spreads: Sequence[Spread]
    uses: Sequence[Use]
    key: MaskKey

    def masks(self) -> Iterator[tuple[Spot, Spot, Mask]]:
        for spread in self.spreads:
            mask = self._mask(spread)
            for spot in spread.spots:
                if not (spot.extract or self._rules(spot).compute):
                    yield spot, spread.origin, mask

    def faults(self) -> Iterator[str]:
        for spread in self.spreads:
            for spot in spread.spots:
                why = "" if spot.whole == spread.origin else f", masked for {spread.origin},"
                yield from (f"{spot.whole}{why} {fault}" for fault in self._faults(spot, spread))
        yield from self._faults_of_computed()

    def _faults(self, spot: Spot, spread: Spread) -> Iterator[str]:
        rules = self._rules(spot)
        for use in self.uses:
            if use.spot == spot and use.sees_value:
                yield f"is read by {use.by}, which a masked value would not satisfy"
        for side in filter(None, (link.lost_side for link in spread.links)):
            yield f"is compared with {side}, which needs an `upstream` whose `key` names the column"
        if spread.links and (obstacle := _against_a_hash(rules)):
            yield f"joins rows or tells them apart, and cannot be hashed: it {obstacle}"
        elif not self._may_be_empty(spot) and (rules.type == "money" or rules.join or rules.epoch):
            yield f"may not be empty, and cannot be made up: it {_against_a_hash(rules)}"
        if spot.extract and self._references_in(spread):
            yield "holds a reference in which another check looks for a reference"

    def _faults_of_computed(self) -> Iterator[str]:
        """Yield a fault for each computed column that the rules rely on, if an input is masked."""
        for name, entity in self.entities.items():
            for column, rules in entity.columns.items():
                read = inputs(entity, rules.compute) if rules.compute else ()
                masked = [each for each in read if Spot(name, each) in self._spread_of]
                if masked and self._is_relied_on(Spot(name, column)):
                    yield f"{name}.{masked[0]} is read by {column}, on whose value the rules rely"

    def _is_relied_on(self, spot: Spot) -> bool:
        entity, rules = self.entities[spot.entity], self._rules(spot)
        is_limited = rules.allowed or rules.pattern or rules.min or rules.max
        is_reference = any(spot.column in parent.columns for parent in entity.parents)
        return bool(
            is_limited or is_reference or rules.type == "money" or not self._may_be_empty(spot)
        )

    def _mask(self, spread: Spread) -> Mask:
        spot = spread.spots[0]
        rules = self._rules(spot)
        is_hashable = not _against_a_hash(rules)
        if spread.links or (is_hashable and spread.personal != "sensitive"):
            return self._hashes[spread]
        if self._may_be_empty(spot):
            return Dropped()
        if is_hashable:
            return Fixed(self._hashes[spread](""))
        text = next(iter(rules.allowed), rules.min or rules.max or _FIXED.get(rules.type, ""))
        mark = self.entities[spot.entity].file.decimal_mark
        return Fixed(text.replace(".", mark) if rules.type == "decimal" else text)

    @cached_property
    def _hashes(self) -> dict[Spread, Hashed]:
        hashes = {
            spread: Hashed(str(spread.spots[0]), self.key, self._shape(spread), bool(spread.links))
            for spread in self.spreads
        }
        for spread, hashed in hashes.items():
            for spot in self._references_in(spread):
                hashed.references.append((self._embedding(spot), hashes[self._spread_of[spot]]))
        return hashes

    def _shape(self, spread: Spread) -> Shape:
        return Shape(
            tuple(self._rules(spot) for spot in spread.spots if not spot.extract),
            tuple(self._embedding(spot) for spot in spread.spots if spot.extract),
        )

    def _embedding(self, spot: Spot) -> Embedding:
        return Embedding(str(spot.extract), self._shape(self._spread_of[spot.whole]))

    def _references_in(self, spread: Spread) -> list[Spot]:
        return [spot for spot in self._spread_of if spot.extract and spot.whole in spread.spots]

    @cached_property
    def _spread_of(self) -> dict[Spot, Spread]:
        return {spot: spread for spread in self.spreads for spot in spread.spots}

    def _may_be_empty(self, spot: Spot) -> bool:
        is_required = self.entities[spot.entity].is_required(spot.column)
        return not is_required and all(use.spot != spot for use in self.uses)

    def _rules(self, spot: Spot) -> Column:
        return self.entities[spot.entity].columns[spot.column]


def _against_a_hash(rules: Column) -> str | None:
    options = {"allowed": rules.allowed, "compute": rules.compute, "join": rules.join}
    if rules.type not in ("text", "integer"):
        return f"is of type {rules.type}"
    return next((f"has `{option}`" for option, is_set in options.items() if is_set), None)
