"""What an export and an import both need: the open breaks, and the history of every item."""

import secrets
from collections.abc import Mapping, Sequence
from functools import cached_property

from lakeweir.core.ports import Store
from lakeweir.core.records import Record, create_record, digest, read_record
from lakeweir.outputs.workbook.columns import ACTIONS
from lakeweir.outputs.workbook.row_id import RowId, figures_digest, text_digest
from lakeweir.project.rules.business import BusinessCheck
from lakeweir.reconcile.matching import Break, BreakDecision, BreakNotes, Item, ItemNames

_SALT = "state/workbook.json"


class Salt(Record):
    """A secret in the `row_id` of a masked item, so that its key cannot be found by guessing."""

    secret: str


class Desk:
    def __init__(
        self, breaks: Sequence[Break], lake: Store, checks: Mapping[str, BusinessCheck]
    ) -> None:
        self.lake, self.checks, self.names = lake, checks, ItemNames(checks)
        self.breaks = {self.names.of(each): each for each in breaks}
        self.notes = self.names.notes(BreakNotes.read_all(lake))
        records = BreakDecision.read_all(lake)
        self.undone = {id_ for each in records for id_ in each.withdraws}
        self.decisions: dict[Item, list[BreakDecision]] = {}
        """Every match and write-off that has named an item, undone or not, the oldest first."""
        for each in (each for each in records if each.action in ACTIONS):
            for item in self.items_of(each):
                self.decisions.setdefault(item, []).append(each)

    def items_of(self, decision: BreakDecision) -> set[Item]:
        currency = decision.write_off.currency if decision.write_off else decision.currency
        check, party = decision.check, decision.counterparty
        return {self.names.item(check, key, party, currency) for key in decision.keys}

    def row_id(self, each: Break, *, is_masked: bool) -> RowId:
        item = self.names.of(each)
        return RowId(
            item=_id_of(item, self._secret if is_masked else ""),
            figures=figures_digest(each),
            decisions=len(self.decisions.get(item, ())),
            notes=len(self.notes.get(item, ())),
            note=text_digest(each.user_note),
            assignee=text_digest(each.assignee),
        )

    def item(self, row_id: RowId) -> Item | None:
        """Return the item that a row is, if that is open or has a history."""
        return self._by_id.get(row_id.item)

    @cached_property
    def _by_id(self) -> dict[str, Item]:
        salt = read_record(self.lake, _SALT, Salt)
        items = {*self.breaks, *self.decisions, *self.notes}
        used = ("", salt.secret) if salt else ("",)
        return {_id_of(item, secret): item for secret in used for item in items}

    @cached_property
    def _secret(self) -> str:
        while not (salt := read_record(self.lake, _SALT, Salt)):
            create_record(self.lake, _SALT, Salt(secret=secrets.token_hex(16)))
        return salt.secret


def _id_of(item: Item, secret: str) -> str:
    return f"w{digest(secret, *item)}"
