{#- How the values of a summary's `label` lie over the days of the rows that it adds up. -#}
{%- macro month(day) %}substr(cast({{ day }} as string), 1, 7){% endmacro -%}
select
    count(*) as n,
    count(case when _first <> _last then 1 end) as of_many_days,
    count(case when {{ month('_first') }} <> {{ month('_last') }} then 1 end) as of_many_months,
    count(case when {{ month('_first') }} <> {{ month(label_day) }} then 1 end) as shifted,
    count(case when not ({{ is_month }}) or {{ label_day }} is null then 1 end) as no_months
from (
    select _label, min(_day) as _first, max(_day) as _last
    from (
        select {{ label }} as _label, {{ day }} as _day
        from {{ table | relation }} as {{ table.partition('.')[2] | quote }} {{ join }}
        where {{ where or 'true' }}
    ) as labelled
    where _label is not null
    group by _label
) as labels
