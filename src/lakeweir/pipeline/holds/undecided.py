"""While the rules leave `files_overlap` open, no line may count that another file has too."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from decimal import Decimal

from lakeweir.core.ports import Row
from lakeweir.core.records import digest
from lakeweir.ingest.ledger.hold import Amount, Stake
from lakeweir.pipeline.holds.pairs import sharing_days
from lakeweir.pipeline.holds.typed import Answers, Overlap, Place, TypedRows
from lakeweir.project.rules.entities import Entity


def overlaps(new: set[str], rows: TypedRows, places: Mapping[str, Place]) -> list[Overlap]:
    """Those that were known, and those of the new files. Pairs of files would be too many."""
    summaries = rows.measured.summaries
    near = sharing_days({content: summaries[content].span for content in places}, new)
    found: dict[object, Overlap] = defaultdict(dict)
    for row in rows.query("overlaps", {c: places[c] for c in sorted(near)}) if near else ():
        found[row["file_set"]][row["content"]] = row["first_row"]
    added = [each for each in found.values() if not new.isdisjoint(each)]
    known = (each for each in rows.measured.overlaps if len(each.keys() & places.keys()) > 1)
    return [old for old in known if not any(old.keys() <= each.keys() for each in added)] + added


def both_answers(entity: Entity, rows: TypedRows, places: Mapping[str, Place]) -> str:
    """The remedy, with what Silver would hold under each rule."""
    answers, files = rows.measured.answers, digest(sorted(places))
    if answers is None or answers.files != files:
        groups = rows.query("answers", places, currencies=entity.currency_columns)
        once = _added_up(entity, [group for group in groups if not group["_is_copy"]])
        answers = Answers(files=files, once=once, every=_added_up(entity, groups))
        rows.remember(answers=answers)
    return (
        "Say in the rules whether files overlap. If a line that two files have is one event, as "
        f"in two downloads of a statement, set `files_overlap: true`, which gives {answers.once}. "
        "If it is two, as in two months of a payroll, set `files_overlap: false`, which gives "
        f"{answers.every}; a file that mostly repeats another then needs a release too."
    )


def _added_up(entity: Entity, groups: Collection[Row]) -> Stake:
    sums: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    for column in entity.amount_columns:
        if currency := entity.currency_of(column):
            for group in groups:
                code = group[currency.column] if currency.column else currency.code
                sums[column, code or ""] += group[column] or 0
    # What is computed comes first: it is the signed amount, where there are several.
    order = sorted(sums, key=lambda each: (each[0] in entity.read_columns, each))
    amounts = (Amount(column=c, currency=code, sum=sums[c, code]) for c, code in order)
    return Stake(rows=sum(group["_records"] for group in groups), amounts=tuple(amounts))
