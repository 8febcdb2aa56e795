select
    counterparty,
    currency,
    business_day,
    cause,
    state,
    count(*) as items,
    sum(empty_lines) as empty_lines,
    sum(ours) as ours,
    sum(theirs) as theirs,
    sum(gross) as gross,
    sum(abs(amount)) as size
from {{ ('business.' ~ check) | relation }}
group by counterparty, currency, business_day, cause, state
