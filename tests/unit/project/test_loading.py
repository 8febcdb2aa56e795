"""Project files as people write them, and where their faults are said to be."""

import pytest

from tests.lakehouse import Lakehouse, weir

RULES = """\
source: shop
entities:
  payment:
    key: [id]
    columns:
      id: {type: text, required: true}
      country: {type: text, required: true, allowed: [NO, 007, 1.10, null, yes]}
"""
AS_PEOPLE_WRITE_IT = {
    "byte-order mark and CRLF": "\ufeff" + RULES.replace("\n", "\r\n"),
    "UTF-16": RULES.encode("utf-16"),
    "document markers": f"---\n{RULES}...\n",
    "one key without brackets": RULES.replace("[id]", "id"),
    "block list": RULES.replace("[id]", "\n    - id  # the sender's"),
    "quotes and capitals": RULES.replace("text", '"Text"').replace("true", "Yes"),
    "keys with nothing under them": RULES + "    checks:\n    # - name: x\n    file:\npull: ~\n",
    "anchor": RULES.replace("id: {", "id: &a {").replace(
        "type: text, required: true, a", "<<: *a, a"
    ),
    "anchors": RULES.replace("id: {", "id: &a {").replace(
        "type: text, required: true, a", "<<: [*a, {type: date}], a"
    ),
}


def test_allowed_values_stay_the_text_that_was_written(load):
    country = load(RULES).entities["payment"].columns["country"]
    assert country.allowed == ("NO", "007", "1.10", "null", "yes")


@pytest.mark.parametrize("rules", AS_PEOPLE_WRITE_IT.values(), ids=AS_PEOPLE_WRITE_IT)
def test_rules_mean_the_same_however_the_yaml_is_written(load, rules):
    assert load(rules).entities["payment"].model_dump() == (
        load(RULES).entities["payment"].model_dump()
    )


def test_check_reports_every_problem_at_once_with_file_and_line(tmp_path):
    rules = """\
        source: shop
        entities:
          payment:
            key: [paymnet_id]
            columns:
              payment_id: text
              amount: {type: money, requierd: true}
              fee: mony
            checks:
              - {name: small_fee, expect: fee < 1}
              - {name: positive, expect: amout > 0}
        """
    house = Lakehouse(tmp_path, rules, "name: test\ntimezon: UTC")
    house.write("rules/other.yaml", "source: other\nentities:\n  payment: {}\n  Bad Name: 1")
    said = house.weir("check", "--json")
    assert said.status == 2
    expected = [
        ("rules/other.yaml", 3, "columns: is required"),
        ("rules/other.yaml", 4, "'Bad Name' must be lower-case words"),
        ("rules/other.yaml", 4, "expected `key: value` pairs"),
        ("rules/rules.yml", 3, "is also declared in rules/other.yaml"),
        ("weir.yml", 2, "did you mean 'timezone'?"),
    ]
    assert_reported(said, expected)

    (tmp_path / "rules/other.yaml").unlink()
    expected = [
        ("rules/rules.yml", 4, "no column 'paymnet_id'; did you mean 'payment_id'?"),
        ("rules/rules.yml", 7, "unknown key; did you mean 'required'?"),
        ("rules/rules.yml", 7, "money needs a currency"),
        ("rules/rules.yml", 8, "found 'mony'"),
        ("rules/rules.yml", 11, "no column amout; did you mean 'amount'?"),
        ("weir.yml", 2, "did you mean 'timezone'?"),
    ]
    assert_reported(house.weir("check", "--json"), expected)


def assert_reported(said, expected):
    for problem, (file, line, message) in zip(said.json["problems"], expected, strict=True):
        assert (problem["file"], problem["line"]) == (file, line)
        assert message in problem["message"]
        assert f"{file}:{line}: {problem['message']}" in said.err


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("source: shop", "source: shop\nplul: []", 2, "did you mean 'pull'?"),
        ("key:", "keys:", 4, "did you mean 'key'?"),
        ("[id]", "[id]\n    file: {encodng: cp1252}", 5, "did you mean 'encoding'?"),
        ("[id]", "[id]\n    checks: [{name: a, expect: true, sverity: warn}]", 5, "'severity'?"),
        ("allowed", "form", 7, "did you mean 'from'?"),
        ("country:", "id:", 7, "columns.id: is given twice"),
        ("country:", "Country Code:", 7, "write 'Country Code' as country_code"),
        ("{type: text, required: true}", "", 6, "expected `key: value` pairs, found nothing"),
        ("required: true}", "required: maybe}", 6, "found 'maybe'"),
        ("[id]", "[id]\n    currency: {}", 5, "give either {column: NAME} or {code: GBP}"),
        ("[id]", "[id]\n    file: {encoding: klingon}", 5, "'klingon' is not an encoding"),
        ("[id]", "[id]\n    file: {delimiter: ':'}", 5, "or tab, found ':'"),
        ("[id]", "[id]\n    file: {timezone: BST}", 5, "'BST' is not a time zone"),
        ("    key", "\tkey", 4, "found a tab"),
        ("[id]", "[id", 5, "while parsing a flow sequence on line 4"),
        ("entities:", "---\nentities:", 2, "expected a single document"),
        (RULES, "- a list", 1, "expected `key: value` pairs"),
    ],
)
def test_one_slip_is_one_problem_on_its_line(problems, old, new, line, message):
    (problem,) = problems(RULES.replace(old, new))
    assert problem.startswith(f"rules/rules.yml:{line}: ")
    assert message in problem


def test_a_file_in_another_encoding_says_so(problems):
    (problem,) = problems(f"# Café\n{RULES}".encode("cp1252"))
    assert "not UTF-8" in problem


@pytest.mark.parametrize("settings", ["", "---\n", "# soon\n", "name:"])
def test_a_project_needs_a_name(problems, settings):
    assert problems(RULES, settings) == ["weir.yml:1: name: is required"]


def test_an_entitys_time_zone_is_its_own_or_the_projects(load):
    settings = "name: test\ntimezone: europe/london"
    assert load(RULES, settings).timezone_of("payment") == "Europe/London"
    own = RULES + "    file: {timezone: Europe/Malta}"
    assert load(own, settings).timezone_of("payment") == "Europe/Malta"


def test_rules_are_found_in_subfolders_and_editors_copies_are_not(load, tmp_path):
    house = Lakehouse(tmp_path)
    house.write("rules/old.yml/bank.YAML", RULES.replace("payment", "transfer"))
    for copy in (".ipynb_checkpoints/rules.yml", ".#rules.yml", "rules.yml~"):
        house.write(f"rules/{copy}", RULES)
    assert list(load(RULES).entities) == ["payment", "transfer"]


def test_a_command_finds_the_project_that_it_is_in(load, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "No weir.yml in" in weir("delivery", "list").err
    monkeypatch.chdir(load(RULES).layout.rules)
    assert weir("delivery", "list", "--json").json == []
