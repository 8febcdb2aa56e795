"""Rules that were proposed, and not edited, load each shape of export to its exact total."""

from decimal import Decimal
from pathlib import Path

import pytest

from lakeweir.ingest.infer.interview import Interview
from lakeweir.ingest.infer.proposal import Request, adopt, propose
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from tests.lakehouse import Lakehouse

FILES = Path(__file__).parents[3] / "examples/recipes/files"
WINDOWS = {"encoding": "cp1252"}

# The files, of which the last is the sample; the options; the answers.
EXPORTS = {
    "charge": ("gateway-events.json", {}, {"minor_units": "yes"}),
    "settlement": ("settlement-*.csv", {}, {}),
    "wallet": ("wallet-*.csv", {"date_order": "mdy"}, {}),
    "shop": ("shop-*.csv", {}, {"currency": "GBP"}),
    "uk": ("uk-*.csv", WINDOWS, {}),
    "german": ("umsaetze-*.csv", WINDOWS, {}),
    "statement": ("statement-*", {}, {}),
    "bai": ("*.bai", {}, {}),
    "card": ("*.ofx", {}, {}),
    "expense": ("expenses.xls", {}, {"currency": "GBP"}),
    "takings": ("takings-*.csv", {}, {"currency": "GBP"}),
    "subscription": ("subscription-*.csv", {}, {"currency": "GBP"}),
}


@pytest.fixture(scope="module")
def lakehouse(tmp_path_factory):
    lakehouse = Lakehouse(tmp_path_factory.mktemp("proposed"), "")
    project = load_project(Layout(lakehouse.root))
    for entity, (pattern, options, answers) in EXPORTS.items():
        files = sorted(FILES.glob(pattern))
        request = Request(entity, files[-1], options, None, None, is_snapshot=False)
        adopt(project, propose(project, request, Interview(answers, None)))
        for file in files:
            assert lakehouse.weir("deliver", entity, file).status == 0
    lakehouse.run()
    return lakehouse


@pytest.mark.parametrize(
    ("query", "total"),
    [
        ("sum(data_object_amount) from silver.charge where data_object_id = 'ch_Ka81'", "129.99"),
        ("sum(data_object_amount) from silver.charge where data_object_id = 'ch_Ka83'", "1.050"),
        ("sum(net_amount) from silver.settlement where type <> 'MerchantPayout'", "1487.24"),
        ("sum(net) from silver.wallet where currency = 'USD'", "2615.60"),
        ("sum(total) from silver.shop", "253.39"),
        ("sum(lineitem_price * lineitem_quantity) from silver.shop", "245.49"),
        ("sum(amount) from silver.uk", "1695.58"),
        ("sum(betrag) from silver.german", "1119.24"),
        ("sum(column_5) from silver.subscription", "255.50"),
        ("sum(amount) from silver.statement", "-464.35"),
        ("sum(amount) from silver.bai", "820.50"),
        ("sum(amount) from silver.card", "-49.50"),
        ("sum(amount) from silver.expense", "280.14"),
        ("sum(amount) from silver.takings", "994.10"),
        ("count(*) from silver.quarantine", "0"),
    ],
)
def test_the_total_is_exact(lakehouse, query, total):
    assert lakehouse.value(f"select {query}") == Decimal(total)


def test_a_time_in_three_columns_is_stored_in_utc(lakehouse):
    assert str(lakehouse.value("select min(date_time) from silver.wallet")) == "2026-03-07 00:45:10"
