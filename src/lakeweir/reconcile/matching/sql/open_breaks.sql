select *
from ops.reconciliation_breaks
where true
{%- for column in filters %}
    and {{ "coalesce(counterparty, '')" if column == 'counterparty' else column | quote }} = ?
{%- endfor %}
{%- if keys %}
    and item_key in ({{ keys | map('literal') | join(', ') }})
{%- endif %}
order by is_due desc, age_days desc, check_name, item_key, counterparty nulls last, currency nulls last
{%- if limit %}
limit {{ limit }}
{%- endif %}
