"""`weir decision`, approval, and what `weir verify` and a run make of changed records."""

import json
import shutil

import pytest

from lakeweir.core.records import safe_name
from tests.lakehouse import Lakehouse, codes_in

RULES = """
source: shop
entities:
  invoice:
    key: id
    currency: {code: GBP}
    columns: {id: text, day: date, total: money}
    max_quarantined_percent: 50
  bank:
    key: id
    currency: {code: GBP}
    columns: {id: text, day: date, total: money}
business_checks:
  paid:
    ours: {from: silver.invoice, key: id, amount: total, currency: GBP, day: day}
    theirs: {from: silver.bank, key: id, amount: total, currency: GBP, day: day}
    approval: {above: 500}
"""
HEADER = "id,day,total\n"
INVOICES = HEADER + "A,2026-06-01,500\nB,2026-06-01,900\nC,2026-06-01,7\nD,someday,1\n"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    books = Lakehouse(tmp_path_factory.mktemp("books"), RULES)
    books.drop("invoice", "i", INVOICES)
    books.drop("bank", "b", HEADER + "T,2026-06-01,900\n")
    books.drop("bank", "short", HEADER + "U,2026-06-01,3\n", rows=9)
    books.drop("bank", "odd", "id,day\nV,2026-06-01\n")
    books.run(status=1)
    decide(books, "break", "accept", "paid", "C")
    books.run(status=1)
    return books


@pytest.fixture
def books(built, tmp_path):
    return built.copy_to(tmp_path / "books")


def attempt(books, *words, by="ada"):
    return books.weir(*words, "--reason", "agreed", "--by", by)


def decide(books, *words, by="ada"):
    """Returns the new decision's id."""
    said = attempt(books, *words, by=by)
    assert said.status == 0, said.err
    return books.weir("decision", "list", "--json").json[-1]["id"]


def state_of(books, id_):
    return books.weir("decision", "show", id_[:10], "--json").json["state"]


def figures(books):
    problems = books.run(status=1)["problems"]
    breaks = books.rows("select item_key, amount from ops.reconciliation_breaks order by all")
    return books.contents("silver"), breaks, sorted((p["subject"], p["cause"]) for p in problems)


def still_open(books):
    return {b["item_key"]: b["decided"] for b in books.weir("break", "list", "--json").json}


def faults(books, *options):
    said = books.weir("verify", "--json", *options)
    assert said.status == bool(said.json["damage"])
    return {each["cause"] for each in said.json["damage"]}


@pytest.mark.parametrize(
    "words",
    [
        "delivery retire i",
        "delivery retire short",
        "delivery release odd",
        "quarantine resolve invoice",
        "break accept paid A",
    ],
)
def test_an_undo_brings_back_the_figures_and_the_decision_can_be_taken_again(books, words):
    before, first = figures(books), decide(books, *words.split())
    decided = figures(books)
    assert decided != before
    undo = decide(books, "decision", "undo", first)
    assert (figures(books), state_of(books, first)) == (before, "undone")
    assert "undone already" in attempt(books, "decision", "undo", first).err
    assert "is itself an undo" in attempt(books, "decision", "undo", undo).err
    assert state_of(books, decide(books, *words.split())) == "in force"
    assert (figures(books), faults(books)) == (decided, set())


def test_a_delivery_whose_retirement_is_undone_may_be_sent_again(books):
    decide(books, "decision", "undo", decide(books, "delivery", "retire", "i"))
    books.drop("invoice", "i", INVOICES)
    assert {a["delivery"]: a["cause"] for a in books.run(status=1)["attempts"]}["i"] == "RESEND"


def test_an_undo_overwrites_no_file_in_landing(books):
    books.run(status=1)  # The copied files are new to it.
    retired = decide(books, "delivery", "retire", "short")
    file = books.write("landing/bank/short/short.csv", "newer")
    assert "Landing has another file" in attempt(books, "decision", "undo", retired).err
    assert (file.read_text(), state_of(books, retired)) == ("newer", "in force")


def test_an_undo_takes_the_repeats_of_its_decision_along(books):
    first, again = (decide(books, "break", "accept", "paid", "A") for _ in range(2))
    decide(books, "decision", "undo", first)
    assert (state_of(books, again), still_open(books)["A"]) == ("undone", None)


def test_a_large_match_waits_for_someone_else_whatever_the_rules_say_later(books):
    said = attempt(books, "break", "match", "paid", "B", "T")
    (waiting,) = books.weir("decision", "list", "--waiting", "--json").json
    assert f"`weir decision approve {waiting['id'][:10]}`" in said.out
    books.edit("rules/rules.yml", "above: 500", "above: 5000")
    books.run(status=1)
    assert still_open(books)["B"] == "matched by ada, waits for approval"
    assert "someone else" in attempt(books, "decision", "approve", waiting["id"], by=" ADA ").err

    approval = decide(books, "decision", "approve", waiting["id"], by="bob")
    assert "waits for no" in attempt(books, "decision", "approve", waiting["id"], by="eve").err
    books.run(status=1)
    assert list(still_open(books)) == ["A"]
    assert "bob (as typed under the login" in books.weir("decision", "show", waiting["id"]).out
    decide(books, "decision", "undo", approval)
    assert state_of(books, waiting["id"]) == "waiting"
    decide(books, "break", "withdraw", "paid", "B")
    assert state_of(books, waiting["id"]) == "undone"


@pytest.mark.parametrize(("id_", "why"), [("", "at least"), ("zzzz", "No decision")])
def test_an_id_that_names_nothing_is_refused(built, id_, why):
    said = attempt(built, "decision", "undo", id_)
    assert (said.status, why in said.err) == (2, True)


def last(lake, pattern):
    return max(lake.glob(pattern))


def edit(pattern, old, new):
    def change(lake):
        text = (file := last(lake, pattern)).read_text()
        assert old in text
        file.write_text(text.replace(old, new))

    return change


def insert_decision(lake):
    shutil.copy(file := last(lake, "break-decisions/*"), file.with_name("forged.json"))


def insert_delivery(lake):
    text = last(lake, "ledger/bank/*").read_text().replace('"delivery": "b"', '"delivery": "x"')
    (lake / f"ledger/bank/{safe_name('x')}.json").write_text(text)


def remove_chain(lake):
    shutil.rmtree(lake / "chain")
    (lake / "state/chain.json").unlink()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (edit("break-decisions/*", "ada", "CFO"), "RECORD_EDITED"),
        (edit("ledger/bank/*", '"sum": "900', '"sum": "100'), "RECORD_EDITED"),
        (edit("chain/*1.json", "ledger/bank", "ledger/tank"), "RECORD_EDITED"),
        (insert_decision, "RECORD_INSERTED"),
        (insert_delivery, "RECORD_INSERTED"),
        (lambda lake: last(lake, "break-decisions/*").unlink(), "RECORD_LOST"),
        (lambda lake: last(lake, "chain/*").unlink(), "RECORD_LOST"),
        (remove_chain, "RECORD_LOST"),
    ],
)
def test_a_changed_record_is_noticed_and_never_sealed_until_someone_confirms_it(
    books, change, cause
):
    change(books.root / ".weir/lake")
    assert cause in faults(books)
    before = books.contents("silver", "ops")
    decide(books, "quarantine", "resolve", "invoice")
    books.drop("bank", "c", HEADER + "A,2026-06-01,500\n")
    (code,) = codes_in(books.weir("run").err)
    assert (cause in faults(books), books.contents("silver", "ops")) == (True, before)
    assert books.weir("status", "--json").json["problems"][0]["cause"] == cause

    assert attempt(books, "run", "--confirm", code).status == 1
    assert (faults(books), "A" in still_open(books)) == (set(), False)
    confirmation = books.weir("decision", "list", "--json").json[-1]
    assert "cannot be undone" in attempt(books, "decision", "undo", confirmation["id"]).err


def test_a_decision_that_no_run_has_seen_is_missed_too(books):
    decide(books, "break", "accept", "paid", "A")
    last(books.root, ".weir/lake/break-decisions/*").unlink()
    assert faults(books) == {"RECORD_LOST"}


def test_a_delivery_that_is_read_again_is_sealed_again(books):
    books.edit("rules/rules.yml", "  bank:\n", "  bank:\n    file: {nulls: nil}\n")
    books.run(status=1)
    assert faults(books) == set()
    edit("ledger/bank/*", '"sum": "900', '"sum": "100')(books.root / ".weir/lake")
    assert faults(books) == {"RECORD_EDITED"}


def test_an_exported_head_vouches_for_a_chain_that_has_grown_and_for_no_rewritten_one(books):
    books.weir("export")
    head = json.loads((books.root / "export/reconciliation.json").read_text())["chain_head"]
    assert head in books.weir("verify").out
    decide(books, "break", "accept", "paid", "A")
    assert faults(books, "--head", head) == set()
    books.as_before_the_chain()
    books.run(status=1)
    assert (faults(books), faults(books, "--head", head)) == (set(), {"RECORD_EDITED"})
