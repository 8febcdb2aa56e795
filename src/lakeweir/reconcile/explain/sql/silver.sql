{%- set measure = column | quote if column else '1' -%}
{%- set key = "concat_ws('/', " ~ key_sql ~ ')' if key_sql else place -%}
{%- set in_currency = "coalesce(" ~ currency_sql ~ ", '') = " ~ (currency or '') | literal if column else 'true' -%}

-- Every Bronze row counts once for, and once against where it went. What is left was lost or doubled.
with ledger as (

    {%- for table, sign, condition in [
        ('staging', '', 'true'), ('silver', '-', 'true'), ('set_aside', '-', "_disposition <> 'current'")
    ] %}

    select _delivery, _source_file, _source_row, {{ key }} as _item, {{ sign }}{{ measure }} as _amount
    from {{ (table ~ '.' ~ entity) | relation }}
    where {{ in_currency }} and {{ condition }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}

),

differences as (

    select 'NOT_LOADED_TO_SILVER' as cause, _item as item, sum(_amount) as amount, cast(null as string) as note, {{ place }} as place
    from ledger
    group by _delivery, _source_file, _source_row, _item
    having sum(_amount) <> 0

    union all

    select
        case when _disposition = 'quarantined' then 'QUARANTINED ' || _fault.reason else upper(_disposition) end,
        {{ key }},
        coalesce({{ measure }}, 0),
        nullif(concat_ws(' ', _fault.column_name, _fault.detail), ''),
        {{ place }}
    from {{ ('set_aside.' ~ entity) | relation }}
    where {{ in_currency }} and _disposition <> 'current'

)

{% include 'largest.sql' %}
