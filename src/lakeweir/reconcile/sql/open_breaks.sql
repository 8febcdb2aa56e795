select *
from ops.reconciliation_breaks
where true
{%- for column in filters %}
    and {{ column | quote }} = ?
{%- endfor %}
{%- if keys %}
    and item_key in ({{ keys | map('literal') | join(', ') }})
{%- endif %}
order by is_due desc, age_days desc, check_name, item_key, currency
{%- if limit %}
limit {{ limit }}
{%- endif %}
