select cause, currency, is_due, age_days, count(*) as items, sum(abs(amount)) as size
from ops.reconciliation_breaks
group by cause, currency, is_due, age_days
