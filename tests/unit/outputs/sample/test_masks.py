"""Which mask a column gets, and when the rules allow none. No table is built."""

import re
from pathlib import Path

import pytest

from lakeweir.core.errors import UsageError
from lakeweir.outputs.sample.families import Families
from lakeweir.outputs.sample.links import trace
from lakeweir.outputs.sample.masks import MaskKey
from lakeweir.outputs.sample.plan import plan_masks
from lakeweir.project.catalog import load_catalog
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from lakeweir.reconcile.gold import Gold
from tests.lakehouse import Lakehouse

KEY = MaskKey(b"made up")
CHECK = """
business_checks:
  paid:
    ours: {{from: silver.a, key: {0}, amount: "1", currency: GBP, day: "null"}}
    theirs: {{from: {1}, key: {2}, amount: "1", currency: GBP, day: "null"}}
"""


def planned(root):
    project = load_project(Layout(root))
    checks = trace(project.business_checks, Gold({}, project.entities, None))
    catalog = load_catalog(project.layout, project.entities)
    return {str(m.spot): m.mask for m in plan_masks(project.entities, catalog, checks, KEY)}


@pytest.fixture
def masks(tmp_path):
    """Of an entity `a` with a key `id`, a harmless `y` and a personal `x`."""

    def plan(x="text", *, y="text", entity="key: id", more="", personal="direct"):
        rules = f"source: s\nentities:\n  a: {{{entity}, columns: {{id: text, x: {x}, y: {y}}}}}\n"
        columns = f"id: {{personal: none}}, y: {{personal: none}}, x: {{personal: {personal}}}"
        house = Lakehouse(tmp_path, rules + more)
        house.write("catalog/a.yml", f"entities: {{a: {{columns: {{{columns}}}}}}}")
        return planned(tmp_path)

    return plan


@pytest.mark.parametrize(
    "pattern",
    [
        r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}",
        r"[0-9a-f]{8}(-[0-9a-f]{4}){3}",
        r"^\S+@\S+\.(com|org)$",
        r"\+?[\d ]{7,15}",
        r"[А-Я][а-я]+",  # noqa: RUF001
        r"(?i)cust_\w*[^a-z]",
        r"\b(?:AB|[]x-z(|)]{2,})\.[\x41-\x5a\-]{,3}?\d{9}\b",
        r"(?i:id){1}\W\D{14,}\[[^\s,]+]\\{x}",
    ],
)
def test_a_mask_matches_its_columns_pattern(masks, pattern):
    mask = masks(f"{{type: text, pattern: '{pattern}'}}")["a.x"]
    made = {mask(f"person {number}") for number in range(20)}
    assert len(made) == 20
    assert all(re.fullmatch(pattern, text) and text == text.strip() for text in made)


def test_keys_stay_distinct_in_a_narrow_range_until_it_is_full(masks):
    mask = masks("{type: integer, min: -5, max: 14}", entity="key: x")["a.x"]
    assert sorted(int(mask(str(number))) for number in range(20)) == list(range(-5, 15))
    with pytest.raises(UsageError, match=r"a\.x cannot be masked"):
        mask("20")


@pytest.mark.parametrize(
    ("column", "entity", "expected"),
    [
        ("date", "key: id", None),
        ("{type: text, allowed: [F, M]}", "key: id", None),
        ("{type: text, allowed: [F, M], required: true}", "key: id", "F"),
        ("{type: date, required: true, min: 2005-01-01}", "key: id", "2005-01-01"),
        ("{type: decimal, required: true, min: 1.5}", "key: id, file: {decimal_mark: ','}", "1,5"),
        ("date", "key: id, where: x is not null", "2000-01-01"),
    ],
)
def test_what_cannot_be_hashed_is_dropped_or_else_the_same_for_all(masks, column, entity, expected):
    assert masks(column, entity=entity)["a.x"]("anything") == expected


def test_a_required_sensitive_text_does_not_show_who_shares_it(masks):
    mask = masks("{type: text, required: true}", personal="sensitive")["a.x"]
    assert mask("asthma") == mask("gout")


@pytest.mark.parametrize(
    "given",
    [
        {"y": "{type: text, from: x}"},
        {"x": "{type: text, compute: upper(y)}"},
        {"more": CHECK.format("x", "silver.a", "y")},
    ],
)
def test_a_harmless_column_that_would_give_a_personal_one_away_is_masked(masks, given):
    assert "a.y" in masks(**given)


@pytest.mark.parametrize("extract", [r"PO-\d+", r"^(\d{6})", r"ref (\w+)$", r"^\w+ for (\d+)"])
def test_a_reference_in_a_masked_text_still_meets_the_other_side(masks, extract):
    plan = masks(more=CHECK.format("y", "silver.a", f"{{column: x, extract: '{extract}'}}"))
    text = "123456 for 123456 Alice PO-123456 ref 123456"
    before, after = (re.search(extract, each) for each in (text, plan["a.x"](text)))
    group = before.re.groups
    assert after[group] == plan["a.y"](before[group])
    assert not re.search("123456|Alice", after.string)
    assert not re.search(extract, plan["a.x"]("Alice"))


def test_a_reference_can_be_an_integer_on_the_other_side(masks):
    theirs = r"{column: x, extract: 'no (\d+)'}"
    plan = masks(y="{type: integer, max: 999}", more=CHECK.format("y", "silver.a", theirs))
    assert re.search(r"no (\d+)", plan["a.x"]("Alice, no 17"))[1] == plan["a.y"]("17")


@pytest.mark.parametrize(
    ("given", "why"),
    [
        ({"personal": "null"}, "whether these columns are personal:\n  a: x"),
        ({"entity": "key: id, where: x <> 'test'"}, "a.x is read by `where`"),
        ({"entity": "key: id, checks: [{name: c, expect: x > y}]"}, "is read by the check c"),
        ({"x": "integer", "entity": "key: id, version: x"}, "a.x is read by `version`"),
        ({"x": "date", "entity": "key: x"}, "cannot be hashed: it is of type date"),
        ({"x": "date", "entity": "kind: lines, files_overlap: true"}, "tells them apart"),
        ({"y": "{type: text, compute: lower(x)}", "entity": "key: y"}, "a.x is read by y"),
        (
            {"x": "{type: money, required: true}", "entity": "key: id, currency: {code: GBP}"},
            "a.x may not be empty, and cannot be made up",
        ),
        ({"more": CHECK.format("x", "gold.other", "y")}, "a.x is compared with paid.theirs"),
        ({"more": CHECK.format("upper(x)", "silver.a", "y")}, "read by the business check paid"),
        (
            {"y": "{type: text, allowed: [A]}", "more": CHECK.format("x", "silver.a", "y")},
            "a.y, masked for a.x, joins rows",
        ),
    ],
)
def test_a_column_that_cannot_be_masked_is_named_with_the_reason(masks, given, why):
    with pytest.raises(UsageError, match=re.escape(why)):
        masks(**given)


def test_rows_tied_through_others_go_or_stay_together_and_no_entity_is_left_empty():
    rows = [("lonely", ["only"]), *(("table", [f"row {n}"]) for n in range(50))]
    for n in range(300):
        rows += [("bill", [f"b{n}", f"i{n}"]), ("payment", [f"p{n}", f"i{n}", f"t{n}"])]
        rows += [("transfer", [f"t{n}"])]
    families = Families(rows, {"table"}, KEY, 10)
    kept = {ties[0] for _, ties in rows if families.keeps(ties)}
    bills, payments, transfers = ({k[1:] for k in kept if k[0] == letter} for letter in "bpt")
    assert bills == payments == transfers
    assert 15 < len(bills) < 45
    assert {"only", *(f"row {n}" for n in range(50))} < kept


def test_every_column_of_lumen_ridge_is_classified():
    project = load_project(Layout(Path(__file__).parents[4]))
    catalog = load_catalog(project.layout, project.entities)
    masked = {each.spot.column for each in plan_masks(project.entities, catalog, [], KEY)}
    assert masked == {"player_id", "cashier_id", "full_name", "email", "narrative"}
