{#- The types of some expressions. Without the count, Sail would optimise the aggregates away and give no row. -#}
select
    {%- for sql in expressions %}
    lower(typeof(max({{ sql }}))) as type_{{ loop.index0 }},
    {%- endfor %}
    count(*) as records
from {{ table | relation }}
where false
