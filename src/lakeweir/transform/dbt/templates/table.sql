-- This lets your models `ref()` << schema >>.<< alias >>, which `weir run` builds without dbt.
-- `weir compile << entity >>` prints its SQL.

{{ config(materialized='weir_entity', schema='<< schema >>', alias='<< alias >>') }}

<% for parent in parents %>
-- depends_on: {{ ref('<< parent >>') }}
<% else %>
-- depends_on: {{ source('bronze', '<< entity >>') }}
<% endfor %>
