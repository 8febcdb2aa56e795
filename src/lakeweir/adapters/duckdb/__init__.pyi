from .warehouse import DuckDBWarehouse as DuckDBWarehouse
from .warehouse import dbt_target as dbt_target
