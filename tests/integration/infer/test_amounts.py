"""Rules that were proposed from one small file, and not edited, give the signed total of all."""

from decimal import Decimal

import pytest

from lakeweir.ingest.infer.interview import Interview
from lakeweir.ingest.infer.proposal import Request, adopt, propose
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from tests.lakehouse import Lakehouse
from tests.unit.ingest.infer.exports import EXPORTS, SURPRISES, files_of


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    lakehouse = Lakehouse(tmp_path_factory.mktemp("amounts"), "")
    project, amounts = load_project(Layout(lakehouse.root)), {}
    for number, name in enumerate(EXPORTS | SURPRISES):
        entity, texts = f"export_{number}", files_of(name)
        files = [lakehouse.write(f"{name}-{n}.csv", text) for n, text in enumerate(texts)]
        request = Request(entity, files[0], {}, None, None, is_snapshot=False)
        answers = {} if "EUR" in texts[0] else {"currency": "GBP"}
        proposal = propose(project, request, Interview(answers, None))
        adopt(project, proposal)
        amounts[name] = entity, proposal.amount
        for file in files:
            assert lakehouse.weir("deliver", entity, file).status == 0, file
    return lakehouse, amounts, lakehouse.weir("run", "--json").json


@pytest.mark.parametrize("name", EXPORTS | SURPRISES)
def test_the_signed_total_is_exact(loaded, name):
    lakehouse, amounts, _ = loaded
    entity, amount = amounts[name]
    total = lakehouse.value(f"select sum({amount}) from silver.{entity}")
    assert total == Decimal((EXPORTS | SURPRISES)[name][0])


def test_nothing_is_held_and_only_surprises_are_quarantined(loaded):
    lakehouse, amounts, run = loaded
    surprised = sorted(amounts[name][0] for name in SURPRISES)
    assert sorted((each["cause"], each["subject"]) for each in run["problems"]) == [
        ("MUCH_QUARANTINED", f"bronze_to_silver quarantine:{entity}") for entity in surprised
    ]
    quarantined = lakehouse.rows("select entity from silver.quarantine order by 1")
    assert quarantined == [(entity,) for entity in surprised]
