{%- set columns -%}
    {{ currency }} as currency,
    {%- for name in balance.per %}
    {{ name | quote }} as account_{{ loop.index }},
    {%- endfor %}
    {{ attempt.order_by | quote if attempt.order_by else 'cast(null as date)' }} as day,
    coalesce({{ balance.amount | quote }}, 0) as amount,
    {{ balance.column | quote }} as balance,
    _delivery, _source_file, _source_row
{%- endset -%}
{%- set line = account ~ ', day, amount, balance' -%}

with counted as (

    {%- if attempt.also %}
    -- What is set aside may have come in several files, and may be in Silver as well.
    select * from (
        select *, row_number() over (
            partition by {{ line }}, disposition = 'excluded', nth order by disposition, _delivery, _source_file
        ) as nth_file
        from (
            select *, row_number() over (
                partition by {{ line }}, disposition,
                    case when disposition <> 'current' then _delivery end, case when disposition <> 'current' then _source_file end
                order by _delivery, _source_file, _source_row
            ) as nth
            from (
                select {{ columns }}, 'current' as disposition from {{ ('silver.' ~ entity) | relation }}
                union all
                select {{ columns }}, _disposition from {{ ('set_aside.' ~ entity) | relation }}
                where _disposition in ('{{ attempt.also | join("', '") }}') and {{ balance.column | quote }} is not null
            ) as delivered
        ) as repeats
    ) as copies
    where nth_file = 1
    {%- else %}
    select {{ columns }} from {{ ('silver.' ~ entity) | relation }}
    {%- endif %}

),

-- Some banks give a balance only once a day, and that one follows all of the day's lines.
lines as (

    select {{ account }}, day, balance as closing, balance - moved as opening, moved, _delivery, _source_file, _source_row
    from (
        select *, case when count(balance) over one_day = 1 then sum(amount) over one_day else amount end as moved
        from counted
        window one_day as (partition by {{ account }}, day)
    ) as daily
    where balance is not null

)
