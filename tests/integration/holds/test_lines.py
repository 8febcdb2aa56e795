"""Files of lines that repeat or contradict each other. Each story has a year to itself."""

import pytest

from tests.lakehouse import Lakehouse

RULES = """
source: bank
entities:
  apart:
    kind: lines
    files_overlap: false
    currency: {code: EUR}
    columns: {day: date, text: text, amount: money, account: text}
  overlapping:
    kind: lines
    files_overlap: true
    where: coalesce(account, '') <> 'pending'
    currency: {code: EUR}
    columns: {day: date, text: text, amount: money, account: text}
"""
# Each file is "day text amount [account]; ...". Then the causes, and the sum that stands.
APART = {
    "the same file twice": (["1 a 1; 2 b 2"] * 2, {}, 3),
    "the same rows in another order": (["1 a 1; 2 b 2", "2 b 2; 1 a 1"], "either", 3),
    "a longer export": (["1 a 1; 2 b 2", "1 a 1; 2 b 2; 3 c 4"], {0}, 7),
    "a month over its weeks": (
        ["1 a 1; 2 b 2", "8 c 4; 9 d 8", "1 a 1; 2 b 2; 8 c 4; 9 d 8"],
        {0, 1},
        15,
    ),
    "exports that overlap": (["1 a 1; 2 b 2; 3 c 4", "2 b 2; 3 c 4; 4 d 8"], {1}, 7),
    "a day again with one more row": (["1 a 1; 1 b 2", "1 a 1; 1 b 2; 1 c 4"], {0}, 7),
    "one row again": (["2 a 1; 2 b 2", "2 b 2"], {1}, 3),
    "one line in two files": (["1 a 1"] * 2, "either", 1),
    "the same lines in other words": (["1 a 1; 2 b 2; 3 c 4", "1 A 1; 2 B 2; 3 C 4"], "either", 7),
    "two tills that each sell a coffee": (["1 coffee 2; 1 cake 4", "1 coffee 2; 1 tea 1"], {}, 9),
    "two tills with three products": (
        ["1 a 1; 1 a 1; 1 b 2", "1 a 1; 1 a 1; 1 a 1; 1 b 2; 1 b 2; 1 c 4"],
        {},
        15,
    ),
    "the same rent each week": (["1 rent 9; 2 gas 1", "8 rent 9; 9 gas 1"], {}, 20),
    "two accounts with the same fees": (["1 fee 1 x; 2 fee 2 x", "1 fee 1 y; 2 fee 2 y"], {}, 6),
}
OVERLAPPING = {
    "statements that agree": (["1 a 1; 5 b 2; 6 c 4", "5 b 2; 6 c 4; 9 d 8"], {}, 15),
    "a cut in the middle of a day": (["1 a 1; 5 b 2; 5 c 4", "5 c 4; 5 d 8; 9 e 16"], {}, 31),
    "a payee on both sides of the cut": (["1 a 1; 5 b 2; 5 c 4", "5 c 4; 5 b 8; 9 e 16"], {}, 31),
    "a line that was booked late": (
        ["1 a 1; 4 b 2; 6 c 4", "4 b 2; 5 late 8; 6 c 4; 9 d 16"],
        {},
        31,
    ),
    "two accounts": (["1 a 1 x; 5 fee 2 x; 9 b 4 x", "2 c 8 y; 5 fee 2 y; 8 d 16 y"], {}, 33),
    "two accounts with the same fees too": (["1 a 1 x; 2 b 2 x", "1 a 1 y; 2 b 2 y"], {}, 6),
    "two accounts that say not which": (["1 a 1; 5 b 2; 9 c 4", "2 d 8; 6 e 16; 8 f 32"], {}, 63),
    "two regions with one price": (["1 a 9; 1 b 9", "1 c 9; 1 d 9"], {}, 36),
    "both accounts and then one": (
        ["1 a 1 x; 2 b 2 y; 3 c 4 x", "1 a 1 x; 3 c 4 x; 4 d 8 x"],
        {},
        15,
    ),
    "a pending line that is left out": (["1 a 1; 5 hold 9 pending", "1 a 1; 6 paid 9"], {}, 10),
    "a reworded line": (["1 a 1; 5 card 2", "5 shop 2; 9 b 4"], {1}, 3),
    "every line reworded": (["1 a 1; 2 b 2", "1 A 1; 2 B 2; 3 C 4"], {0}, 7),
    "a redated line": (["1 a 1; 4 b 2; 5 c 4", "4 b 2; 6 c 4; 9 d 8"], {1}, 7),
    "a line redated from the first day": (["1 a 1; 4 b 2; 4 c 4", "4 b 2; 6 c 4"], {1}, 7),
    "the same newest first": (["4 c 4; 4 b 2; 1 a 1", "6 c 4; 4 b 2"], {1}, 7),
    "all a day later": (
        ["1 a 1; 2 b 2; 3 c 4; 4 d 8", "2 a 1; 3 b 2; 4 c 4; 5 d 8"],
        {1},
        15,
    ),
    "standing orders": (["1 a 1; 2 b 2; 3 c 4; 5 d 8", "5 d 8; 6 a 1; 7 b 2; 8 c 4"], {}, 22),
    "a tip added later": (["1 a 1; 5 meal 20", "5 meal 22; 9 b 4"], {1}, 21),
    "a line that is gone": (["1 a 1; 4 b 2; 5 c 4; 6 d 8", "4 b 2; 6 d 8; 9 e 16"], {1}, 15),
    "the statement's number on each line": (
        ["1 a 1 s; 3 z 9 s; 4 b 2 s; 5 c 4 s", "3 z 9 t; 4 b 2 t; 5 c 4 t; 9 d 8 t"],
        {1},
        16,
    ),
}
STORIES = [
    (entity, year, *story)
    for entity, stories in (("apart", APART), ("overlapping", OVERLAPPING))
    for year, story in enumerate(stories.values(), start=2001)
]


def as_csv(year, lines):
    cells = ([*line.split(), ""][:4] for line in lines.split(";"))
    return "day,text,amount,account\n" + "".join(
        f"{year}-03-0{day},{text},{amount}.00,{account}\n" for day, text, amount, account in cells
    )


def send(lakehouse, wanted):
    for entity, year, files, *_ in STORIES:
        for at, lines in enumerate(files):
            if wanted(at):
                lakehouse.drop(entity, f"{year}-{at}", as_csv(year, lines))


@pytest.fixture(scope="module")
def in_order(tmp_path_factory):
    lakehouse = Lakehouse(tmp_path_factory.mktemp("in order"), RULES)
    send(lakehouse, lambda at: True)
    return lakehouse, lakehouse.run(status=1)


@pytest.fixture(scope="module")
def backwards(tmp_path_factory):
    lakehouse = Lakehouse(tmp_path_factory.mktemp("backwards"), RULES)
    send(lakehouse, lambda at: at > 0)
    lakehouse.run(status=1)
    send(lakehouse, lambda at: at == 0)
    return lakehouse, lakehouse.run(status=1)


@pytest.mark.parametrize("order", ["in_order", "backwards"])
@pytest.mark.parametrize(
    ("entity", "year", "files", "held", "total"), STORIES, ids=[*APART, *OVERLAPPING]
)
def test_a_line_counts_once_or_its_delivery_is_held(
    request, order, entity, year, files, held, total
):
    lakehouse, said = request.getfixturevalue(order)
    cause = "REPEATED_ROWS" if entity == "apart" else "OVERLAP_MISMATCH"
    found = {
        int(each["delivery"][5:]): (each["status"], each["cause"])
        for each in said["open_deliveries"]
        if each["entity"] == entity and each["delivery"].startswith(str(year))
    }
    if held == "either":
        assert list(found.values()) == [("held", cause)]
    else:
        assert found == dict.fromkeys(held, ("held", cause))
    assert (
        lakehouse.value(f"select sum(amount) from silver.{entity} where year(day) = {year}")
        == total
    )


def test_the_ladder_accounts_for_held_rows_and_finds_no_other_fault(in_order):
    _, said = in_order
    assert {problem["kind"] for problem in said["problems"]} == {"delivery"}
    (rows,) = (c for c in said["checks"] if c["check_name"] == "apart.rows" and c["terms"])
    assert (rows["status"], rows["terms"]["held"], rows["terms"]["duplicate"]) == (
        "PASS",
        "18",
        "2",
    )


def test_a_hold_gives_its_evidence_its_stake_and_the_ways_out(in_order):
    _, said = in_order
    (problem,) = (each for each in said["problems"] if each["subject"] == "apart 2005-1 is held")
    assert problem["detail"] == (
        "2 of the 3 rows of 2005-1.csv, such as row 2, are also in 2005-0.csv of the delivery "
        "2005-0. If files share lines that must count once, set `files_overlap: true`. "
        "At stake: 3 rows, with 14.00 EUR of amount."
    )
    assert "`weir delivery release apart 2005-1 --reason TEXT`" in problem["next_step"]


def test_decisions_settle_holds_and_survive_a_rebuild(backwards, tmp_path):
    lakehouse = backwards[0].copy_to(tmp_path / "copy")
    for action, delivery in [
        ("release", "2001-0"),  # A copy that is a true repeat.
        ("release", "2004-2"),  # The other party of two holds.
        ("release", "2005-1"),
        ("release", "2005-1"),
        ("retire", "2003-1"),  # What it was held against.
    ]:
        said = lakehouse.weir("delivery", action, "apart", delivery, "--reason", "checked")
        assert said.status == 0, said.err
    refused = lakehouse.weir("delivery", "release", "apart", "2010-0", "--reason", "why")
    assert (refused.status, "nothing holds it" in refused.err) == (2, True)
    sums = "select year(day), sum(amount) from silver.apart where year(day) < 2006 group by 1"

    lakehouse.run(status=1)
    assert dict(lakehouse.rows(sums)) == {2001: 6, 2002: 3, 2003: 3, 2004: 30, 2005: 21}
    assert lakehouse.value("select count(*) from ops.decisions where action = 'release'") == 4
    before = lakehouse.contents("silver")
    lakehouse.run("--full-refresh", status=1)
    assert lakehouse.contents("silver") == before


def test_what_an_earlier_release_accepted_still_counts_and_is_a_problem(in_order, tmp_path):
    lakehouse = in_order[0].copy_to(tmp_path / "stored")
    lakehouse.as_before_the_chain()
    for record in lakehouse.root.glob(".weir/lake/ledger/apart/200[15]-*.json"):
        record.write_text(record.read_text().replace('"format_version": 2', '"format_version": 1'))
    lakehouse.drop("apart", "2005-new", as_csv(2005, "1 a 1; 2 b 2; 3 c 4; 4 d 8; 5 e 16"))
    found = {
        each["delivery"]: each["status"]
        for each in lakehouse.run(status=1)["open_deliveries"]
        if each["entity"] == "apart" and each["delivery"][:4] in ("2001", "2005")
    }
    assert found == {"2001-1": "accepted", "2005-1": "accepted", "2005-new": "held"}
    sums = "select sum(amount) from silver.apart where year(day) = {}"
    assert [lakehouse.value(sums.format(year)) for year in (2001, 2005)] == [6, 21]
