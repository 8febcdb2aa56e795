"""What holds for every module and stack, as written."""

import re

from tests.integration.infra.policy.breaking import broken_by, edit, remove, write
from tests.integration.infra.toolchain import STACKS

EXTRA, EVENTS = "stacks/foundation/extra.tf", "stacks/foundation/events.tf"
PRICES = {
    ("workspace", "nat_gateway"): "a month",
    ("workspace", "private_endpoints"): "a month",
    ("foundation", "lake_replication"): "a month",
    ("foundation", "daily_log_gb"): "",
    ("catalog", "warehouse_size"): "an hour",
}
"""The choices that cost money, and how long a stated price is for."""
_VALID = 'validation {\n condition = true\n error_message = "No."\n}'


def variable(*lines):
    return write(EXTRA, "\n".join(['variable "extra" {', *lines, "}\n"]))


def resource(kind, *lines):
    return write(EXTRA, "\n".join([f'resource "{kind}" "extra" {{', *lines, "}\n"]))


@broken_by(
    variable("type = string", _VALID),
    variable('description = "More."', _VALID),
    variable('description = "More."', "type = string"),
)
def every_variable_is_described_typed_and_validated(estate):
    for name, body in estate.source.named("variable"):
        assert body.get("description"), name
        assert "type" in body, name
        assert body["type"] == "bool" or body.get("validation"), name


@broken_by(write(EXTRA, 'output "extra" {\n value = 1\n}\n'))
def every_output_is_described(estate):
    assert [name for name, body in estate.source.named("output") if "description" not in body] == []


@broken_by(
    resource("databricks_schema", "force_destroy = true"),
    resource("databricks_schema", "force_destroy = var.careless"),
    edit("stacks/workspace/main.tf", "features {}", "features {\n x {\n force_delete = true\n}\n}"),
)
def nothing_is_destroyed_by_force(estate):
    declared = [*estate.source.blocks("resource"), *estate.source.blocks("provider")]
    assert not re.findall(r"'force_(?:destroy|delete)': (?!False)", str(declared))


@broken_by(edit("modules/storage/main.tf", "prevent_destroy = true", "prevent_destroy = false"))
def terraform_refuses_to_destroy_what_holds_data(estate):
    for kind in ("azurerm_resource_group", "azurerm_storage_account", "azurerm_storage_container"):
        for address, body in estate.source.resources(kind):
            assert any(each.get("prevent_destroy") for each in body.get("lifecycle", ())), address


@broken_by(
    edit(EVENTS, "[time_sleep.events_roles]", "[azurerm_role_assignment.events]"),
    edit(EVENTS, "in azurerm_role_assignment.events :", "in {} :"),
    edit("stacks/foundation/variables.tf", "default     = 180", "default = 0"),
)
def an_event_subscription_waits_for_its_roles_to_hold(estate):
    source = estate.source
    wait = dict(source.resources("time_sleep"))["time_sleep.events_roles"]
    assert "azurerm_role_assignment.events" in wait["triggers"]
    assert "var.role_wait_seconds" in wait["create_duration"]
    assert dict(source.named("variable"))["role_wait_seconds"]["default"] >= 120
    for address, body in source.resources("azurerm_eventgrid_*_subscription"):
        assert "${time_sleep.events_roles}" in body["depends_on"], address


@broken_by(
    resource("azurerm_key_vault_secret"),
    resource("azuread_application_password"),
    resource("databricks_token"),
    resource("terraform_data", "input = azurerm_storage_account.this.primary_access_key"),
    variable('description = "More."', "type = bool", "sensitive = true"),
    edit("stacks/workspace/main.tf", "features {}", 'client_secret = "x"\n features {}'),
)
def no_secret_is_made_read_or_asked_for(estate):
    source = estate.source
    kinds = [kind for block in ("resource", "data") for kind, _ in source.named(block)]
    assert [kind for kind in kinds if re.search("secret|password|token|_sas|_key$", kind)] == []
    assert [name for name, body in source.named("variable") if body.get("sensitive")] == []
    code = [list(source.blocks(block)) for block in ("resource", "provider", "locals", "output")]
    secret = r"_access_key\b|(?:primary|secondary)\w*_connection_string|client_secret|'token'"
    assert not re.findall(secret, str(code))


@broken_by(
    edit("stacks/workspace/variables.tf", "USD 37 a month", "little"),
    edit("envs/prod/workspace.tfvars", "USD 16 a month", "little"),
    edit("envs/prod/workspace.tfvars", "nat_gateway = false", ""),
)
def each_choice_that_costs_money_has_its_price_beside_it(estate):
    for (stack, name), period in PRICES.items():
        description = dict(estate.source.named("variable", stack))[name]["description"]
        paragraphs = estate.source.files[f"infra/envs/{estate.name}/{stack}.tfvars"].split("\n\n")
        chosen = "".join(each for each in paragraphs if re.search(rf"(?m)^{name} +=", each))
        price = rf"USD [\d.]+ (a GB )?{period}"
        assert re.search(price, description), name
        assert re.search(price, chosen), name


@broken_by(
    edit("envs/prod/workspace.tfvars", "nat_gateway = false", "nat_gateway = true"),
    edit("stacks/workspace/variables.tf", "default     = false", "default = true"),
)
def what_bills_while_idle_is_off_until_it_is_chosen(estate):
    variables = dict(estate.source.named("variable", "workspace"))
    chosen = estate.source.tfvars(estate.name, "workspace")
    for name in ("nat_gateway", "private_endpoints"):
        assert (variables[name]["default"], chosen[name]) == (False, False)


@broken_by(
    edit("envs/prod/catalog.tfvars", 'environment = "prod"', 'environment = "dev"'),
    remove("infra/envs/prod/bootstrap.tfvars"),
)
def every_stack_has_variables_that_name_the_environment(estate):
    named = {estate.source.tfvars(estate.name, stack).get("environment") for stack in STACKS}
    assert named == {estate.name}


@broken_by(
    edit("stacks/catalog/versions.tf", "use_azuread_auth = true", "use_azuread_auth = false"),
    edit("stacks/workspace/versions.tf", "container_name ", 'storage_account_name = "one"\nx '),
    write(EXTRA, 'data "terraform_remote_state" "dev" {\n}\n'),
)
def a_stack_is_told_where_its_state_is_and_reads_no_other(estate):
    for stack in STACKS:
        (settings,) = estate.source.blocks("terraform", stack)
        expected = {"azurerm": {"container_name": "tfstate", "use_azuread_auth": True}}
        assert settings["backend"] == [expected]
    assert "terraform_remote_state" not in dict(estate.source.named("data"))
