{# By currency, the rows that would leave Silver with no row of the same amounts in their place. #}
{% set alike = money | list + currencies %}
{% set and_alike = ', ' ~ alike | names if alike else '' %}
with
{% if earlier %}
-- A row out of quarantine is as new as one of a new delivery.
known as (

    select {{ SOURCE_ROW | names }} from {{ earlier.silver }}
    union all
    select {{ SOURCE_ROW | names }} from {{ earlier.set_aside }} where _disposition <> 'quarantined'

),

current_rows as (select * from {{ stage }} where _disposition = 'current'),

-- The rows that leave Silver count 1, and those that it knew and had set aside -1.
moved as (

    select 1 as leaving{{ and_alike }}
    from {{ earlier.silver }} as published
    -- Retirement and `where` take rows out on purpose.
    anti join (select * from {{ stage }} where _disposition in ('current', 'retired', 'excluded')) as staged
        on {{ on('published', 'staged', SOURCE_ROW) }}
{% if earlier_key %}
    -- A new row would have replaced this one under the earlier key too.
    anti join (select * from current_rows as arrived anti join known on {{ on('arrived', 'known', SOURCE_ROW) }}) as newer
        on {% for column in earlier_key | map('name') -%}
            cast(published.{{ column }} as string) = cast(newer.{{ column }} as string){{ ' and ' if not loop.last }}
        {%- endfor %}

{% endif %}
    union all
    select -1{{ and_alike }}
    from current_rows as staged
    semi join known on {{ on('staged', 'known', SOURCE_ROW) }}
    anti join {{ earlier.silver }} as published on {{ on('published', 'staged', SOURCE_ROW) }}

),
{% else %}
-- With no table to compare with, any row that gives way to another may have stood in it.
moved as (

    select 1 as leaving{{ and_alike }}
    from {{ stage }}
    where _disposition in ('superseded', 'duplicate', 'deleted') or _fault.reason = 'CONFLICTING_DUPLICATE'

),
{% endif %}

net as (select sum(leaving) as leaving{{ and_alike }} from moved{{ ' group by ' ~ alike | names if alike }})

select
    cast(sum(leaving) as bigint) as leaving
{%- for column, currency in money.items() %},
    concat_ws(' ', {{ column | text }}, cast(sum({{ column | name }} * cast(leaving as int)) as string), {{ currency }}) as money_{{ loop.index }}
{%- endfor %}

from net
where leaving > 0
{% if currencies %}
group by {{ currencies | names }}
order by {{ currencies | names }}
{% endif %}
