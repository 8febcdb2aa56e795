"""The catalog stack as written. It cannot be planned without a workspace."""

import re

from tests.integration.infra.policy.breaking import broken_by, edit, write

ISOLATION = {
    "databricks_catalog": "ISOLATED",
    "databricks_credential": "ISOLATION_MODE_ISOLATED",
    "databricks_external_location": "ISOLATION_MODE_ISOLATED",
    "databricks_storage_credential": "ISOLATION_MODE_ISOLATED",
}
EXTRA, MAIN = "stacks/catalog/extra.tf", "stacks/catalog/main.tf"
GRANTS, STORAGE = "stacks/catalog/grants.tf", "stacks/catalog/storage.tf"
WAREHOUSE = "stacks/catalog/warehouse.tf"


def privileges_of(estate, role):
    """By securable, with the lists that they are built from spelt out."""
    lists = {name: str(estate.source.local("catalog", name)) for name in ("reading", "writing")}
    held = {}
    for securable, by_role in estate.source.local("catalog", "privileges").items():
        text = str(by_role.get(role, ""))
        for name in ("writing", "reading"):
            text = text.replace(f"local.{name}", lists[name])
        if privileges := set(re.findall("[A-Z][A-Z_]+", text)):
            held[securable] = privileges
    return held


@broken_by(
    edit(MAIN, '"ISOLATED"', '"OPEN"'),
    edit(STORAGE, 'isolation_mode = "ISOLATION_MODE_ISOLATED"', ""),
    write(EXTRA, 'resource "databricks_workspace_binding" "dev" {\n}\n'),
)
def everything_is_bound_to_its_own_workspace_only(estate):
    for kind, mode in ISOLATION.items():
        assert {body.get("isolation_mode") for _, body in estate.source.resources(kind)} == {mode}
    assert not estate.source.resources("*_binding")


@broken_by(
    edit(MAIN, '"${local.lake}_lakehouse"', '"lakehouse"'),
    edit(STORAGE, '"${local.lake}_job"', '"job"'),
    edit(STORAGE, "@${local.lake}.dfs", "@booksdev.dfs"),
)
def its_names_and_locations_follow_from_its_own_lake(estate):
    local = dict(estate.source.named("locals", "catalog"))
    names = [each["name"] for each in (*local["catalogs"].values(), *local["locations"].values())]
    names += [local["storage_credential"], local["service_credential"]]
    ((_, location),) = estate.source.resources("databricks_external_location")
    assert local["lake"] == "${module.settings.names.storage}"
    assert [name for name in names if not name.startswith("${local.lake}_")] == []
    assert "@${local.lake}.dfs." in location["url"]


@broken_by(
    edit(GRANTS, 'analysts  = ["USE_CATALOG"]', "analysts = local.reading"),
    edit(GRANTS, 'personal_data_readers = ["READ_FILES"]', 'analysts = ["READ_FILES"]'),
    edit(GRANTS, '["gold"].name', '["silver"].name'),
    write(EXTRA, 'resource "databricks_grant" "more" {\n principal = one(var.analysts)\n}\n'),
)
def analysts_read_gold_only(estate):
    grants = dict(estate.source.resources("databricks_grant*"))
    assert privileges_of(estate, "analysts") == {
        "main_catalog": {"USE_CATALOG"},
        "gold": {"USE_SCHEMA", "SELECT"},
    }
    assert grants["databricks_grants.gold"]["schema"].endswith('this["gold"].name}')
    assert {body["principal"] for body in grants.values() if "principal" in body} == {
        "${local.job}"
    }


@broken_by(
    edit(GRANTS, 'engineers = ["USE_CATALOG"]', "engineers = local.writing"),
    edit(GRANTS, "job       = local.writing", "job = local.reading"),
)
def only_the_job_writes(estate):
    roles = estate.source.local("catalog", "roles")
    held = {role: privileges_of(estate, role)["main_catalog"] for role in roles}
    assert [role for role in roles if held[role] & {"MODIFY", "ALL_PRIVILEGES"}] == ["job"]


@broken_by(
    edit(GRANTS, 'engineers = ["USE_CATALOG"]', "engineers = local.reading"),
    edit(GRANTS, 'personal_data_readers = ["READ_FILES"]', 'engineers = ["READ_FILES"]'),
    edit(GRANTS, '["silver", "ops"]', '["silver", "ops", "bronze"]'),
)
def engineers_read_only_the_schemas_that_are_masked(estate):
    schemas = dict(estate.source.resources("databricks_grants"))["databricks_grants.silver_and_ops"]
    assert privileges_of(estate, "engineers") == {
        "main_catalog": {"USE_CATALOG"},
        "gold": {"USE_SCHEMA", "SELECT"},
        "silver_and_ops": {"USE_SCHEMA", "SELECT"},
    }
    assert re.findall(r"\w+", schemas["for_each"].partition("?")[2]) == ["silver", "ops"]


@broken_by(
    edit("envs/prod/catalog.tfvars", '"2X-Small"', '"Small"'),
    edit("envs/prod/catalog.tfvars", "auto_stop_minutes = ", "auto_stop_minutes = 2"),
    edit(WAREHOUSE, "enable_serverless_compute = true", "enable_serverless_compute = false"),
    edit(WAREHOUSE, "max_num_clusters          = 1", "max_num_clusters = 4"),
    edit(WAREHOUSE, "= var.auto_stop_minutes", "= 120"),
)
def the_warehouse_is_the_smallest_serverless_one_and_soon_stops(estate):
    ((_, warehouse),) = estate.source.resources("databricks_sql_endpoint")
    chosen = estate.source.tfvars(estate.name, "catalog")
    assert (warehouse["enable_serverless_compute"], warehouse["max_num_clusters"]) == (True, 1)
    assert warehouse["cluster_size"] == "${var.warehouse_size}"
    assert warehouse["auto_stop_mins"] == "${var.auto_stop_minutes}"
    assert chosen["warehouse_size"] == "2X-Small"
    assert 1 <= chosen["auto_stop_minutes"] <= 5


@broken_by(edit(WAREHOUSE, "module.settings.tags", "{}"), edit(MAIN, "module.settings.tags", "{}"))
def the_warehouse_and_the_catalogs_carry_the_tags(estate):
    for kind in ("databricks_sql_endpoint", "databricks_catalog"):
        assert "module.settings.tags" in str(estate.source.resources(kind))
