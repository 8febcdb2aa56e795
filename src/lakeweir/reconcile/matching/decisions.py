"""The stored decisions about breaks: matches, write-offs, approvals and withdrawals."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from lakeweir.core.decisions import Decision
from lakeweir.core.records import Exact, Value, digest

if TYPE_CHECKING:
    from lakeweir.project.rules.business import BusinessCheck

KEYLESS = re.compile("(our|their) line without a key: ")
"""Matches the start of the name of a line without a key."""
_SETTLING = ("match", "accept")


class WriteOff(Value):
    """An accepted difference. If the difference changes, the break is open again."""

    currency: str | None
    amount: Exact
    has_empty_amount: bool = False


def _id_of(fields: Mapping[str, Any]) -> str:
    """Derive a decision's id from the fields that every format version has, so it is stable."""
    write_off = fields.get("write_off")
    named = (fields.get(name) for name in ("check", "keys", "counterparty", "decided_at"))
    about = (*fields.get("withdraws", ()), *fields.get("approves", ()))
    return digest(*named, write_off and write_off.currency, *about)


class BreakDecision(Decision):
    folder = "break-decisions"

    action: Literal["match", "accept", "withdraw", "approve"]
    check: str
    keys: tuple[str, ...]
    counterparty: str | None = None
    """The items' counterparty, or "" if they have none. Only a withdrawal leaves it None."""
    write_off: WriteOff | None = None
    currency: str | None = None
    amounts: tuple[Exact, ...] = ()
    """For a match, each key's difference at the time, in `currency`."""
    rest: tuple[Exact, ...] = ()
    """What a match leaves on each key. Without it, the items become one, under the first key."""
    places: dict[str, str] = Field(default_factory=dict)
    """For each line without a key, its file and row at the time."""
    withdraws: tuple[str, ...] = ()
    """For a withdrawal, the ids of the decisions that it takes back."""
    needs_approval: bool = False
    """True if the rules asked for a second person then. A later edit of them changes nothing."""
    approves: tuple[str, ...] = ()
    id: str = Field(default_factory=_id_of)
    """The decision's id, which stays the same when the check or an item is renamed."""

    @property
    def items(self) -> list[tuple[str, Decimal | None]]:
        """Each key, with the difference that was decided on."""
        amounts = (self.write_off.amount,) if self.write_off else self.amounts
        return list(zip_longest(self.keys, amounts))

    @property
    def moves(self) -> list[tuple[str, Decimal]]:
        """Each key, with the amount by which a match that allocates changes its difference."""
        if not len(self.keys) == len(self.amounts) == len(self.rest):
            return []
        return [(k, r - a) for k, a, r in zip(self.keys, self.amounts, self.rest, strict=True)]

    @property
    def effect(self) -> tuple[object, ...]:
        """What it decides, regardless of who decided and when."""
        amounts = self.write_off, frozenset(self.moves)
        return self.action, self.check, frozenset(self.keys), self.counterparty, *amounts

    @property
    def subject(self) -> str:
        write_off = self.write_off
        money = f", {write_off.amount:+,f} {write_off.currency or ''}".rstrip() if write_off else ""
        return f"{self.check}: {' + '.join(self.keys)}{money}"

    @property
    def details(self) -> list[tuple[str, str]]:
        currency = (self.write_off.currency if self.write_off else self.currency) or ""
        found = [("counterparty", self.counterparty)] if self.counterparty else []
        for (key, amount), rest in zip_longest(self.items, self.rest):
            parts = [f"{amount:+,f} {currency}".rstrip()] if amount is not None else []
            parts += [f"leaves {rest:+,f}"] if rest else []
            parts += [self.places[key]] if key in self.places else []
            found += [(key, ", ".join(parts))] if parts else []
        return found

    def repeats(self, other: "BreakDecision") -> bool:
        """Tell whether both are the same match or the same write-off, decided twice."""
        return self.action in _SETTLING and self.effect == other.effect

    def place_of(self, key: str) -> str:
        """Return a keyless line's file and row. Format version 1 kept that in the key itself."""
        return self.places.get(key) or KEYLESS.sub("", key, count=1)

    def party_in(self, check: "BusinessCheck") -> str | None:
        """Return its counterparty, or None if the check does not compare counterparties."""
        return check.party(self.counterparty)

    def covers(self, counterparty: str | None, check: "BusinessCheck") -> bool:
        return self.party_in(check) in (None, counterparty or "")


class Applied(Value):
    """A decision as a run applied it, with the names that its check and items had then."""

    decision: BreakDecision
    applies: bool | None = None
    """Whether the decision still applies to its items, or None if no run could tell."""


def in_force(records: Sequence[BreakDecision]) -> list[BreakDecision]:
    """Return the matches and write-offs that are not withdrawn, and wait for no approval."""
    kept = _not_withdrawn(records)
    approved = {id_ for each in kept for id_ in each.approves}
    settling = (each for each in kept if each.action in _SETTLING)
    return [each for each in settling if not each.needs_approval or each.id in approved]


def unapproved(records: Sequence[BreakDecision]) -> list[BreakDecision]:
    """Return the matches and write-offs that count only once a second person approves them."""
    counting = {each.id for each in in_force(records)}
    return [
        each for each in _not_withdrawn(records) if each.needs_approval and each.id not in counting
    ]


def waiting(records: Sequence[BreakDecision]) -> list[BreakDecision]:
    """Return the unapproved decisions, except those that only repeat one in force."""
    effects = {each.effect for each in in_force(records)}
    return [each for each in unapproved(records) if each.effect not in effects]


def _not_withdrawn(records: Sequence[BreakDecision]) -> list[BreakDecision]:
    withdrawn = {id_ for record in records for id_ in record.withdraws}
    return [each for each in records if each.id not in withdrawn]


def under_current_checks(
    decisions: Iterable[BreakDecision], checks: Mapping[str, "BusinessCheck"]
) -> list[BreakDecision]:
    names = {former: name for name, check in checks.items() for former in check.renamed_from}
    return [each.changed(check=names.get(each.check, each.check)) for each in decisions]


def counted_once(decisions: Iterable[BreakDecision]) -> list[BreakDecision]:
    """Drop each decision that repeats the effect of an earlier one."""
    first: dict[tuple[object, ...], BreakDecision] = {}
    for decision in decisions:
        first.setdefault(decision.effect, decision)
    return list(first.values())


@dataclass(frozen=True)
class Renamed:
    counterparty: str | None
    key: str
    goes_by: str


def matched_keys(decisions: Sequence[BreakDecision], check: "BusinessCheck") -> list[Renamed]:
    """Return the key that each matched item now goes by, separately for each counterparty."""
    parties: dict[str | None, list[tuple[str, ...]]] = {}
    for decision in (each for each in decisions if each.action == "match"):
        groups = parties.setdefault(decision.party_in(check), [])
        groups += [(key,) for key in decision.keys] if decision.rest else [decision.keys]
    return [
        Renamed(party, key, goes_by)
        for party, matches in parties.items()
        for key, goes_by in _goes_by(matches).items()
    ]


def _goes_by(matches: Sequence[Sequence[str]]) -> dict[str, str]:
    """Map each matched key to the first key of its group, joining matches that share a key."""
    goes_by: dict[str, str] = {}
    members: dict[str, list[str]] = {}
    for keys in matches:
        first, *others = dict.fromkeys(goes_by.get(key, key) for key in keys)
        joining = [key for group in others for key in members.pop(group, [group])]
        members.setdefault(first, [first]).extend(joining)
        goes_by |= dict.fromkeys((first, *joining), first)
    return goes_by
