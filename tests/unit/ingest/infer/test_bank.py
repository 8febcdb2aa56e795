"""A bank's own format needs no question."""

from pathlib import Path

import pytest

FILES = Path(__file__).parents[4] / "examples/recipes/files"


@pytest.mark.parametrize("name", ["statement-1-june.sta", "statement-2-june.xml"])
def test_a_statement_with_balances_chains(rules, name):
    proposed = rules((FILES / name).read_bytes(), "export.txt")
    assert (proposed["files_overlap"], proposed["balance"]["per"]) == (True, "account")
    assert proposed["columns"]["balance"] == {"type": "money", "required": True}


def test_only_distinct_references_settle_whether_downloads_overlap(rules):
    download = (FILES / "card-june.ofx").read_text()
    proposed = rules(download, "a.ofx")
    assert (proposed["files_overlap"], "balance" in proposed) == (True, False)
    assert "files_overlap" not in rules(download.replace("C0611A", "C0604A"), "a.ofx")


def test_a_statement_without_entries_is_enough_for_rules(rules):
    still = ":20:1\n:25:123\n:28C:1\n:60F:C260601KWD1,000\n:62F:C260601KWD1,000\n"
    assert rules(still, "a.sta")["columns"]["amount"] == {"type": "money", "required": True}


@pytest.mark.parametrize(("amount", "scale"), [("-115.8331", 4), ("-19.0000", None)])
def test_the_amount_has_room_for_the_decimals_of_the_sample(rules, amount, scale):
    download = (FILES / "card-june.ofx").read_text().replace("-19.00", amount)
    assert rules(download, "a.ofx")["columns"]["amount"].get("scale") == scale
