{% include 'typed_rows.sql' %}

select
    _content as content,
    cast({{ time | quote }} as timestamp) as booked,
    {{ (amounts | map('quote') | list or ['0']) | hash }} as amounts,
    {%- for label in labels | map('quote') %}
    {{ [label] | hash }} as label_{{ loop.index0 }},
    {%- endfor %}
    {{ columns | map('quote') | list | hash }} as line,
    _source_row as source_row
from typed_rows
where _disposition is null
    and cast({{ time | quote }} as timestamp) between timestamp '{{ first.replace(tzinfo=none) }}'
    and timestamp '{{ last.replace(tzinfo=none) }}'
