select item_key, currency, counterparty, amount
from {{ items | relation }}
where item_key is not null and period = 0 and (amount <> 0 or is_matched)
