"""On a laptop, a pull that failed stays in view until one succeeds."""

import pytest

from tests.integration.pull.pulling import rules_with


def causes(pulling):
    said = pulling.weir("status", "--json")
    return [(each["cause"], each["detail"]) for each in said.json["problems"]]


@pytest.mark.parametrize("fixed", ["the folder comes", "the pull is taken away"])
def test_status_shows_a_failed_pull_until_it_is_fixed(pulling, fixed):
    pulling.declare({"kind": "folder", "folder": "inbox"})
    assert pulling.weir("pull").status == 3
    ((cause, detail),) = causes(pulling)
    assert (cause, "inbox cannot be listed" in detail) == ("PULL_FAILED", True)
    if fixed == "the folder comes":
        (pulling.root / "inbox").mkdir()
        assert pulling.weir("pull").status == 0
    else:
        pulling.write("rules/rules.yml", rules_with())
    assert causes(pulling) == []
