{%- set columns = key | map('quote') | join(', ') -%}
{% include 'typed_rows.sql' %},

-- Turns count the deliveries in the order in which they came.
keyed as (

    select
        _turn,
        _sender,
        _source_file,
        _source_row,
        min(case when _owns = 1 then _turn end) over (partition by {{ columns }}) as _first_turn
    from typed_rows
    inner join (
        values {% for content, turn, sender, owns in turns %}({{ content | literal }}, {{ turn }}, {{ sender }}, {{ owns }}){{ ', ' if not loop.last }}{% endfor %}
    ) as turns (_content, _turn, _sender, _owns) using (_content)
    where {{ key | map('quote') | join(' is not null and ') }} is not null

)

select keyed._turn as turn, _first_turn as first_turn, _source_file, min(_source_row) as first_row
from keyed
inner join (
    values {% for sender in senders %}({{ loop.index0 }}, {{ sender }}){{ ', ' if not loop.last }}{% endfor %}
) as owners (_turn, _sender) on owners._turn = _first_turn
where _first_turn < keyed._turn and owners._sender <> keyed._sender
group by 1, 2, 3
order by 1, 2, 3
