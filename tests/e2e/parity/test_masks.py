"""Runs over masked tables, through the real dbt-databricks adapter."""

import re
from contextlib import closing

from tests.e2e.parity.twin import Twin
from tests.lakehouse import Lakehouse

RULES = "source: shop\nentities:\n  person:\n    key: id\n    columns: {id: text, phone: integer}\n"
CATALOG = "entities:\n  person:\n    columns:\n      phone: {personal: direct}\n"
MODEL = """
    {{ config(materialized='table', meta={'grain': 'id', 'table_reason': 'a test'}) }}
    select id, phone from {{ ref('person') }}
"""


def test_a_column_of_a_new_type_gets_a_new_mask_and_no_stage_is_open_to_readers(sail, tmp_path):
    def run():
        with twin.pipeline() as pipeline:
            pipeline.run()
            pipeline.cataloguer.apply()
        tables = twin.stand_in.catalog.relations
        return {tables[name].masks["phone"] for name in ("silver.person", "gold.caller")}

    house = Lakehouse(tmp_path, RULES)
    house.write("catalog/people.yml", CATALOG)
    house.write("dbt/models/caller.sql", MODEL)
    house.drop("person", "1", "id,phone\na,123\n")
    with closing(Twin(sail, tmp_path)) as twin:
        (for_integers,) = run()
        (rules,) = (tmp_path / "rules").glob("*.yml")
        house.edit(rules, "phone: integer", "phone: text")
        (for_text,) = run()
        assert for_text != for_integers
        assert twin.rows("select phone from gold.caller") == [("123",)]
        sent = "\n".join(twin.stand_in.statements).replace("`", "")
        assert set(re.findall(r"(\w+)\.\w+__stage", sent)) == {"staging"}
