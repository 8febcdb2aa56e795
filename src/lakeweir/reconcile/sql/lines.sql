{#- Both sides' lines, with matched items under one key. -#}
with delivered as (

    {%- for side in sides %}

    select
        {{ side.is_ours | lower }} as is_ours,
        {{ side.item_key }} as item_key,
        cast({{ side.per }} as string) as counterparty,
        {{ side.currency }} as currency,
        cast({{ side.day }} as date) as business_day,
        coalesce({{ side.amount }}, 0) as amount,
        {{ side.place }} as place
    from {{ side.table | relation }}
    {%- if side.where %}
    where {{ side.where }}
    {%- endif %}
    {{ '\n    union all' if loop.first }}
    {%- endfor %}

)

select is_ours, counterparty, currency, business_day, amount, place,
{%- if matches %}
    coalesce(matches.goes_by, delivered.item_key) as item_key
from delivered
left join (
    values {% for key, goes_by in matches.items() %}({{ key | literal }}, {{ goes_by | literal }}){{ ', ' if not loop.last }}{% endfor %}
) as matches (item_key, goes_by) on matches.item_key = delivered.item_key
{%- else %}
    item_key
from delivered
{%- endif %}
