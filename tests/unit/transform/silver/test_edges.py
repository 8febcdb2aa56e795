"""Cases that lie one sign away from a simpler one. Each has its entity, and they share one run."""

import pytest

from tests.lakehouse import Lakehouse
from tests.unit.transform.silver.tampering import staging_of

RULES = """
source: s
entities:
  converted:
    key: id
    currency: {code: GBP}
    columns:
      id: text
      amount: money
      fee_currency: text
      fee: {type: money, currency: {column: fee_currency}}
      net: {type: money, compute: amount - fee}
  short:
    {key: id, columns: {id: text}}
"""


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    house = Lakehouse(tmp_path_factory.mktemp("edges"), RULES)
    house.drop("converted", "1", "id,amount,fee,fee_currency\nfree,10,0,USD\nrebate,10,-1,USD\n")
    house.drop("short", "1", "id\na\nb\n")
    with staging_of("short", "from rows limit 1"):
        return house, house.run(status=1)


def test_a_negative_part_in_another_currency_is_not_added_either(ran):
    house, _ = ran
    assert house.rows("select id, net from silver.converted") == [("free", 10)]


def test_a_file_that_has_lost_a_row_on_its_way_fails_a_gate(ran):
    house, run = ran
    failed = [problem["subject"] for problem in run["problems"] if problem["kind"] == "gate"]
    assert failed == ["short failed the gate rows_match_files"]
    assert house.value("select count(*) from silver.short") == 0
