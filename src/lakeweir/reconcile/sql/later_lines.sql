select currency, business_day, sum(ours) as ours, sum(theirs) as theirs
from {{ ('business.' ~ check) | relation }}
where state = 'later'
group by currency, business_day
