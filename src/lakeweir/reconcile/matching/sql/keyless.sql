{#- The lines without a key. Those that are alike in everything are numbered, so that each is an item. -#}
select
    is_ours,
    counterparty,
    currency,
    business_day,
    amount,
    place,
    name || case when nth > 1 then ' (' || cast(nth as string) || ')' else '' end as item_key
from (
    select *, row_number() over (partition by name order by place) as nth
    from (
    {%- for side in sides %}
    select
        {% include 'line_columns.sql' %},
        {{ side.keyless_name }} as name
    from {{ side.table | relation }}
    where ({{ side.is_keyless }}){% if side.where %} and ({{ side.where }}){% endif %}
    {{ 'union all' if loop.first }}
    {%- endfor %}
    ) as named
) as numbered
