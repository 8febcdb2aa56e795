{# Every key that a parent ever had, or those that some `children` name. #}
{% macro keys_of(parent, children=none) %}
{% set key = parent.columns.values() %}
-- A key exists if a valid row that counts has had it.
select
    {{ key | names('ever') }},
    bool_or(_disposition not in ('retired', 'held', 'excluded', 'quarantined')) as _exists,
    bool_or(_disposition = 'quarantined') as _is_quarantined
from (
    select {{ key | names }}, 'current' as _disposition from {{ parent.silver }}
    union all
    select {{ key | names }}, _disposition from {{ parent.set_aside }}
) as ever
{% if children %}
{# Spark would push a semi join into the union and miscount it. DuckDB would group before an inner one. #}
{{ 'semi' if sql.engine == 'duckdb' else 'inner' }} join (select distinct {{ children.columns | names }} from {{ children.rows }}) as child
    on {{ on('child', 'ever', children.columns) }}
{% endif %}
group by {{ key | names('ever') }}
{%- endmacro %}


{# A parent's keys of which no row counts. #}
{% macro lost_keys_of(parent) %}
{% set left_out = parent.set_aside ~ " where _disposition in ('retired', 'held', 'excluded', 'quarantined')" %}
select *
from (
    {{ keys_of(parent, {'rows': left_out, 'columns': parent.columns.values() | list}) | hang }}
) as doubtful
where not _exists
{%- endmacro %}
