select item_key, counterparty, currency, business_day, ours, theirs, note
from {{ ('business.' ~ check) | relation }}
where item_key in ({{ keys | map('literal') | join(', ') }})
