"""The right to use notebooks, and predictive optimization."""

import pytest

from lakeweir.core.ports import RefusedError
from lakeweir.guard.ports import Kind
from tests.integration.adapters.compute.scenes import only
from tests.standins.databricks.compute_api import ADMIN, GUARD, OWNER
from tests.standins.databricks.compute_api_rights import ACCESS

ANN, SQL = "ann@example.com", "databricks-sql-access"


def test_only_admins_keep_notebooks_and_no_other_entitlement_changes(
    compute_api, workspace, server
):
    rights, holders = workspace.rights, ("users", "engineers", ANN, ADMIN)
    rights.entitlements |= {name: {ACCESS, SQL} for name in holders} | {"analysts": {SQL}}
    found = compute_api.survey(Kind.ACCESS)
    names = ["of the group users", "of the group engineers", f"of {ANN}"]
    assert [each.name for each in found] == names
    for is_held in (False, True):
        for each in found:
            compute_api.change(each, {ACCESS: is_held})
            assert compute_api.controls(each) == {ACCESS: is_held}
        may = [rights.may_use_notebooks(user) for user in (ANN, ADMIN, GUARD)]
        assert may == [is_held, True, True]
        assert rights.entitlements[ANN] - {ACCESS} == {SQL}
    assert not server.calls("ServicePrincipals|admin")


def test_catalogs_are_those_of_this_workspace_that_are_on_and_may_be_changed(
    compute_api, workspace
):
    add = workspace.rights.add_catalog
    add("own", owner=GUARD)
    add("books", owner="_workspace_admins_books_123")
    add("managed", owner=OWNER, managers=[GUARD], optimization="ENABLE")
    add("theirs", owner=OWNER)
    add("shared", owner=GUARD, isolation_mode="OPEN")
    add("off", owner=GUARD, optimization="DISABLE")
    found = compute_api.survey(Kind.CATALOG)
    saved = {each.name: compute_api.controls(each)["predictive_optimization"] for each in found}
    assert saved == {"own": "INHERIT", "books": "INHERIT", "managed": "ENABLE"}
    for each in found:
        compute_api.change(each, {"predictive_optimization": "DISABLE"})
    assert compute_api.survey(Kind.CATALOG) == []


def test_a_catalog_that_has_passed_out_of_reach_is_refused_for_good(compute_api, workspace, server):
    catalog = workspace.rights.add_catalog("books", owner=GUARD)
    compute, catalog.settings["owner"] = only(compute_api, Kind.CATALOG), OWNER
    server.fail("catalogs/books", 403)
    with pytest.raises(RefusedError, match="does not have MANAGE"):
        compute_api.change(compute, {"predictive_optimization": "INHERIT"})
