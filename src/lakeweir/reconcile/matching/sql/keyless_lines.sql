select item_key, place, coalesce(case when is_ours then amount else -amount end, 0) as amount
from ({% include 'keyless.sql' %}) as keyless
where place in ({{ places | map('literal') | join(', ') }})
    {%- for prefix in prefixes %}
    or left(item_key, {{ prefix | length }}) = {{ prefix | literal }}
    {%- endfor %}
order by item_key
