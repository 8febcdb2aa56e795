EMAIL, TOWN = ("Their address.", "direct"), ("Their town.", "none")


def test_a_description_holds_for_every_copy_in_every_layer(sketch):
    sketch.model("step", "select email as mail, town, owed from silver.person", kind="ephemeral")
    sketch.model("near", "select * from __dbt__cte__step", reads=("step",))
    sketch.model("far", "select cast(mail as text) as m, owed from gold.near", reads=("near",))
    bronze = sketch.said("bronze.person", "email_address")
    assert bronze["e_mail_address"] == bronze["email_address"] == EMAIL
    assert sketch.table("silver.person").columns[1].made_from == ("bronze.person.e_mail_address",)
    assert sketch.said("set_aside.person")["email"] == sketch.said("gold.far")["m"] == EMAIL
    near, far = sketch.table("gold.near"), sketch.table("gold.far")
    assert (near.upstream, near.columns[0].made_from) == (
        ("silver.person",),
        ("silver.person.email",),
    )
    assert (far.source, far.personal, far.columns[1].is_money) == ("The CRM", "direct", True)
    assert sketch.problems() == []


def test_sources_that_disagree_hand_nothing_down_and_the_worst_is_assumed(sketch):
    sketch.model(
        "m", "select coalesce(town, email) as a, coalesce(town, '?') as b from silver.person"
    )
    assert sketch.said("gold.m") == {"a": (None, "direct"), "b": TOWN}


def test_a_computed_column_is_not_personal_only_if_nothing_unclassified_goes_into_it(sketch):
    sketch.edit("catalog/people.yml", "debt., personal: none", "debt.")
    sketch.model("m", "select upper(town) as a, -owed as b, count(*) as n from silver.person")
    assert sketch.said("gold.m") == {"a": (None, "none"), "b": (None, None), "n": (None, "none")}
    assert sketch.table("gold.m").personal is None


def test_the_catalog_outranks_dbt_which_outranks_what_is_inherited(sketch):
    described = {"email": "From dbt.", "town": "From dbt."}
    sketch.model("m", "select email, town from silver.person", columns=described, description="M.")
    sketch.write("catalog/m.yml", "models: {m: {columns: {town: Ours., EMAIL: {personal: none}}}}")
    assert sketch.said("gold.m") == {"email": ("From dbt.", "none"), "town": ("Ours.", "none")}
    assert sketch.table("gold.m").meaning == "M."


def test_raw_records_are_as_personal_as_what_they_can_quote(sketch):
    aside, bronze = sketch.said("set_aside.person"), sketch.said("bronze.person", "extra")
    assert [aside[c][1] for c in ("_raw_record", "_fault", "_delivery")] == ["direct"] * 2 + [
        "none"
    ]
    assert (bronze["_malformed"][1], bronze["extra"][1]) == ("direct", None)


def test_a_seed_is_unclassified_until_somebody_says(sketch):
    sketch.model("staff", "Name,Desk\nAnn,1\n", reads=(), kind="seed", file="seeds/staff.csv")
    sketch.write("catalog/m.yml", "models: {staff: {columns: {desk: {personal: none}}}}")
    assert sketch.said("gold.staff") == {"name": (None, None), "desk": (None, "none")}


def test_all_personal_data_upstream_flows_into_what_cannot_be_traced(sketch):
    sketch.model("m", "select columns('.*') from silver.person")
    sketch.model("n", "select * from gold.m", reads=("m",))
    assert sketch.said("gold.m", "any") == sketch.said("gold.n", "any") == {"any": (None, "direct")}


def test_so_it_does_into_a_column_that_only_the_warehouse_knows(sketch):
    sketch.model("m", "select town from silver.person")
    assert sketch.said("gold.m", "added_by_hook") == {
        "town": TOWN,
        "added_by_hook": (None, "direct"),
    }
