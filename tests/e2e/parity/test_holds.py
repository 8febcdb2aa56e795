"""Files are compared with each other by SQL, which must find the same on both engines."""

from tests.e2e.parity.pair import Pair
from tests.integration.holds.test_lines import RULES, send

INVOICE = """
  invoice:
    key: id
    where: state <> 'void'
    currency: {code: EUR}
    columns: {id: text, state: text, amount: money}
  pay:
    kind: lines
    currency: {column: currency}
    columns: {name: text, amount: money, currency: text}
"""


def test_the_same_deliveries_are_held_and_the_same_rows_stand(spark, tmp_path):
    with Pair(spark, tmp_path / "laptop", RULES + INVOICE) as pair:
        send(pair, lambda at: True)
        pair.drop("invoice", "1", "id,state,amount\na,open,1.00\nb,open,2.00\nc,open,9 or so\n")
        pair.drop("invoice", "2", "id,state,amount\na,void,1.00\n")
        pair.drop("pay", "1", "name,amount,currency\nAnn,1.00,EUR\nBob,2.00,USD\n")
        pair.drop("pay", "2", "name,amount,currency\nAnn,1.00,EUR\nCy,4.00,USD\n")
        causes = {problem["cause"] for problem in pair.run(status=1)["problems"]}
    assert causes == {
        "OVERLAP_UNDECIDED",
        "REPEATED_ROWS",
        "OVERLAP_MISMATCH",
        "CONFLICTING_EXPORT",
        "MUCH_QUARANTINED",
    }
    assert [compared.differences for compared in pair.runs] == [[]]
