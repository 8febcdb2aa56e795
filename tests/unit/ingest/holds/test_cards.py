"""Card numbers hold a file, and other long numbers do not. Each number here is made as it runs."""

import random
import uuid

import pytest

from tests.unit.ingest.files import parquet, workbook
from tests.unit.ingest.values import entity, holds, json_lines, table

RULES = entity("id: text")


def digits(rng, count):
    return f"{rng.randrange(10**count):0{count}}"


def checked(body):
    """Append the Luhn check digit."""
    weighted = (int(digit) * (2 - at % 2) for at, digit in enumerate(body[::-1]))
    return body + str(-sum(sum(divmod(each, 10)) for each in weighted) % 10)


def grouped(number, gap=" "):
    return gap.join(number[at : at + 4] for at in range(0, len(number), 4))


def cards(count):
    rng = random.Random(1)
    return [checked(("45", "53")[at % 2] + digits(rng, 13)) for at in range(count)]


VISA, AMEX = checked("4" + "1" * 14), checked("37828224631000")
IDS = {
    "order_no": lambda rng: digits(rng, rng.randint(13, 19)),
    "order_id": lambda rng: "4" + digits(rng, 15),
    "invoice": lambda rng: checked(digits(rng, 15)),
    "tracking": lambda rng: checked("42" + digits(rng, 13)),
    "account": lambda rng: grouped(digits(rng, 16)),
    "gift_card": lambda rng: grouped(checked("6011" + digits(rng, 11))),
    "device": lambda rng: checked("35" + digits(rng, 12)),
    "article": lambda rng: "40" + digits(rng, 11),
    "case": lambda rng: "30" + digits(rng, 12),
    "chip": lambda rng: grouped(checked("8944" + digits(rng, 14))),
    "snowflake": lambda rng: "1" + digits(rng, 18),
    "millis": lambda rng: "17" + digits(rng, 11),
    "micros": lambda rng: "17" + digits(rng, 14),
    "payee": lambda rng: grouped("DE" + digits(rng, 20)),
    "payer": lambda rng: grouped("IT60X" + digits(rng, 22)),
    "guid": lambda rng: str(uuid.UUID(digits(rng, 32))),
    "hash": lambda rng: f"{rng.getrandbits(256):064x}",
    "rate": lambda rng: f"0.{digits(rng, 16)}",
    "narrative": lambda rng: f"CARD PAYMENT REF {digits(rng, 16)} SHOP {digits(rng, 16)}",
    "value": lambda rng: digits(rng, 16),
    "card": lambda rng: f"4{digits(rng, 5)}{rng.choice(('******', '000000'))}{digits(rng, 4)}",
}


def found(files, rules=RULES):
    return [hold for hold in holds(rules, files) if hold.cause == "CARD_NUMBERS"]


@pytest.mark.parametrize(
    "note",
    [
        VISA,
        f"{VISA}.0",
        f"paid by {grouped(VISA)}",
        f"on 12/06/2026 {grouped(VISA)} 123 exp 12/28",
        f"rang, gave {grouped(VISA, '-')}.",
        f"use {AMEX[:4]} {AMEX[4:10]} {AMEX[10:]} next time",
        f"visa: {checked('422222222222')}",
    ],
    ids=range(7),
)
def test_one_card_among_many_notes_is_found(note):
    (hold,) = found(table("text", *["call back", ""] * 200, note, "done"))
    assert hold.detail == "a.csv row 402 has what looks like a full card number in text"


@pytest.mark.parametrize("note", [f"card {VISA}", f"see {grouped(VISA)}"], ids=range(2))
def test_a_marked_card_is_found_among_references(note):
    rng = random.Random(2)
    lines = [f"SHOP {digits(rng, 16)}" for _ in range(2000)]
    assert not found(table("text", *lines))
    assert [hold.row for hold in found(table("text", *lines[:1001], note, *lines))] == [1003]


@pytest.mark.parametrize(("header", "least"), [("Card No", 1), ("value", 3), ("account", 8)])
def test_the_less_a_header_says_card_the_more_cards_it_takes(header, least):
    assert found(table(header, *cards(least)))
    assert not found(table(header, *cards(least - 1), "none"))


def test_cards_are_found_among_twice_as_many_tokens():
    rng = random.Random(3)
    assert found(table("value", *cards(40), *("9" + digits(rng, 15) for _ in range(80))))


@pytest.mark.parametrize("rows", [1, 3, 10, 100, 1000])
def test_other_long_numbers_pass(rows):
    rng = random.Random(rows)
    lines = (";".join(make(rng) for make in IDS.values()) for _ in range(rows))
    assert found(table(";".join(IDS), *lines)) == []


def test_every_format_and_every_line_is_searched():
    for files in (
        json_lines({"payer": {"cardNumber": int(VISA)}}),
        {"a.parquet": parquet({"id": ["a"], "pan": [int(VISA)]})},
        {"a.xlsx": workbook(Sheet=[["id", "pan"], ["a", VISA]])},
        table("qty", "1", f"2;{VISA};3", "4"),
        f"Card number: {VISA}\n\n" + table("qty", "1", "2"),
    ):
        assert found(files), files


def test_a_malformed_row_may_have_an_id_that_passes_by_chance():
    assert not found(table("order", "4" * 16, f"{VISA};3", "5" * 16))


@pytest.mark.parametrize("allowed", ["memo", "'Agent Notes'"])
def test_the_rules_allow_a_column_or_a_header_and_no_other(allowed):
    rules = entity(
        "id: text, memo: {type: text, from: Agent Notes}", f"allow_card_numbers: {allowed}"
    )
    (hold,) = found(table("Agent Notes;pan", f"{VISA};{VISA}"), rules)
    assert hold.detail.endswith("in pan")


def test_a_grouped_id_is_a_card_only_where_such_numbers_are_rare():
    assert not found(table("account", grouped(VISA)))
    assert found(table("account", grouped(VISA), *["A-1"] * 9))
