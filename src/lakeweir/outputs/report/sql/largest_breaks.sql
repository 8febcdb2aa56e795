select *
from ops.reconciliation_breaks
where check_name in ({{ checks | map('literal') | join(', ') }})
order by is_due desc, abs(amount) desc nulls first, check_name, item_key, counterparty nulls last, currency nulls last
limit {{ limit }}
