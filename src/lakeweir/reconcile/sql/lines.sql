{#- Both sides' lines, with matched items under one key. If `sifted`, only `uneven` items have a key. -#}
with delivered as (

    {%- for side in sides %}
    {%- set is_uneven = '_uneven is not null' if sifted else 'true' %}

    select
        {% include 'line_columns.sql' %},
        case when {{ 'true' if matches else is_uneven }} then {{ side.item_key }} end as item_key,
        {{ is_uneven }} as is_uneven
    from {{ side.table | relation }}
    {%- if sifted %}
    left join uneven on _uneven = {{ side.key_parts | hash }}
    {%- endif %}
    where not ({{ side.is_keyless }}){% if side.where %} and ({{ side.where }}){% endif %}

    union all
    {%- endfor %}

    select *, true as is_uneven from ({% include 'keyless.sql' %}) as keyless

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
