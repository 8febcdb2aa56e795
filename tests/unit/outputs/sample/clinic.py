"""A project full of people, whose every secret is known to the tests."""

from tests.lakehouse import Lakehouse

RULES = r"""
source: clinic
entities:
  patient:
    kind: snapshot
    key: [number]
    columns:
      number: {type: integer, min: 1000000}
      name: {type: text, required: true}
      email: {type: text, pattern: '[^@ ]+@[^@ ]+\.[a-z]+'}
      born_on: {type: date, required: true}
      diagnosis: text
      tier: text
  bill:
    key: [bill_no]
    version: seq
    deleted_when: op = 'D'
    where: op <> 'TEST'
    currency: {code: GBP}
    expected: {every: day, senders: [desk-*]}
    columns:
      bill_no: {type: text, pattern: 'B-\d{7}'}
      seq: integer
      op: text
      patient: integer
      billed_at: {type: timestamp, epoch: s}
      amount: {type: money, minor_units: true}
    parents:
      - {entity: patient, columns: [patient]}
  bank_line:
    kind: lines
    files_overlap: true
    currency: {column: currency}
    file: {encoding: cp1252, decimal_mark: ",", above_header: {account: 'Konto\W*(\d+)'}}
    columns:
      account: text
      booked_at: {type: timestamp, join: [Tag, Zeit]}
      text: text
      amount: money
      currency: {type: text, from: "Währung#2"}
business_checks:
  bills_vs_bank:
    ours: {from: gold.fct_bill, key: {column: id, extract: '\d+'}, amount: amount, currency: GBP, day: billed_at}
    theirs:
      from: silver.bank_line
      key: {column: text, extract: '(?i)bill ?(\d+)'}
      amount: amount
      currency: currency
      day: booked_at
"""  # noqa: E501

# `bill.patient` and `bill.bill_no` are called harmless, and are not.
CATALOG = """
entities:
  patient:
    columns:
      number: {personal: pseudonym}
      name: {personal: direct}
      email: {personal: direct}
      born_on: {personal: direct}
      diagnosis: {personal: sensitive}
      tier: {personal: none}
  bill:
    columns:
      bill_no: &none {personal: none}
      seq: *none
      op: *none
      patient: *none
      billed_at: *none
      amount: *none
  bank_line:
    columns:
      account: {personal: direct}
      booked_at: *none
      text: {personal: direct}
      amount: *none
      currency: *none
"""
MODELS = """
models:
  - name: fct_bill
    config:
      materialized: table
      meta:
        grain: id
        table_reason: queried often
        mirrors: {table: bill, key: {id: bill_no}, amounts: amount}
"""
FACT = """
select bill_no as id, billed_at, amount, tier
from {{ ref('bill') }} inner join {{ ref('patient_history') }} on patient = number
    and billed_at >= _valid_from and (billed_at < _valid_to or _valid_to is null)
"""
PEOPLE = range(40)
SECRETS = (
    *("Zebedee", "Quarrington", "mail.example", "1971-", "Quinsy", "Windlass", "55123987"),
    *("Undeclared", "Quarantined", "Excluded", "Retired", "Deleted", "Malformed", "Sender"),
    *(str(first + n) for first in (7300100, 8800100) for n in PEOPLE),
)
NOON = 1780315200  # 1 June 2026


def declare(root):
    house = Lakehouse(root, RULES)
    house.write("catalog/clinic.yml", CATALOG)
    house.write("dbt/models/models.yml", MODELS)
    house.write("dbt/models/fct_bill.sql", FACT)
    return house


def open_clinic(root):
    """Each person has a bill of 10.00 and as many pence as their place in line, and has paid it."""
    house = declare(root)
    house.drop("patient", "Sender-1", _patients("basic"), as_of="2026-06-01T00:00:00Z")
    house.drop("patient", "Sender-2", _patients("plus"), as_of="2026-06-02T00:00:00Z")
    house.drop("patient", "Sender-3", _patients("Retired"), as_of="2026-06-03T00:00:00Z")
    house.drop("patient", "Sender-4", _patients("gold"), as_of="2026-06-03", supersedes="Sender-3")

    header = "bill_no,seq,op,patient,billed_at,amount\n"
    bills = "".join(f"B-{8800100 + n},1,I,{7300100 + n}.0,{NOON},{1000 + n}\n" for n in PEOPLE)
    bills += f"B-0000001,1,I,7300100,{NOON},500\nB-0000001,2,D,Deleted,Deleted,Deleted\n"
    bills += f"B-0000002,1,I,7300100,Quarantined,1\nB-0000003,1,TEST,7300100,{NOON},Excluded\n"
    bills += "Malformed,row\n"
    house.drop("bill", "desk-Sender", header + bills, as_of="2026-06-01T18:00:00Z")
    house.drop("bill", "desk-Sender-quiet", header, as_of="2026-06-02T18:00:00Z")

    # The last bill is paid in two equal halves, of which the first download has only one.
    paid = [f"Bill {8800100 + n};10,{n:02}" for n in PEOPLE[:-1]]
    paid += ["bill8800139;0,39", "bill8800139;5,00", "bill8800139;5,00"]
    for name, lines in (("Sender-a", paid[:-1]), ("Sender-b", paid[-5:])):
        text = "Konto;55123987\nTag;Zeit;Währung;Text;Amount;Währung\n"
        text += "".join(f"2026-06-02;09:00;Undeclared;Jörg Windlass {x};GBP\n" for x in lines)
        house.drop("bank_line", name, {f"{name}.csv": text.encode("cp1252")}, rows=len(lines))
    house.run("--as-of", "2026-06-03", status=1)  # It has rows in quarantine.
    return house


def _patients(tier):
    return "number,name,email,born_on,diagnosis,tier,notes\n" + "".join(
        f"{7300100 + n},Zebedee Quarrington {n},zeb{n}@mail.example,1971-03-09,Quinsy,{tier},"
        "Undeclared\n"
        for n in PEOPLE
    )
