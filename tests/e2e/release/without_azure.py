"""Runs each command that it reads, as if the `azure` extra had not been installed."""

import json
import sys

if __name__ == "__main__":
    sys.modules.update(dict.fromkeys(("azure", "databricks", "dbt.adapters.databricks")))
    from tests.lakehouse import weir

    said = [weir(*typed.split(), "--json") for typed in json.load(sys.stdin)]
    json.dump([(each.status, each.json) for each in said], sys.__stdout__)
