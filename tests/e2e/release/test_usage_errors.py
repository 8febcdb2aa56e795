import pytest

from tests.lakehouse import weir


@pytest.mark.parametrize(
    ("typed", "error"),
    [
        ("status --json --nope", "No such option"),
        ("--nope --json status", "No such option"),
        ("--json nope", "No such command"),
        ("--json", "Missing command"),
        ("guard nope --json", "No such command"),
        ("--json sql", "Missing argument"),
        ("break accept settled P-1 --json", "Missing option '--reason'"),
        ("demo --rows many --json", "Invalid value for '--rows'"),
        ("run --json --as-of", "requires an argument"),
    ],
)
def test_a_mistyped_command_prints_one_json_document_too(typed, error):
    said = weir(*typed.split())
    assert (said.status, said.json["ok"], said.json["problems"]) == (2, False, [])
    assert error in said.json["error"]
    assert error in said.err


@pytest.mark.parametrize("typed", ["status --nope", "status -- --json"])
def test_without_the_flag_it_prints_nothing_on_standard_output(typed):
    said = weir(*typed.split())
    assert (said.status, said.out) == (2, "")
