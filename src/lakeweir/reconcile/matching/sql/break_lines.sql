{#- One side's lines that may belong to an open break: by their key, by a match, or for want of a key. -#}
with wanted as (

    select item_key as _wanted from ops.reconciliation_breaks where check_name = {{ check | literal }}
    {%- if keys %} and item_key in ({{ keys | map('literal') | join(', ') }}){% endif %}
    {%- if decided %}
    union
    select item_key from {{ decided | relation }}
    {%- endif %}

),

lines as (

    select
        {% include 'line_columns.sql' %},
        {{ side.is_keyless }} as is_keyless,
        case when {{ side.is_keyless }} then {{ side.keyless_name }} else {{ side.item_key }} end as item_key,
        {%- for column in columns %}
        cast({{ column | quote }} as string) as text_{{ loop.index0 }},
        {%- endfor %}
        {{ side.named_keys or 'cast(null as string)' }} as named_keys
    from {{ side.table | relation }}
    left join (select distinct _wanted from wanted) as wanted on _wanted = {{ side.item_key }}
    where (_wanted is not null or {{ side.is_keyless }} or {{ side.names_several }})
        {%- if side.where %} and ({{ side.where }}){% endif %}

)

select *
from (
    select *, row_number() over (partition by item_key, counterparty, currency order by place) as nth
    from lines
) as numbered
where is_keyless or nth <= {{ most }}
order by place, business_day, amount
