{#-
    Both sides' lines, with matched items under one key. `wanted` has the hashes of the keys to read,
    as `_hash`. Lines without a key are always read. `matches` is the table of decisions, if it holds a match.
-#}
with delivered as (

    {%- for side in sides %}

    select
        {% include 'line_columns.sql' %},
        {{ side.item_key }} as item_key,
        {{ side.key_parts | hash }} as key_hash
    from {{ side.table | relation }}
    {%- if wanted %}
    semi join {{ wanted }} as _wanted on _hash = {{ side.key_parts | hash }}
    {%- endif %}
    where not ({{ side.is_keyless }}){% if side.where %} and ({{ side.where }}){% endif %}

    union all
    {%- endfor %}

    select *, null as key_hash from ({% include 'keyless.sql' %}) as keyless

)

{%- set goes_by = 'renamed.goes_by' if matches else 'cast(null as string)' %}

select
    is_ours,
    counterparty,
    delivered.currency,
    business_day,
    delivered.amount,
    place,
    coalesce({{ goes_by }}, delivered.item_key) as item_key,
    {{ goes_by }} is not null as is_matched,
    key_hash,
    case when key_hash is null and coalesce({{ goes_by }} = delivered.item_key, true) then place end as place_of_name
from delivered
{%- if matches %}
left join (select * from {{ matches | relation }} where goes_by is not null) as renamed
    on renamed.item_key = delivered.item_key
    {%- if check.compares_counterparties %} and renamed.party = coalesce(counterparty, ''){% endif %}
{%- endif %}
