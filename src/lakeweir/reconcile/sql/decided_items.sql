select item_key, counterparty, max(business_day) as last_day
from ({% include 'lines.sql' %}) as lines
where item_key in ({{ keys | map('literal') | join(', ') }})
group by item_key, counterparty
