select
    {%- if part == 'amount' %}
    sum({{ sql }})
    {%- elif part == 'day' %}
    max(cast({{ sql }} as date))
    {%- else %}
    max({{ sql }})
    {%- endif %} as tried
from {{ table | relation }}
{%- if where %}
where {{ where }}
{%- endif %}
