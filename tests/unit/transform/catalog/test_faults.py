CLASSES = "give it `personal`: none, pseudonym, direct or sensitive"
ASKED = "which catalog_complete asks for"


def test_an_entry_with_nothing_behind_it_fails_with_its_line_and_the_nearest_name(sketch):
    sketch.model("towns", "select town from silver.person")
    sketch.write(
        "catalog/m.yml", "models:\n  towns:\n    columns:\n      twon: x\n  town: {}\n  person: {}"
    )
    assert sketch.problems() == [
        "catalog/m.yml:4: models.towns.columns.twon: no such column in dbt/models/towns.sql; "
        "did you mean 'town'?",
        "catalog/m.yml:5: models.town: no such dbt model; did you mean 'towns'?",
        "catalog/m.yml:6: models.person: comes from the rules; describe it under entities.person",
    ]


def test_a_broken_glossary_link_fails(sketch):
    links = "".join(
        f"      - {link}\n"
        for link in ("person.owed", "persn.owed", "person.owd", "silver.person.owed")
    )
    sketch.write("catalog/g.yml", f"glossary:\n  Debt:\n    meaning: x\n    columns:\n{links}")
    assert sketch.problems() == [
        "catalog/g.yml:6: glossary.Debt.columns[1]: no entity or model 'persn'; "
        "did you mean 'person'?",
        "catalog/g.yml:7: glossary.Debt.columns[2]: person has no column 'owd'; "
        "did you mean 'owed'?",
        "catalog/g.yml:8: glossary.Debt.columns[3]: write it as table.column, without the schema",
    ]


def test_personal_data_in_an_unclassified_column_fails_once_until_it_is_classified(sketch):
    sketch.model("m", "select\n  town,\n  lower(email) as mail\nfrom silver.person")
    sketch.model("n", "select * from gold.m", reads=("m",))
    fault = f"models.m.columns.mail: silver.person.email (direct) flows into it; {CLASSES}"
    assert sketch.problems() == [f"dbt/models/m.sql:3: {fault}. It has no entry under catalog/ yet"]
    sketch.write("catalog/m.yml", "models:\n  m:\n    columns:\n      mail: Lowered.")
    assert sketch.problems() == [f"catalog/m.yml:4: {fault}"]
    sketch.edit("catalog/m.yml", "Lowered.", "{personal: direct}")
    assert (sketch.problems(), sketch.said("gold.n")["mail"]) == ([], (None, "direct"))


def test_an_ephemeral_model_hides_no_flow(sketch):
    sketch.model("step", "select md5(id) as hashed from silver.person", kind="ephemeral")
    sketch.model("m", "select hashed from __dbt__cte__step", reads=("step",))
    (problem,) = sketch.problems()
    assert "models.m.columns.hashed: silver.person.id (pseudonym) flows into it" in problem


def test_nor_does_a_rule_that_computes(sketch):
    sketch.edit(
        "rules/rules.yml",
        "town: text",
        "town: text\n      mail: {type: text, compute: lower(email)}",
    )
    (problem,) = sketch.problems()
    assert "entities.person.columns.mail: silver.person.email (direct) flows into it" in problem


def test_a_model_that_cannot_be_traced_must_classify_its_columns_itself(sketch):
    sketch.model("m", "select columns('town') from silver.person")
    (problem,) = sketch.problems()
    assert "since it uses columns(), so silver.person.email (direct) may flow into any" in problem
    sketch.write("catalog/m.yml", "models: {m: {columns: {town: A town.}}}")
    (problem,) = sketch.problems()
    assert "models.m.columns.town: silver.person.email (direct) may flow into it" in problem
    sketch.edit("catalog/m.yml", "A town.", "{personal: none}")
    assert sketch.problems() == []


def test_completeness_asks_for_what_is_missing_where_it_starts(sketch):
    sketch.edit("catalog/people.yml", "{meaning: Their town., personal: none}", '""')
    sketch.model("m", "select town,\n  -owed as credit from silver.person", description="M.")
    sketch.write("catalog/m.yml", "models:\n  m: {owner: Sales desk}")
    assert sketch.problems() == []
    sketch.ask_for_completeness()
    assert sketch.problems() == [
        f"catalog/m.yml:2: models.m.columns.credit: give it `meaning`, {ASKED}",
        f"catalog/m.yml:2: models.m: give it `domain`, {ASKED}",
        "catalog/people.yml:10: entities.person.columns.town: "
        f"give it `meaning` and `personal`, {ASKED}",
    ]


def test_completeness_finds_an_entity_that_has_no_entry_in_its_rules(sketch):
    sketch.write("catalog/people.yml", "")
    sketch.ask_for_completeness()
    assert [problem.partition(": ")[0] for problem in sketch.problems()] == [
        f"rules/rules.yml:{line}" for line in (3, 7, 8, 9, 10)
    ]
