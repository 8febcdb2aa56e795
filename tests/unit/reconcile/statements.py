"""Made-up bank statements as Silver would hold them, for `balance` to check on either engine."""

import random
from datetime import date
from decimal import Decimal
from itertools import accumulate, groupby

import pyarrow as pa

from lakeweir.project.rules.entities import Entity
from lakeweir.reconcile.layers.balance import Statement
from lakeweir.reconcile.queries import Queries

TEXT, DAY, MONEY = pa.string(), pa.date32(), pa.decimal128(18, 2)
SCHEMA = pa.schema(
    {"ccy": TEXT, "account": TEXT, "valued": DAY, "booked": DAY, "amount": MONEY, "balance": MONEY}
    | {"_delivery": TEXT, "_source_file": TEXT, "_source_row": pa.int64(), "_disposition": TEXT}
)

# A line is `day amount balance`, then perhaps what became of it; `3/1` is a value date and a day
# of booking. Files and accounts are parted by `|` and `&`. Each case has a result of its own,
# since its name stands in the column of currencies.
# name: (the lines, the amount of each gap)
CASES = {
    "oldest first": ("1 5 105, 1 -2 103, 2 7 110", []),
    "newest first": ("2 7 110, 1 -2 103, 1 5 105", []),
    "days falling and lines rising": ("2 7 110, 2 1 111, 1 5 105, 1 -2 103", []),
    "a day in two files": ("2 1 111, 3 1 112 | 1 5 105, 2 5 110", []),
    "value dates out of order": ("3/1 5 105, 1/2 1 106, 2/3 1 107", []),
    "a day that nets nothing": ("1 5 105, 2 1 106, 2 -1 105, 3 2 107", []),
    "one line": ("1 5 105", []),
    "two accounts": ("1 5 105, 2 1 106 & 1 5 5, 2 1 6", []),
    "swept to zero daily": ("1 5 5, 1 -5 0, 2 -7 0, 2 7 7, 3 1 1", []),
    "a balance brought forward": ("1 - 100, 1 5 105, 2 - 105", []),
    "one balance a day": ("1 5 -, 1 1 106, 2 2 111, 2 3 -", []),
    "a pending line": ("1 5 105, 2 9 -", []),
    "an excluded line twice": ("1 5 105, 1 1 106 excluded | 1 1 106 excluded, 2 1 107", []),
    "a line between days": ("1 5 105, 3 1 113", [7]),
    "a line of the first day": ("1 5 105, 1 1 106, 1 1 114, 2 1 115", [7]),
    "the same newest first": ("2 1 115, 1 1 114, 1 1 106, 1 5 105", [7]),
    "a line of the only day": ("1 2 116, 1 1 114, 1 1 106, 1 5 105", [7]),
    "a file": ("1 5 105, 2 1 106 | 8 1 57, 9 1 58", [-50]),
    "a line twice": ("1 5 105, 2 1 106 | 2 1 106, 3 1 107", [-1]),
    "two that cancel": ("1 5 105, 3 1 113, 5 1 107", [7, -7]),
    "a line of a swept account": ("1 5 5, 1 -5 0, 2 -7 0", [7]),
    "before a closing balance": ("1 5 105, 9 - 112", [7]),
    "after an opening balance": ("1 - 100, 3 1 108", [7]),
    "between days that net nothing": ("1 5 105, 1 -5 100, 3 1 108, 3 -1 107", [7]),
    "in one of two accounts": ("1 5 105, 3 1 113 & 1 7 112", [7]),
    "a retired line": ("1 5 105, 2 7 112 retired, 3 1 113", [7]),
    "the wrong sign": ("1 5 95, 2 7 88", [-14]),
}
QUARANTINED = "1 5 105, 2 7 112 quarantined | 2 7 112 quarantined, 3 1 113 quarantined, 3 1 113"


def written(name, text):
    for account, files in enumerate(text.split("&")):
        for file, lines in enumerate(files.split("|")):
            for row, line in enumerate(lines.split(","), start=2):
                day, *figures, fate = [*line.split(), "current"][:4]
                amount, balance = (None if each == "-" else Decimal(each) for each in figures)
                days = (date(2026, 6, int(day.split("/")[at])) for at in (0, -1))
                yield name.upper(), str(account), *days, amount, balance, "d", f"{file}", row, fate


def by_chance(seed):
    """A long statement in several files of either order, less one line. Balances recur often."""
    chance = random.Random(seed)
    amounts = chance.choices([-2, -1, 1, 2], k=30)
    days = sorted(chance.choices(range(2, 9), k=28))
    lines = list(zip([1, *days, 9], amounts, accumulate(amounts), strict=True))
    lost = [lines.pop(chance.randrange(1, 29))[1]] if seed % 2 else []
    cuts = sorted(chance.choices(range(3), k=len(lines)))
    files = (
        [line for _, line in part][:: chance.choice([1, -1])]
        for _, part in groupby(zip(cuts, lines, strict=True), lambda pair: pair[0])
    )
    return "|".join(",".join(" ".join(map(str, line)) for line in file) for file in files), lost


RANDOM = {f"seed {seed}": by_chance(seed) for seed in range(60)}
MANY = ",".join(f"1 1 {2 * n}" for n in range(151))


def checked(warehouse):
    """Each case's result, by name."""
    texts = {name: text for name, (text, _) in (CASES | RANDOM).items()}
    texts |= {"quarantined": QUARANTINED, "many": MANY}
    rows = [
        dict(zip(SCHEMA.names, r, strict=True)) for each in texts.items() for r in written(*each)
    ]
    warehouse.create_schemas(["silver", "set_aside"])
    for schema, is_current in (("silver", True), ("set_aside", False)):
        held = [row for row in rows if (row["_disposition"] == "current") == is_current]
        warehouse.replace_table(f"{schema}.line", pa.Table.from_pylist(held, SCHEMA))
    entity = Entity.model_validate(
        {
            "where": "amount <> 0",
            "currency": {"column": "ccy"},
            "balance": {"column": "balance", "amount": "amount", "per": "account"},
            "columns": dict.fromkeys(["ccy", "account"], "text")
            | dict.fromkeys(["valued", "booked"], "date")
            | dict.fromkeys(["amount", "balance"], "money"),
        }
    )
    results = Statement("line", entity, entity.balance, Queries(warehouse)).check(is_built=True)
    return {result.currency.lower(): result for result in results}
