"""`weir compile`: what it prints is what a run does, so that a user can leave with it."""


def test_the_script_builds_the_same_silver_as_a_run(shop):
    built = shop.contents("silver", "set_aside")
    script = shop.weir("compile").out
    for entity in ("sale", "item"):
        shop.damage(f"drop view staging.{entity}")
        shop.damage(f"drop table silver.{entity}; drop table set_aside.{entity}")
    shop.damage(script)
    assert shop.contents("silver", "set_aside") == built


def test_one_entity_is_compiled_for_databricks_with_no_template_left_in_it(built_shop):
    said = built_shop.weir("compile", "sale", "--engine", "Databricks", "--json").json
    (script,) = said["entities"].values()
    assert (said["engine"], "{{" in script, "cluster by" in script) == ("databricks", False, True)


def test_an_unknown_entity_is_refused_with_the_nearest(built_shop):
    said = built_shop.weir("compile", "sales")
    assert (said.status, said.err.strip()) == (2, "No entity 'sales'; did you mean 'sale'?")
