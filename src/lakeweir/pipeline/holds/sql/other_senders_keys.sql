{%- set columns = key | map('quote') | join(', ') -%}
{% include 'typed_rows.sql' %},

-- `_arrival` numbers the deliveries in the order in which they came.
keyed as (

    select
        _arrival,
        _sender,
        _source_file,
        _source_row,
        min(case when _owns = 1 then _arrival end) over (partition by {{ columns }}) as _first_arrival
    from typed_rows
    inner join (
        values {% for content, arrival, sender, owns in arrivals %}({{ content | literal }}, {{ arrival }}, {{ sender }}, {{ owns }}){{ ', ' if not loop.last }}{% endfor %}
    ) as arrivals (_content, _arrival, _sender, _owns) using (_content)
    where {{ key | map('quote') | join(' is not null and ') }} is not null

)

select keyed._arrival as arrival, _first_arrival as first_arrival, _source_file, min(_source_row) as first_row
from keyed
inner join (
    values {% for sender in senders %}({{ loop.index0 }}, {{ sender }}){{ ', ' if not loop.last }}{% endfor %}
) as owners (_arrival, _sender) on owners._arrival = _first_arrival
where _first_arrival < keyed._arrival and owners._sender <> keyed._sender
group by 1, 2, 3
order by 1, 2, 3
