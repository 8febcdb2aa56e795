"""A card number is in no record or message, and only the rules let it into the lake."""

import pytest

from tests.unit.ingest.dock import Dock
from tests.unit.ingest.holds.test_cards import VISA, grouped

FILE = f"id,amount,Agent notes\na,10.00,paid by {grouped(VISA)}\nb,2.00,\n"
ALLOWED = "file: {}\n    allow_card_numbers: Agent notes"


@pytest.fixture
def shop(tmp_path):
    return Dock(tmp_path / "project")


def deliver(shop, content):
    file = shop.root.parent / "june.csv"
    file.write_text(content)
    assert shop.weir("deliver", "payment", file, "--id", "june").status == 0


def quotes_it(text):
    return VISA[:12] in "".join(filter(str.isalnum, text))


def files_with_it(shop):
    files = (file for file in shop.root.rglob("*") if file.is_file())
    found = (file for file in files if quotes_it(file.read_text("latin-1")))
    return {file.relative_to(shop.root).parts[0] for file in found}


@pytest.mark.parametrize(
    "content",
    [FILE, f"id,amount,card\na,{VISA},{VISA}\n", f"a,10.00,{VISA}\nb,2.00,x\n"],
    ids=range(3),
)
def test_it_stays_in_landing_and_no_release_lets_it_in(shop, content):
    deliver(shop, content)
    assert shop.verdict() == ("held", "CARD_NUMBERS")
    release = shop.weir("delivery", "release", "june", "--reason", "fine", "--by", "ada")
    assert release.status == 2
    assert "allow_card_numbers" in release.err
    assert not quotes_it(release.err + shop.weir("status").out)
    assert files_with_it(shop) == {"landing"}
    retire = shop.weir("delivery", "retire", "june", "--reason", "cards", "--by", "ada")
    assert "weir delivery purge payment june" in retire.out
    shop.weir("delivery", "purge", "payment", "june", "--reason", "cards", "--by", "ada", "--yes")
    assert not files_with_it(shop)


def test_one_in_the_ledger_keeps_counting_as_a_problem(shop):
    deliver(shop, FILE)
    assert shop.verdict() == ("held", "CARD_NUMBERS")
    shop.change_rules("file: {}", ALLOWED)
    assert shop.verdict() == ("accepted", None)
    shop.change_rules(ALLOWED, "file: {}")
    (problem,) = shop.run(status=1)["problems"]
    assert problem["cause"] == "CARD_NUMBERS"
    assert "weir delivery purge payment june" in problem["next_step"]
    assert shop.rows("select count(*) from silver.payment") == [(2,)]


def test_proposed_rules_and_their_trial_do_not_quote_it(shop):
    file = shop.root.parent / "sample.csv"
    file.write_text(f"id,amount,card\na,10.00,{VISA}\nb,2.50,{VISA}\n")
    said = shop.weir("source", "add", "sale", "--from", file, "--currency", "GBP")
    assert "full card number in card" in said.out
    assert not quotes_it(said.out + said.err)
    assert (shop.root / "rules/sale.yml").exists()
    assert not files_with_it(shop)
