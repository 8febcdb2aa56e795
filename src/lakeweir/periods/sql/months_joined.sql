{#- The months whose start has the same `label` as the moment before it. -#}
select _month
from (
    select _month, {{ label }} as _label
    from (
        select
            _month
            {%- for column, kind in columns.items() %},
            {{ '_day' if kind == 'date' else '_time' }} as {{ column | quote }}
            {%- endfor %}
        from (
            values {% for month, day, time in edges %}('{{ month }}', date '{{ day }}', timestamp '{{ time }}'){{ ', ' if not loop.last }}{% endfor %}
        ) as edges (_month, _day, _time)
    ) as {{ table.partition('.')[2] | quote }}
) as labelled
group by _month
having min(_label) = max(_label)
