select item_key, counterparty, business_day, case when is_ours then 'ours: ' else 'theirs: ' end || place as place
from ({% include 'lines.sql' %}) as lines
where place is not null and item_key in ({{ keys | map('literal') | join(', ') }})
