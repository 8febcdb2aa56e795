select item_key, counterparty, currency, amount
from {{ ('business.' ~ check) | relation }}
where state = 'accepted'
