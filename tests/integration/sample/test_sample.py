"""`weir sample --masked`, from one lake into another."""

import shutil
from decimal import Decimal

import pyarrow.parquet as pq
import pytest

from lakeweir.ingest.manifest import parse_manifest
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.ingest.verify.admit import refuse_synthetic
from tests.unit.outputs.sample.clinic import SECRETS, declare, open_clinic

KEY = "a made-up key, of more than 32 characters"


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    return open_clinic(tmp_path_factory.mktemp("clinic"))


def take(house, folder, *options, key=KEY):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WEIR_MASK_KEY", key)
        return house.weir("sample", "--masked", "--out", folder, *options)


@pytest.fixture(scope="module")
def whole(clinic, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    said = take(clinic, folder, "--json")
    assert said.status == 0, said.err
    return folder, said


@pytest.fixture(scope="module")
def dev(whole, tmp_path_factory):
    house = declare(tmp_path_factory.mktemp("dev"))
    shutil.copytree(whole[0], house.root / "landing")
    return house, house.run()


def contents(folder):
    return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def rows(folder, entity):
    files = sorted(folder.glob(f"{entity}/*/*.parquet"))
    return [row for file in files for row in pq.read_table(file).to_pylist()]


def test_the_sample_loads_into_a_second_project_with_a_green_ladder(dev):
    house, report = dev
    assert list(report["rungs"].values()) == ["PASS"] * 4 + ["NOT_CHECKED", "PASS"]
    assert house.rows("from silver.quarantine") == []


def test_joins_history_and_money_are_as_in_the_real_lake(clinic, dev):
    house, _ = dev
    by_tier = "select tier, count(*), sum(amount) from gold.fct_bill group by 1"
    assert house.rows(by_tier) == [("basic", 40, Decimal("407.80"))]
    for query in (
        "select tier, _valid_from, count(*) from silver.patient_history group by all order by all",
        "select booked_at, amount, currency from silver.bank_line order by all",
        "select billed_at, amount from silver.bill order by all",
    ):
        assert house.rows(query) == clinic.rows(query)


def test_no_personal_value_and_no_key_is_in_any_byte_or_name_or_message(whole):
    folder, said = whole
    written = [f"{name} {content.decode('latin-1')}" for name, content in contents(folder).items()]
    unpacked = [str(rows(folder, entity)) for entity in ("patient", "bill", "bank_line")]
    text = "\n".join([*written, *unpacked, said.out, said.err])
    assert "basic" in text
    assert [secret for secret in (*SECRETS, KEY) if secret in text] == []


def test_it_says_what_it_did_to_each_column_and_on_whose_account(whole):
    _, said = whole
    assert {m["column"]: (m["treatment"], m["because_of"]) for m in said.json["masked"]} == {
        "bank_line.account": ("hashed", "bank_line.account"),
        "bank_line.text": ("hashed", "bank_line.text"),
        "bill.bill_no": ("hashed", "bank_line.text"),
        "bill.patient": ("hashed", "patient.number"),
        "patient.born_on": ("fixed", "patient.born_on"),
        "patient.diagnosis": ("dropped", "patient.diagnosis"),
        "patient.email": ("hashed", "patient.email"),
        "patient.name": ("hashed", "patient.name"),
        "patient.number": ("hashed", "patient.number"),
    }


def test_every_manifest_has_the_fingerprint_that_prod_refuses(whole):
    folder, said = whole
    manifests = [parse_manifest(file.read_bytes()) for file in folder.rglob("*.manifest.json")]
    assert [each.fingerprint for each in manifests] == [said.json["fingerprint"]] * 7
    with pytest.raises(NotAcceptedError, match="prod takes no synthetic data"):
        refuse_synthetic(manifests[0], "prod")


def test_one_key_gives_one_sample_and_another_key_shares_nothing_with_it(clinic, whole, tmp_path):
    folder, said = whole
    assert "bill.patient" in take(clinic, tmp_path / "again").out
    assert contents(tmp_path / "again") == contents(folder)
    other = take(clinic, tmp_path / "other", "--json", key=KEY.upper())
    assert other.json["fingerprint"] != said.json["fingerprint"]
    ours, theirs = ({r["name"] for r in rows(f, "patient")} for f in (folder, tmp_path / "other"))
    assert ours.isdisjoint(theirs)


def test_a_share_keeps_each_bill_with_its_patient_and_its_payments(clinic, tmp_path):
    assert take(clinic, tmp_path, "--percent", "30").status == 0
    bills = [bill for bill in rows(tmp_path, "bill") if bill["amount"] not in (None, "500")]
    assert 4 < len(bills) < 20
    assert {bill["patient"] for bill in bills} < {p["number"] for p in rows(tmp_path, "patient")}
    paid = {"".join(filter(str.isdigit, line["text"])) for line in rows(tmp_path, "bank_line")}
    assert paid == {bill["bill_no"].removeprefix("B-") for bill in bills}


def test_a_sample_is_refused_while_the_tables_lag_behind_the_rules(clinic, tmp_path):
    edited = clinic.copy_to(tmp_path / "edited")
    edited.edit("rules/rules.yml", "min: 1000000", "min: 7300120")
    said = take(edited, tmp_path / "sample")
    assert (said.status, "Run `weir run` first" in said.err) == (1, True)
    assert not (tmp_path / "sample").exists()


@pytest.mark.parametrize(
    ("folder", "key", "message"),
    [
        ("new", "", "Set WEIR_MASK_KEY"),
        ("new", "guessable", "at least 32 characters"),
        ("rules", KEY, "not an empty folder"),
        ("landing/sample", KEY, "this project's own landing"),
    ],
)
def test_a_weak_key_or_a_wrong_folder_is_refused(clinic, folder, key, message):
    said = take(clinic, clinic.root / folder, key=key)
    assert said.status == 2
    assert message in said.err
