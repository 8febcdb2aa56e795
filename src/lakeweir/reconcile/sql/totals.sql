{#- Several measures in one statement: each row is a measure's number, a slice, and `width` texts. -#}
{%- from 'weight.sql' import weight -%}

{%- for measure, only in parts %}
{%- set labels, sums = measure.by | length, measure.sums | length %}
{%- set groups = measure.groups | numbered('_group_') %}
select
    {{ loop.index0 }} as nth,
    cast(_slice as string) as slice
    {%- for at in range(width) %},
    cast(
        {%- if at < labels %}_by_{{ at }}
        {%- elif at < labels + sums %}sum(_sum_{{ at - labels }})
        {%- elif groups and at < labels + 2 * sums %}sum(_sum_{{ at - labels - sums }} * {{ weight(groups | hash) }})
        {%- else %}null
        {%- endif %} as string) as text_{{ at }}
    {%- endfor %}
from (
    select
        {{ measure.slice | quote if measure.slice else 'cast(null as string)' }} as _slice
        {%- for prefix, expressions in {'_by_': measure.by.values(), '_group_': measure.groups, '_sum_': measure.sums.values()}.items() %}
        {%- for sql in expressions %},
        {{ sql }} as {{ prefix }}{{ loop.index0 }}
        {%- endfor %}
        {%- endfor %}
    from {{ measure.table | relation }} {{ measure.join }}
    where ({{ measure.where or 'true' }}) and ({{ only or 'true' }})
    group by {{ range(1, 2 + labels + groups | length) | join(', ') }}
) as measured
group by {{ (['_slice'] + measure.by | numbered('_by_')) | join(', ') }}
{{ 'union all' if not loop.last }}
{%- endfor %}
