{#- Both sides' lines, with matched items under one key. If `sifted`, only `uneven` items have a key. -#}
{%- macro facts(side) %}
        {{ side.is_ours | lower }} as is_ours,
        cast({{ side.per }} as string) as counterparty,
        {{ side.currency }} as currency,
        {{ side.business_day }} as business_day,
        {{ side.amount }} as amount,
        {{ side.place }} as place
{%- endmacro -%}

with keyless as (

    {%- for side in sides %}

    select{{ facts(side) }},
        {{ side.keyless_name }} as name
    from {{ side.table | relation }}
    where ({{ side.is_keyless }}){% if side.where %} and ({{ side.where }}){% endif %}
    {{ '\n    union all' if loop.first }}
    {%- endfor %}

),

delivered as (

    {%- for side in sides %}
    {%- set is_uneven = '_uneven is not null' if sifted else 'true' %}

    select{{ facts(side) }},
        false as is_keyless,
        {{ is_uneven }} as is_uneven,
        case when {{ 'true' if matches else is_uneven }} then {{ side.item_key }} end as item_key
    from {{ side.table | relation }}
    {%- if sifted %}
    left join uneven on _uneven = {{ side.key_parts | hash }}
    {%- endif %}
    where not ({{ side.is_keyless }}){% if side.where %} and ({{ side.where }}){% endif %}

    union all
    {%- endfor %}

    -- Lines that are alike in everything are numbered, so that each is an item by itself.
    select
        is_ours, counterparty, currency, business_day, amount, place,
        true as is_keyless,
        true as is_uneven,
        name || case when nth > 1 then ' (' || cast(nth as string) || ')' else '' end as item_key
    from (select *, row_number() over (partition by name order by place) as nth from keyless) as numbered

)

{#- The matches for one counterparty go before those for any. #}
{%- set goes_by %}coalesce({% for _ in matches %}matches_{{ loop.index }}.goes_by, {% endfor %}cast(null as string)){% endset %}

select
    is_ours,
    counterparty,
    currency,
    business_day,
    amount,
    place,
    case when is_keyless and coalesce({{ goes_by }} = delivered.item_key, true) then place end as keyless_place,
    coalesce({{ goes_by }}, case when is_uneven then delivered.item_key end) as item_key,
    {{ goes_by }} is not null as is_matched
from delivered
{%- for renamed in matches %}
left join (
    values {% for each in renamed %}({{ (each.counterparty or '') | literal }}, {{ each.key | literal }}, {{ each.goes_by | literal }}){{ ', ' if not loop.last }}{% endfor %}
) as matches_{{ loop.index }} (party, item_key, goes_by)
    on matches_{{ loop.index }}.item_key = delivered.item_key
    {%- if renamed[0].counterparty is not none %}
    and matches_{{ loop.index }}.party = coalesce(delivered.counterparty, '')
    {%- endif %}
{%- endfor %}
