{%- for currency, columns in money.items() | groupby(1) %}
{%- for table, is_quarantined, condition in [
    ('silver', 'false', 'true'), ('set_aside', "_disposition = 'quarantined'", "_disposition not in ('current', 'excluded')")
] %}
select
    _delivery,
    {{ is_quarantined }} as is_quarantined,
    {{ currency }} as currency,
    {% for column, _ in columns %}coalesce(cast(sum(abs({{ column | quote }})) as decimal(34, 6)), 0){{ ' + ' if not loop.last }}{% endfor %} as gross
from {{ (table ~ '.' ~ entity) | relation }}
where {{ only }} and {{ condition }}
group by 1, 2, 3
{{ 'union all' if not loop.last }}
{%- endfor %}
{{ 'union all' if not loop.last }}
{%- endfor %}
