select check_name, cause, currency, age_days, is_due, count(*) as breaks, sum(amount) as amount
from {{ table | relation }}
group by check_name, cause, currency, age_days, is_due
order by check_name, currency nulls last, age_days desc nulls last, cause, is_due
