from contextlib import closing

import pytest

from lakeweir.adapters.databricks.administration import Administration
from lakeweir.adapters.databricks.sign_in import workspace_client
from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.core.ports import RefusedError
from tests.standins.azure.identity import MadeUpCredential, require_databricks_token
from tests.standins.databricks.metastore import Metastore
from tests.standins.rest import RestServer

GUARD, DEPLOYER = "11111111-2222-3333-4444-000000000001", "11111111-2222-3333-4444-000000000002"
ENTITLEMENTS = {"workspace-access", "databricks-sql-access"}
EARLIER, THIS = 1, 2
KINDS = ("catalog", "external_location", "storage_credential", "credential")


def leading_to(lake, kind):
    """An isolated object's fields, as the catalog stack of that lake sets them."""
    url = f"abfss://catalog@{lake}.dfs.core.windows.net/"
    if kind == "catalog":
        return {"storage_root": url, "isolation_mode": "ISOLATED"}
    connector = f"/subscriptions/0/resourcegroups/{lake}/providers/Microsoft.Databricks/a/b"
    identity = {"azure_managed_identity": {"access_connector_id": connector}}
    target = {"url": url} if kind == "external_location" else identity
    return target | {"isolation_mode": "ISOLATION_MODE_ISOLATED"}


@pytest.fixture
def server():
    with closing(RestServer(require_databricks_token)) as server:
        yield server


@pytest.fixture
def here(server):
    return Metastore().mount(server, number=THIS)


@pytest.fixture
def earlier(here):
    with closing(RestServer()) as server:
        return here.metastore.mount(server, number=EARLIER)


@pytest.fixture
def administration(server, here):
    return Administration(workspace_client(server.url, MadeUpCredential()))


def test_a_stranger_is_added_entitled_and_made_an_admin(administration, here):
    here.directory.add(DEPLOYER, "deployer", is_admin=True)
    administration.make_admin(GUARD, "guard")
    guard = here.directory.principals[GUARD]
    assert (guard.name, guard.entitlements, guard.is_admin) == ("guard", ENTITLEMENTS, True)
    assert guard.is_active


def test_making_an_admin_again_writes_nothing(administration, server):
    administration.make_admin(GUARD, "guard")
    before = server.writes
    administration.make_admin(GUARD, "guard")
    assert server.writes == before


def test_a_deactivated_admin_is_made_active_again(administration, here):
    held = {"allow-cluster-create"}
    guard = here.directory.add(GUARD, "g", is_admin=True, is_active=False, entitlements=set(held))
    administration.make_admin(GUARD, "guard")
    assert (guard.is_active, guard.is_admin) == (True, True)
    assert guard.entitlements == ENTITLEMENTS | held


@pytest.mark.parametrize("step", ["ServicePrincipals/", "Groups$", "Groups/"])
def test_a_second_call_finishes_what_a_failed_one_began(administration, here, server, step):
    server.fail(step, 500)
    with pytest.raises(ServiceError, match="could not make guard an admin"):
        administration.make_admin(GUARD, "guard")
    guard = here.directory.principals[GUARD]
    assert not guard.is_admin
    administration.make_admin(GUARD, "guard")
    assert (guard.is_active, guard.is_admin, guard.entitlements) == (True, True, ENTITLEMENTS)


def test_a_failed_look_up_is_not_taken_for_a_no(administration, server):
    server.fail("ServicePrincipals", 403)
    with pytest.raises(ServiceError, match="could not make guard an admin"):
        administration.make_admin(GUARD, "guard")
    assert server.writes == []


@pytest.mark.parametrize("kind", KINDS)
def test_what_an_earlier_workspace_left_is_bound_to_this_one(administration, earlier, kind):
    neighbour = earlier.create(kind, "booksprod_one", **leading_to("booksprod", kind))
    survivor = earlier.create(kind, "booksdev_one", **leading_to("booksdev", kind))
    assert administration.reclaim(f"databricks_{kind}", "booksdev_one")
    assert administration.reclaim(f"databricks_{kind}", "booksdev_one")
    assert (survivor.workspaces, neighbour.workspaces) == ({EARLIER, THIS}, {EARLIER})


@pytest.mark.parametrize("kind", [*KINDS, "schema"])
def test_an_empty_metastore_has_nothing_to_reclaim(administration, server, kind):
    name = "booksdev_one.gold" if kind == "schema" else "booksdev_one"
    assert not administration.reclaim(f"databricks_{kind}", name)
    assert not server.writes


def test_a_schema_is_found_once_its_catalog_is_reclaimed(administration, earlier):
    earlier.create("catalog", "booksdev_one", **leading_to("booksdev", "catalog"))
    earlier.create("schema", "booksdev_one.gold")
    with pytest.raises(RefusedError, match="not accessible in current workspace"):
        administration.reclaim("databricks_schema", "booksdev_one.gold")
    administration.reclaim("databricks_catalog", "booksdev_one")
    assert administration.reclaim("databricks_schema", "booksdev_one.gold")
    assert not administration.reclaim("databricks_schema", "booksdev_one.silver")


def test_what_a_failed_apply_left_open_is_adopted_without_a_binding(
    administration, earlier, server
):
    fields = leading_to("booksdev", "catalog") | {"isolation_mode": "OPEN"}
    earlier.create("catalog", "booksdev_one", **fields)
    assert administration.reclaim("databricks_catalog", "booksdev_one")
    assert not server.writes


@pytest.mark.parametrize("lake", ["booksprod", "booksdev2", None])
@pytest.mark.parametrize("kind", KINDS)
def test_a_namesake_that_leads_elsewhere_is_left_alone(administration, earlier, server, kind, lake):
    earlier.create(kind, "booksdev_one", **(leading_to(lake, kind) if lake else {}))
    with pytest.raises(UsageError, match="not to the lake booksdev"):
        administration.reclaim(f"databricks_{kind}", "booksdev_one")
    assert not server.writes


def test_another_deployer_needs_the_right_to_manage(administration, earlier, here):
    survivor = earlier.create("catalog", "booksdev_one", **leading_to("booksdev", "catalog"))
    here.signed_in = DEPLOYER
    with pytest.raises(RefusedError, match="catalog booksdev_one exists, and is not yours"):
        administration.reclaim("databricks_catalog", "booksdev_one")
    survivor.grants[DEPLOYER] = {"MANAGE"}
    assert administration.reclaim("databricks_catalog", "booksdev_one")


def test_an_outage_is_not_taken_for_an_empty_metastore(administration, server):
    server.fail("catalogs", 500)
    with pytest.raises(ServiceError, match="could not reclaim the catalog booksdev_one"):
        administration.reclaim("databricks_catalog", "booksdev_one")
