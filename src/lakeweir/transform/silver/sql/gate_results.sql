-- The gates. Nothing is published if one of severity `error` has failing rows.
{% for gate in gates %}
select {{ gate.name | text }} as gate, {{ loop.index0 }} as place, count(*) as failing, min(example) as example
from (
    {{ gate.failures | hang }}
) as failures
{% if not loop.last %}
union all
{% endif %}
{% endfor %}
order by place
