select item_key, keyless_place as place, coalesce(case when is_ours then amount else -amount end, 0) as amount
from ({% include 'lines.sql' %}) as lines
where {% for prefix in prefixes %}left(item_key, {{ prefix | length }}) = {{ prefix | literal }} or {% endfor -%}
    keyless_place in ({{ places | map('literal') | join(', ') }})
order by item_key
