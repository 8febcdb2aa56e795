"""Columns that decide which rows count, when they go."""

import pytest

from lakeweir.ingest.holds.conditions import Outcome, outcome
from tests.unit.ingest.values import causes, entity, holds, json_lines, table, unlike

COLUMNS = "id: text, state: text, gone: boolean, note: text, amount: money, fee: money"
WHERE = entity(COLUMNS, "where: state <> 'test'")
DELETES = entity(COLUMNS, "deleted_when: state = 'D'")
FLAGGED = entity(COLUMNS, "deleted_when: gone")
PLAIN = entity(COLUMNS)
LINES = entity(
    "id: text, day: date, note: text, amount: money", "kind: lines, key: [], files_overlap: true"
)
HELD = ["SCHEMA_DRIFT"]
PAID = {"amount": 1, "fee": 0}


@pytest.mark.parametrize(
    "rules",
    [
        WHERE,
        DELETES,
        entity(
            COLUMNS + ", live: {type: boolean, compute: state = 'a'}",
            "where: live",
        ),
        entity(COLUMNS + ", v: {type: text, compute: upper(state)}", "version: v"),
    ],
    ids=["where", "deleted_when", "through a computed column", "the version"],
)
def test_a_file_without_a_column_that_a_rule_reads_is_held(rules):
    assert causes(rules, table("amount;fee", "1;0")) == HELD


def test_a_later_section_needs_it_too():
    (hold,) = holds(WHERE, table("state;amount;fee", "ok;1;0") + "id;amount;fee\nb;2;0\n")
    assert hold.detail.startswith("a section of a.csv has no column for state")


@pytest.mark.parametrize(("state", "found"), [("D", []), ("U", HELD), ("", HELD)])
def test_a_file_without_its_money_must_hold_nothing_but_delete_markers(state, found):
    rules = entity(COLUMNS, "deleted_when: upper(state) = 'D', where: note <> 'test'")
    assert causes(rules, table("state", "d", state)) == found


@pytest.mark.parametrize(
    ("rules", "records"),
    [
        (WHERE, [PAID]),
        (WHERE, [PAID | {"state": "ok"}, PAID]),
        (WHERE, [PAID, PAID | {"state": "ok"}]),
        (DELETES, [PAID | {"state": "I"}, PAID | {"operation": "D"}]),
        (DELETES, [PAID | {"state": "I"}] * 2 + [PAID]),
        (FLAGGED, [PAID | {"is_gone": True}, PAID]),
        (FLAGGED, [PAID | {"gone": True}, PAID, PAID | {"is_gone": True}]),
        (PLAIN, [PAID, {"betrag": 1}]),
        (PLAIN, [PAID, {"amount": 1, "fees": 2}]),
        (PLAIN, [PAID] * 10 + [{}] * 10),
        (LINES, [{"amount": 1, "note": "a"}] * 2 + [{"amount": 1, "text": "a"}]),
    ],
)
def test_a_key_of_json_that_stops_or_is_renamed_holds_the_file(rules, records):
    assert causes(rules, json_lines(*records)) == HELD


def test_the_hold_says_where_the_key_changed_and_how_to_read_both():
    (hold,) = holds(PLAIN, json_lines(PAID, PAID, {"amt": 1, "fee": 0}))
    assert (hold.row, hold.remedy) == (3, "If amount is now amt, give it `from: [amount, amt]`.")


@pytest.mark.parametrize(
    ("rules", "records"),
    [
        (FLAGGED, [PAID, PAID]),
        (FLAGGED, [PAID | {"gone": True}] * 3 + [PAID | {"colour": "red"}] * 3),
        (DELETES, [PAID, PAID | {"state": "D"}, PAID]),
        (DELETES, [PAID | {"state": "I"}] * 10 + [{"state": "D"}] * 10),
        (
            entity(COLUMNS, "where: \"coalesce(state, '') <> 'test'\""),
            [PAID | {"state": "test"}, PAID],
        ),
        (PLAIN, [PAID] * 20 + [{"amount": 1, "refund_of": 7}] * 20),
        (PLAIN, [PAID | {"note": "a"}, PAID | {"notes": "b"}]),
        (LINES, [{"amount": 1, "note": "a"}, {"amount": 2}, {"amount": 3}]),
    ],
)
def test_a_key_that_is_merely_sparse_holds_nothing(rules, records):
    assert causes(rules, json_lines(*records)) == []


@pytest.mark.parametrize(
    ("rules", "first", "second", "is_held"),
    [
        (DELETES, json_lines(PAID | {"state": "I"}), json_lines(PAID | {"op": "D"}), True),
        (FLAGGED, json_lines(PAID | {"gone": False}), json_lines(PAID), True),
        (FLAGGED, json_lines(PAID | {"gone": True}), json_lines(PAID), False),
        (WHERE, table("state;amount;fee", "ok;1;0"), table("state;amount;fee", ";1;0"), True),
        (DELETES, table("state;amount;fee", "I;1;0"), table("state", "D"), False),
        (
            LINES,
            table("day;note;amount", "2026-06-02;a;1"),
            table("day;amount", "2026-06-02;1"),
            True,
        ),
        (
            LINES,
            table("day;note;amount", "2026-06-02;a;1"),
            table("day;amount", "2026-06-01;1"),
            False,
        ),
        (LINES, table("day;amount", "2026-06-02;1"), table("day;amount", "2026-06-02;1"), False),
        (
            LINES,
            json_lines({"amount": 1, "note": "a"}),
            json_lines({"amount": 1, "memo": "a"}),
            True,
        ),
        (LINES, json_lines({"amount": 1, "note": "a"}), json_lines({"amount": 2}), False),
    ],
    ids=range(10),
)
def test_a_delivery_is_held_for_lacking_what_the_others_rely_on(rules, first, second, is_held):
    assert unlike(rules, first, second) == ({2: "SCHEMA_DRIFT"} if is_held else {})


@pytest.mark.parametrize(
    ("condition", "state", "expected"),
    [
        ("state in ('D', 'X')", "X", Outcome.TRUE),
        ("state not in ('D', 'X')", None, Outcome.NULL),
        ("state is not null", None, Outcome.FALSE),
        ("state is null or state <> 'test'", None, Outcome.TRUE),
        ("state <> 'test' and amount > 0", None, Outcome.NULL),
        ("state <> 'test' and amount > 0", "test", Outcome.FALSE),
        ("state <> 'test' and amount > 0", "ok", Outcome.UNKNOWN),
        ("state <> 'test' or amount > 0", None, Outcome.UNKNOWN),
        ("state like 'a%'", None, Outcome.NULL),
        ("state like 'a%'", "ab", Outcome.UNKNOWN),
        ("state is distinct from 'test'", None, Outcome.UNKNOWN),
    ],
)
def test_a_condition_is_worked_out_only_as_far_as_the_values_decide_it(condition, state, expected):
    assert outcome(PLAIN, condition, {"state": state}) is expected


@pytest.mark.parametrize(
    ("rules", "usual", "rows", "is_held"),
    [
        (PLAIN, ["a;5;1"] * 6, ["a;;"] * 4, True),
        (PLAIN, ["a;5;1"] * 6, ["a;;1"] * 4, True),
        (PLAIN, ["a;5;1"] * 60, ["a;5;"] * 4, True),
        (DELETES, ["a;5;1"] * 6, ["a;;"] * 4, True),
        (PLAIN, ["a;5;1"] * 6, ["a;5;"] * 4, False),
        (PLAIN, ["a;5;1"] * 6, ["a;;"], False),
        (PLAIN, ["a;5;", "a;;"] * 6, ["a;;"] * 4, False),
        (PLAIN, ["a;5;"] * 6, ["a;;1"] * 4, False),
        (PLAIN, ["a;5;"] * 6, ["a;;1"] * 400, False),
        (DELETES, ["a;5;1"] * 6, ["D;;"] * 4, False),
        (WHERE, ["a;5;1"] * 6, ["test;;"] * 4, False),
    ],
    ids=range(11),
)
def test_money_of_which_only_the_header_is_left_is_held(rules, usual, rows, is_held):
    files = (table("state;amount;fee", *each) for each in (usual, rows))
    assert unlike(rules, *files) == ({2: "SCHEMA_DRIFT"} if is_held else {})


ONLY_PAID = entity(COLUMNS, "where: state = 'paid up'")


@pytest.mark.parametrize(
    ("rules", "state", "is_held"),
    [
        (ONLY_PAID, "Paid up", True),
        (ONLY_PAID, "PAID_UP", True),
        (WHERE, "Test", True),
        (DELETES, "d", True),
        (ONLY_PAID, "unpaid", False),
        (entity(COLUMNS, "where: lower(state) = 'paid'"), "Paid", False),
        (entity(COLUMNS, "where: state = 'paid' and state <> 'Paid'"), "Paid", False),
        (entity(COLUMNS, "where: note = 'paid' and state <> 'x'"), "Paid", False),
    ],
    ids=range(8),
)
def test_a_word_that_a_rule_only_nearly_matches_is_held(rules, state, is_held):
    rows = [*["a;;1;0"] * 500, f"{state};;1;0", *["a;;1;0"] * 500]
    assert causes(rules, table("state;note;amount;fee", *rows)) == (HELD if is_held else [])


@pytest.mark.parametrize(
    ("states", "is_held"),
    [
        (["settled"] * 9 + ["open"], True),
        (["settled"] * 9 + ["paid up"], False),
        (["open"] * 10, False),
        (["cancelled"] * 3, False),
    ],
)
def test_a_file_that_is_all_excluded_for_a_new_word_is_held(states, is_held):
    files = (["paid up", "open"], states)
    found = unlike(ONLY_PAID, *(table("state;amount", *(f"{s};1" for s in f)) for f in files))
    assert found == ({2: "SCHEMA_DRIFT"} if is_held else {})


def test_zeros_are_held_only_where_the_money_may_have_moved():
    usual = table("amount;fee", *["5.10;0"] * 6)
    moved = table("amount;fee;total", *["0.00;0;5.10"] * 4)
    assert unlike(PLAIN, usual, moved) == {2: "SCHEMA_DRIFT"}
    assert unlike(PLAIN, usual, table("amount;fee", *["0.00;0"] * 4)) == {}


@pytest.mark.parametrize(
    ("after", "usual", "odd", "is_held"),
    [
        ("note", "5.10;", ";312.49", True),
        ("comment", "5.10;", "1;234.50", True),
        ("x", "5.10;tea", ";-1,312.49", True),
        ("credit", "5.10;", ";312.49", False),
        ("note", "5.10;", ";4711", False),
        ("note", "5.10;", "12;10.30", False),
        ("note", "5.10;100.20", "1;234.50", False),
    ],
)
def test_an_amount_that_slipped_into_the_next_column_is_held(after, usual, odd, is_held):
    rows = (f"0;{row}" for row in (usual, usual, odd, usual))
    assert causes(PLAIN, table(f"fee;amount;{after}", *rows)) == (HELD if is_held else [])


def by_state(sign):
    return entity(f'id: text, state: text, amount: money, net: {{type: money, compute: "{sign}"}}')


SIGNED = by_state("case when state = 'DR' then -amount else amount end")


def states(*values):
    return table("state;amount", *(f"{value};1" for value in values))


def test_a_word_that_gives_money_its_sign_is_watched_too():
    assert causes(SIGNED, states("Dr", "CR")) == HELD
    assert causes(by_state("case state when 'DR' then -amount end"), states("dr")) == HELD
    assert causes(by_state("case upper(state) when 'DR' then -amount end"), states("dr")) == []


@pytest.mark.parametrize(
    ("rules", "first", "second", "is_held"),
    [
        (SIGNED, ["DR"], ["Debit"], True),
        (SIGNED, ["DR"] * 6, [""] * 4, True),
        (DELETES, ["I", "D"], ["I", "DELETE"], True),
        (WHERE, ["live", "test"], ["echt", "Probe"] * 5, True),
        (SIGNED, ["DR"] * 10, ["CR"] * 10, False),
        (DELETES, ["I", "D"], ["U"] * 10, False),
        (WHERE, ["live", "test"], ["live", "held", "trial"] * 5, False),
    ],
    ids=range(7),
)
def test_other_words_for_the_same_states_are_held(rules, first, second, is_held):
    found = unlike(rules, states(*first), states(*second))
    assert found == ({2: "SCHEMA_DRIFT"} if is_held else {})


def where(condition, columns=COLUMNS):
    return entity(columns, f'where: "{condition}"')


def stopped(rules, *deliveries):
    """The places, from 1, of those that are held by themselves or beside the others."""
    files = [table("state;amount;fee", *(f"{s};1;0" for s in each)) for each in deliveries]
    alone = (at for at, file in enumerate(files, start=1) if causes(rules, file))
    return sorted({*alone, *unlike(rules, *files)})


@pytest.mark.parametrize("before", [["I"], ["I", "D"]])
@pytest.mark.parametrize("word", ["DELETE", "Deleted", "del", "REMOVE", "CANCEL", "gelöscht"])
def test_a_delete_in_another_word_is_held_whether_or_not_one_came_before(before, word):
    assert stopped(DELETES, before, [word]) == [2]
    assert stopped(DELETES, before, ["I", word]) == [2]


@pytest.mark.parametrize(
    ("rules", "deliveries", "held"),
    [
        (DELETES, [["INSERT", "DELETE"]], [1]),
        (DELETES, [["I", "D", "DELETE"]], [1]),
        (DELETES, [["live"], ["D"], ["live", "changed"]], []),
        (entity(COLUMNS, "deleted_when: state = 'deleted'"), [["new"], ["DEL"]], [2]),
        (entity(COLUMNS, "deleted_when: state = 'deleted'"), [["new"], ["delete"]], [2]),
        (entity(COLUMNS, "deleted_when: state = 'deleted'"), [["new"], ["delivered"]], []),
        (entity(COLUMNS, "deleted_when: \"state in ('D', 'del')\""), [["I"], ["del"]], []),
        (where("state <> 'void'"), [["ok"], ["ok", "Voided"]], [2]),
        (where("state <> 'cancelled'"), [["ok"], ["ok", "canceled"]], [2]),
        (where("state <> 'V'"), [["ok"], ["ok", "void"]], [2]),
        (where("state = 'paid'"), [["paid"], ["P"]], [2]),
        (where("state = 'US'"), [["US", "Unknown"], ["GB"], ["Unknown"]], []),
        (where("state <> 'chargeback'"), [["charge"]], []),
        (where("state = 'processed'"), [["processed"], ["processing"]], []),
    ],
    ids=range(14),
)
def test_a_longer_or_shorter_form_of_a_word_in_the_rules_is_held(rules, deliveries, held):
    assert stopped(rules, *deliveries) == held


def test_a_state_that_the_rules_allow_is_no_other_form_of_another():
    columns = "id: text, state: {type: text, allowed: [D, Draft, refund, refunded]}, amount: money"
    rules = where("state not in ('D', 'refund')", columns)
    assert stopped(rules, ["Draft", "refunded"]) == []


@pytest.mark.parametrize(
    ("before", "day", "is_held"),
    [
        (["paid"], ["pending"], False),
        (["paid"], ["Pending review", "payment_failed"], False),
        (["paid"], ["unpaid"], False),
        (["paid"], ["ausstehend"], False),
        (["paid", "vireillä"], ["vireillä"], False),
        (["paid", *(f"step {n}" for n in range(15))], ["step 3"], False),
        (["paid", "pending"], ["Paid"], True),
        (["paid", "pending"], ["PAID"], True),
        (["paid"], ["settled"], True),
        (["paid"], ["bezahlt", "pending"], True),
    ],
    ids=range(10),
)
def test_a_day_on_which_nothing_was_paid_is_no_rewording(before, day, is_held):
    assert stopped(where("state = 'paid'"), ["paid"], before, day * 10) == ([3] if is_held else [])


def test_pending_may_be_the_new_word_for_open():
    assert stopped(where("state = 'open'"), ["open"], ["pending"] * 10) == [2]


def test_empty_states_hold_no_file_since_silver_quarantines_their_rows():
    assert stopped(where("state <> 'void'"), ["void", "paid", "", ""]) == []


def test_cents_that_a_decimal_comma_put_under_a_note_are_held():
    rows = "a,0,376,03\nb,0,12,50\nc,0,7,99\n"
    assert causes(PLAIN, f"id,fee,amount,note\n{rows}") == HELD
    assert causes(PLAIN, f"id,fee,amount,branch\n{rows}") == []
