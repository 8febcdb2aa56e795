{%- set wanted %}({% include 'decided_keys.sql' %}){% endset -%}
select item_key, counterparty, max(business_day) as last_day
from ({% include 'lines.sql' %}) as lines
semi join {{ decided | relation }} as decided using (item_key)
group by item_key, counterparty
